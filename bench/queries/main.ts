// How long each look-up, statistic, panel and page takes: tsx bench/queries/main.ts [--decisions N] [--days N] [--only regexp]
import { tmpdir } from "node:os";
import { parseArgs } from "node:util";
import { formatTable } from "../../src/cli/output/table.js";
import type { Database } from "../../src/store/connection/database.js";
import { openDatabase } from "../../src/store/connection/open.js";
import { migrate } from "../../src/store/schema/migrate.js";
import { runUpkeep } from "../../src/store/upkeep/chores.js";
import { timedPanels } from "../../test/monitoring/timed-panels.js";
import { startPostgres } from "../../test/support/cluster.js";
import { analyses, commands, lookUps, type TimedQueries } from "./cases.js";
import { batchesIn, type History, storeBatch } from "./history.js";
import { timedViews } from "./page-views.js";

const RUNS = 3;
const WRITERS = 2;
const BATCHES_A_STAGE = 100;

const { values: flags } = parseArgs({
  options: {
    decisions: { type: "string", default: "10000000" },
    days: { type: "string", default: "30" },
    // A scratch database of your own. It is filled only if empty, so a second run goes straight to the timings.
    "database-url": { type: "string" },
    only: { type: "string", default: "" },
  },
});

const cluster = flags["database-url"]
  ? undefined
  : await startPostgres({ settings: { shared_buffers: "1GB", max_wal_size: "8GB", fsync: "off" } });
const database = openDatabase({ databaseUrl: flags["database-url"] ?? cluster?.url, dataDir: tmpdir() });
try {
  await migrate(database);
  const history = { decisions: Number(flags.decisions), days: Number(flags.days), end: Date.now() };
  if ((await run("select from request_hours limit 1")).length === 0) await fill(history);
  console.log(`${formatTable(await run(sizes()))}\n`);
  const results = [
    ...(await time(await lookUps(database), 20)),
    ...(await time(
      { ...analyses(history.days), ...(await timedPanels(database)), ...(await timedViews(database)) },
      1000,
    )),
    ...(await time(commands(history.days), 30_000)),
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

async function fill(history: History): Promise<void> {
  const batches = batchesIn(history);
  // As upkeep would have made them, had it been running all along.
  await run(
    `select ensure_week(now() - days * interval '1 day', widen => true) from generate_series(0, ${history.days}) days`,
  );
  for (let next = 0; next < batches; ) {
    const stageEnd = Math.min(next + BATCHES_A_STAGE, batches);
    const writeOn = async (): Promise<void> => {
      while (next < stageEnd) await storeBatch(database, next++, history);
    };
    await Promise.all(Array.from({ length: WRITERS }, writeOn));
    await runUpkeep(database, {});
    console.error(`stored ${Math.round((100 * next) / batches)}%`);
  }
  await run("analyze");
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
