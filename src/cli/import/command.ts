import { Command } from "commander";
import { dateOrderOption, timeZoneOption } from "../date-options.js";
import type { DateOptions } from "../dates.js";
import { projectOf } from "../outcomes/command.js";
import { counted } from "../output/figures.js";
import { terminalSafe } from "../output/text.js";
import { withDatabase } from "../with-database.js";
import type { Progress } from "./import.js";

const PROGRESS_INTERVAL_MS = 2000;

export function importCommand(): Command {
  return new Command("import")
    .description("load old logs from JSON Lines of exchanges; loading a file again changes nothing")
    .argument("<file>", "the file, which may end in .gz, or - for standard input")
    .option("--project <name>", "the project they belong to (default: the only one, or the one called default)")
    .addOption(timeZoneOption())
    .addOption(dateOrderOption())
    .action(async (file: string, flags: DateOptions & { project?: string }, command: Command) => {
      const { importExchanges } = await import("./import.js");
      await withDatabase(command, (database, config) => {
        const name = projectOf(config, flags.project);
        const project = config.projects.get(name) ?? { name, prices: new Map() };
        return follow(importExchanges(database, config, file, { ...flags, project }));
      });
    });
}

async function follow(batches: AsyncIterable<Progress>): Promise<void> {
  const total = { stored: 0, duplicates: 0, rejected: 0, unpriced: 0, undated: 0, expired: 0 };
  const counts = (): string => `${total.stored} stored, ${total.duplicates} duplicates, ${total.rejected} rejected`;
  let reportedAt = Date.now();
  try {
    for await (const batch of batches) {
      for (const key of Object.keys(total) as (keyof typeof total)[]) total[key] += batch[key];
      for (const { line, message } of batch.messages) console.error(`line ${line}: ${terminalSafe(message)}`);
      if (Date.now() - reportedAt < PROGRESS_INTERVAL_MS) continue;
      reportedAt = Date.now();
      console.error(`So far: ${counts()}`);
    }
  } catch (error) {
    if (total.stored > 0) console.error(`Stopped after ${counts()}. The file can safely be imported again.`);
    throw error;
  }
  console.log(counts());
  if (total.undated > 0) console.error(`${counted(total.undated, "call")} had no \`ts\`, and got the present time.`);
  if (total.expired > 0) console.error(`\`retention_days\` will soon remove ${counted(total.expired, "call")} again.`);
  if (total.unpriced > 0) {
    console.error(
      `${counted(total.unpriced, "call")} got no cost. A call is priced by its line's \`upstream\` or by its project; ` +
        "after adding prices, run decilog reprice.",
    );
  }
  if (total.rejected > 0) process.exitCode = 1;
}
