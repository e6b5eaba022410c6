import { Command } from "commander";
import type { ExportFilter } from "../analysis/decisions/export-filter.js";
import { dateOrderOption, fromOption, timeZoneOption, toOption } from "./date-options.js";
import { write } from "./output/write.js";
import { type PeriodFlags, periodIn } from "./period.js";
import { parseTag } from "./tag-option.js";
import { withDatabase } from "./with-database.js";

type Flags = ExportFilter & PeriodFlags & { csv?: boolean; tag?: ExportFilter["tags"] };

export function exportCommand(): Command {
  return new Command("export")
    .description("write decisions to standard output as record/1, oldest first")
    .option("--csv", "CSV in place of JSON Lines")
    .addOption(fromOption())
    .addOption(toOption())
    .option("--project <name>", "only this project")
    .option("--question <name or id>", "only this question")
    .option("--external-ref <ref>", "only the calls with this reference")
    .option("--tag <key=value>", "only the calls with this tag; may be repeated", addTag)
    .addOption(timeZoneOption())
    .addOption(dateOrderOption())
    .action(async (flags: Flags, command: Command) => {
      const filter = { ...flags, ...periodIn(flags), tags: flags.tag };
      const { exportRecords, RECORD_COLUMNS } = await import("../analysis/decisions/export-records.js");
      const { csvLines } = await import("./output/csv.js");
      const parsed = (page: string[]): object[] => page.map((json) => JSON.parse(json));
      await withDatabase(command, async (database) => {
        let found = false;
        if (flags.csv) await write(csvLines([], RECORD_COLUMNS));
        for await (const page of exportRecords(database, filter)) {
          found = true;
          await write(flags.csv ? csvLines(parsed(page), RECORD_COLUMNS, { header: false }) : [...page, ""].join("\n"));
        }
        if (!found) console.error("No decisions match.");
      });
    });
}

function addTag(text: string, earlier: Flags["tag"] = []): Flags["tag"] {
  return [...earlier, parseTag(text)];
}
