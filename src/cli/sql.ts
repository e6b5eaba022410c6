import { text as readText } from "node:stream/consumers";
import { Command, Option } from "commander";
import { UserError } from "../errors.js";
import { formatTable } from "./output/table.js";
import { terminalSafe } from "./output/text.js";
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
        const { runStatement } = await import("../store/run-statement.js");
        // Printing comes after closing, so that a slow reader does not hold the embedded database.
        const { summary, columns, rows } = await withDatabase(command, (database) =>
          runStatement(database, query, options.json === true),
        );
        if (options.json) {
          console.log(`[${rows.map((row) => terminalSafe(JSON.stringify(row))).join(",\n ")}]`);
        } else if (columns.length === 0) {
          console.error(summary);
        } else if (options.csv) {
          const { csvLines } = await import("./output/csv.js");
          process.stdout.write(csvLines(rows, columns));
        } else {
          console.log(`${formatTable(rows, columns)}\n(${rows.length} ${rows.length === 1 ? "row" : "rows"})`);
        }
      })
  );
}
