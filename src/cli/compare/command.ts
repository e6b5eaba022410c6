import { Command } from "commander";
import { parseShare } from "../../share.js";
import { dateOrderOption, fromOption, timeZoneOption, toOption } from "../date-options.js";
import { terminalSafe } from "../output/text.js";
import { type PeriodFlags, periodIn } from "../period.js";
import { withDatabase } from "../with-database.js";

interface Flags extends PeriodFlags {
  project?: string;
  margin?: number;
  maxError?: number;
  json?: boolean;
}

export function compareCommand(): Command {
  return new Command("compare")
    .description("set two models side by side on the same states, and say whether to switch")
    .argument("<question>", "its name, family or id")
    .option(
      "--margin <share>",
      "how much less accurate a candidate may be and still be no worse (default: 0.01)",
      share,
    )
    .option("--max-error <share>", "the limit at which to give each model's share automated (default: 0.05)", share)
    .addOption(fromOption())
    .addOption(toOption())
    .option("--project <name>", "only this project")
    .option("--json", "a JSON array, with one object for each model and candidate")
    .addOption(timeZoneOption())
    .addOption(dateOrderOption())
    .action(compareAction);
}

function share(text: string): number {
  return parseShare(text, (value) => value < 1);
}

async function compareAction(question: string, flags: Flags, command: Command): Promise<void> {
  const { from: since, to: until } = periodIn(flags);
  const { project, margin, maxError: max_error } = flags;
  const scope = { question, since, until, projects: project === undefined ? undefined : [project], margin, max_error };
  const [{ readLinkedComparisons }, { comparisonText }] = await Promise.all([
    import("../../analysis/comparison/linked.js"),
    import("./text.js"),
  ]);
  const comparisons = await withDatabase(command, (database, config) => readLinkedComparisons(database, config, scope));
  if (flags.json) console.log(JSON.stringify(comparisons, null, 2));
  else if (comparisons.length > 0) console.log(comparisons.map(comparisonText).join("\n\n\n"));
  if (comparisons.length === 0) {
    const advice = "Add `shadows` to the project, or ask two models about the same states.";
    console.error(`No two models have answered "${terminalSafe(question)}" about the same state. ${advice}`);
  }
}
