import { tmpdir } from "node:os";
import { parseArgs } from "node:util";
import { formatTable } from "../../src/cli/output/table.js";
import type { Database } from "../../src/store/connection/database.js";
import { openDatabase } from "../../src/store/connection/open.js";
import { migrate } from "../../src/store/schema/migrate.js";
import { runUpkeep } from "../../src/store/upkeep/chores.js";
import { timedPanels } from "../../test/monitoring/timed-panels.js";
import { startPostgres } from "../../test/support/cluster.js";
import { analyses, lookUps, type TimedQueries } from "./cases.js";
import { DAYS, storeDay } from "./history.js";
import { timedViews } from "./page-views.js";

const RUNS = 3;

const { values: flags } = parseArgs({
  options: {
    decisions: { type: "string", default: "10000000" },
    // A scratch database of your own. It is filled only if empty, so a second run goes straight to the timings.
    "database-url": { type: "string" },
    only: { type: "string", default: "" },
  },
});

const cluster = flags["database-url"]
  ? undefined
  : await startPostgres({ settings: { shared_buffers: "1GB", max_wal_size: "2GB" } });
const database = openDatabase({ databaseUrl: flags["database-url"] ?? cluster?.url, dataDir: tmpdir() });
try {
  await migrate(database);
  if ((await run("select from request_hours limit 1")).length === 0) await fill(Number(flags.decisions));
  console.log(`${formatTable(await run(sizes()))}\n`);
  const results = [
    ...(await time(await lookUps(database), 20)),
    ...(await time({ ...analyses(), ...(await timedPanels(database)), ...(await timedViews(database)) }, 1000)),
  ];
  console.log(formatTable(results));
  if (results.some((result) => result.verdict)) process.exitCode = 1;
} finally {
  await database.close();
  await cluster?.close();
}

function run(statement: string): Promise<object[]> {
  return database.transaction((tx) => tx.execute(statement), { timeoutMs: 0 });
}

async function fill(decisions: number): Promise<void> {
  const end = Date.now();
  for (let day = 0; day < DAYS; day++) {
    await storeDay(database, day, decisions, end);
    await runUpkeep(database, {});
    console.error(`stored day ${day + 1} of ${DAYS}`);
  }
}

function sizes(): string {
  return `
    select decisions, (select count(*) from labels) as labels, round(bytes / decisions) as "bytes a decision"
    from (select sum(decisions) as decisions from decision_hours) counted, (
      select sum(pg_total_relation_size(oid)) as bytes from pg_class where relnamespace = 'decilog'::regnamespace and relkind = 'r'
    ) measured`;
}

async function time(queries: TimedQueries, limitMs: number): Promise<Record<string, string | number>[]> {
  const results = [];
  for (const [name, query] of Object.entries(queries).filter(([name]) => new RegExp(flags.only).test(name))) {
    const first = await milliseconds(query);
    const later = [];
    for (let round = 0; round < RUNS; round++) later.push(await milliseconds(query));
    const median = later.sort((a, b) => a - b)[RUNS >> 1] as number;
    const verdict = median < limitMs ? "" : "too slow";
    results.push({
      query: name,
      "first ms": first.toFixed(1),
      "median ms": median.toFixed(1),
      limit: limitMs,
      verdict,
    });
  }
  return results;
}

async function milliseconds(query: (database: Database) => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await query(database);
  return performance.now() - start;
}
