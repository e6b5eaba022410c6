import { text as readText } from "node:stream/consumers";
import { Command, Option } from "commander";
import { UserError } from "../errors.js";
import type { StatementResult } from "../store/statement/run-statement.js";
import { counted } from "./output/figures.js";
import { formatTable } from "./output/table.js";
import { terminalSafe } from "./output/text.js";
import { write } from "./output/write.js";
import { withDatabase } from "./with-database.js";

export function sqlCommand(): Command {
  return (
    new Command("sql")
      .description("run SQL, with the schema decilog on the search path")
      .argument("<query>", "statements to run in one transaction, or - to read them from standard input")
      .addOption(new Option("--json", "print one array of objects").conflicts("csv"))
      .option("--csv", "print CSV")
      // A query that starts with a comment looks like an option.
      .allowUnknownOption()
      .action(async (argument: string, options: { json?: boolean; csv?: boolean }, command: Command) => {
        const query = argument === "-" ? await readText(process.stdin) : argument;
        if (!query.trim()) throw new UserError("the query is empty");
        const { runStatement } = await import("../store/statement/run-statement.js");
        // Printing comes after closing, so that a slow reader does not hold the embedded database.
        const result = await withDatabase(command, (database) => runStatement(database, query, options.json === true));
        if (options.json) await printJson(result);
        else if (result.columns.length === 0) console.error(result.summary);
        else if (options.csv) await printCsv(result);
        else await printTables(result);
      })
  );
}

async function printJson({ pages }: StatementResult): Promise<void> {
  let lead = "[";
  for (const rows of pages) {
    await write(lead + rows.map((row) => terminalSafe(JSON.stringify(row))).join(",\n "));
    lead = ",\n ";
  }
  await write("]\n");
}

async function printCsv({ pages, columns }: StatementResult): Promise<void> {
  const { csvLines } = await import("./output/csv.js");
  await write(csvLines([], columns));
  for (const rows of pages) await write(csvLines(rows, columns, { header: false }));
}

/** Each page is a table of its own, with its own widths. */
async function printTables({ pages, columns }: StatementResult): Promise<void> {
  let count = 0;
  for (const rows of pages) {
    await write(`${count > 0 ? "\n" : ""}${formatTable(rows, columns)}\n`);
    count += rows.length;
  }
  await write(`(${counted(count, "row")})\n`);
}
