import { tmpdir } from "node:os";
import { parseArgs } from "node:util";
import { formatTable } from "../../src/cli/output/table.js";
import { openDatabase } from "../../src/store/connection/open.js";
import { migrate } from "../../src/store/schema/migrate.js";
import { startPostgres } from "../../test/support/cluster.js";
import { comparisons } from "./comparisons.js";
import { drift } from "./drift.js";
import { alarms, curves, habits } from "./tables.js";

const { values: flags } = parseArgs({
  options: {
    runs: { type: "string", default: "150" },
    // A folder with the curves that docs/statistics.md names.
    curves: { type: "string", default: "../shared/data" },
    // The size of each draw. By default, all the labels that are left.
    batch: { type: "string", default: "10000" },
    // A scratch database of your own: the runs empty its labels.
    "database-url": { type: "string" },
    // One table, or with a colon the rows of habits or curves that hold some text: curves:imdb.
    only: { type: "string", default: "" },
  },
});

const cluster = flags["database-url"] ? undefined : await startPostgres();
const database = openDatabase({ databaseUrl: flags["database-url"] ?? cluster?.url, dataDir: tmpdir() });
try {
  await migrate(database);
  const [only, row = ""] = flags.only.split(":");
  const settings = { row, runs: Number(flags.runs), folder: flags.curves, batch: Number(flags.batch) };
  for (const [name, table] of Object.entries({ habits, curves, alarms, comparisons, drift })) {
    if (!name.includes(only as string)) continue;
    const rows = [];
    for await (const row of table(database, settings)) {
      console.error(Object.values(row).join("  "));
      rows.push(row);
    }
    console.log(`${formatTable(rows)}\n`);
    if (rows.some((row) => row.verdict)) process.exitCode = 1;
  }
} finally {
  await database.close();
  await cluster?.close();
}
