import { Command, Option } from "commander";
import type { Config } from "../../config/types.js";
import { UserError } from "../../errors.js";
import { dateOrderOption, timeZoneOption } from "../date-options.js";
import { followImport, tellOfLine } from "../output/import-progress.js";
import { withDatabase } from "../with-database.js";
import type { ImportOptions, Progress } from "./import.js";

const MAX_QUESTIONS_NAMED = 20;

export function outcomesCommand(): Command {
  const outcomes = new Command("outcomes").description("work with true labels");
  outcomes
    .command("import")
    .description("load true labels from CSV, JSON Lines or a JSON array; loading a file again changes nothing")
    .argument("<file>", "the file, or - for standard input")
    .option("--project <name>", "the project they belong to (default: the only one, or the one called default)")
    .option("--source <text>", "where the labels came from; say random if they are a random sample")
    .addOption(
      new Option("--type <type>", "type of the questions not yet recorded").choices(["noul", "choice", "score"]),
    )
    .addOption(timeZoneOption())
    .addOption(dateOrderOption())
    .action(async (file: string, flags: Partial<ImportOptions>, command: Command) => {
      const { importOutcomes } = await import("./import.js");
      await withDatabase(command, (database, config) => {
        const project = projectOf(config, flags.project);
        const hidesWording = config.projects.get(project)?.hidesWording;
        return follow(importOutcomes(database, file, { ...flags, project, hidesWording }));
      });
    });
  return outcomes;
}

export function projectOf({ file, keys, projects, defaultProject }: Config, name = defaultProject.name): string {
  // With no keys every call belongs to the default project, listed or not.
  if (keys.size === 0 && name === defaultProject.name) return name;
  // Without a file there is no list to check a name against.
  if (projects.has(name) || !file) return name;
  throw new UserError(`say --project, with one of ${[...projects.keys()].join(", ")}`);
}

async function follow(batches: AsyncIterable<Progress>): Promise<void> {
  const total = { unmatched: 0, blank: 0 };
  const named = new Set<unknown>();
  let firstUnmatched: number | undefined;
  await followImport(batches, ({ stored, duplicates, rejected, unmatched, blank }) => {
    total.unmatched += unmatched.length;
    firstUnmatched ??= unmatched[0]?.line;
    total.blank += blank;
    for (const { line, problem } of rejected) tellOfLine(line, problem);
    for (const { line, unknownQuestion: question } of unmatched) {
      if (question === undefined || named.has(question) || named.size === MAX_QUESTIONS_NAMED) continue;
      named.add(question);
      tellOfLine(line, `kept, but no question called "${question}" has been recorded in this project`);
    }
    return { stored, duplicates, rejected: rejected.length };
  });
  if (total.blank > 0) console.error(`Passed over ${total.blank} whose label is blank.`);
  if (total.unmatched > 0) {
    console.error(
      `No decision is recorded yet for ${total.unmatched} of them, the first on line ${firstUnmatched}. ` +
        "A label counts once its decision arrives; if that should be there, check the project and the reference.",
    );
  }
}
