import { expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../../src/store/connection/open.js";
import { erase } from "../../src/store/erasure/erase.js";
import { migrate } from "../../src/store/schema/migrate.js";
import { runUpkeep } from "../../src/store/upkeep/chores.js";
import { createDatabase, hasPostgres, query } from "../support/postgres.js";
import { releaseScript } from "../upgrade/release.js";
import { batchOf, call, DAY, FRAUD, write } from "./calls.js";
import { expectSummariesRight, useDatabase } from "./databases.js";

const db = useDatabase();
const weekly = (weeks) =>
  Array.from({ length: weeks }, (_, week) =>
    call([[FRAUD, [0.9]]], { at: Date.now() - week * 7 * DAY, tags: { week: `w${week}` }, external_ref: `r${week}` }),
  );

/** The relations that a query has locked, which is what it has opened. */
const locksOf = (statement) =>
  db.transaction(async (tx) => {
    await tx.execute(statement);
    return (
      await tx.execute("select from pg_locks where pid = pg_backend_pid() and relation::regclass::text ~ '_rows_2'")
    ).length;
  });

test("ten years of weeks take few locks, and a look-up opens only its own partition", async () => {
  const calls = weekly(520);
  await write(db, calls);
  expect(await db.count("answers")).toBe(520);
  // Postgres has room for about 7,800 in all.
  expect(await locksOf("select * from answers")).toBeLessThan(500);
  expect(await locksOf(`select * from details_by_id('{${calls[300].id()}}')`)).toBeLessThan(12);
  expect(await locksOf(`select * from latest_decisions(with_tags => '{"week": "never"}')`)).toBe(0);
  expect(await db.statistic("latest_decisions", { with_tags: { week: "w400" } })).toMatchObject([
    { external_ref: "r400" },
  ]);

  await erase(db, { externalRef: "r519" });
  await runUpkeep(db, { retentionDays: 1000 });
  const [kept] = await db.column("select date_trunc('week', now() - interval '1000 days')");
  expect(await db.count("decisions")).toBe(calls.filter(({ at }) => at >= Date.parse(kept)).length);
  expect(await db.count(`partitions where until <= '${kept}'`)).toBe(0);
  await expectSummariesRight(db);
});

test("partitions never overlap or leave a gap, whatever their order and width", async () => {
  await db.run(`
    select ensure_week(timestamptz '2040-01-01' + week * 37 % 60 * interval '7 days', widen => week % 5 = 4)
    from generate_series(0, 59) week`);
  const gaps = await db.column(
    `select since - lag(until) over (order by since) from partitions where since > '2039-01-01'`,
  );
  expect(new Set(gaps)).toEqual(new Set([null, "00:00:00"]));
});

test.runIf(hasPostgres)("the first release's partition for each week is merged before the upgrade", async () => {
  const { url, drop } = await createDatabase();
  const database = openDatabase({ databaseUrl: url });
  onTestFinished(() => database.close().then(drop));
  const calls = weekly(120);
  const { records, definitions } = batchOf(calls);
  const everything = "select decision_id, tags, probabilities from decilog.decisions order by decision_id";
  const before = await query(
    url,
    releaseScript(),
    "set search_path = decilog",
    ...calls.map(({ record }) => `select ensure_week(ts_of('${record.request_id}'))`),
    `select write_batch('[${records}]', '[${definitions}]')`,
    everything,
  );
  await migrate(database);
  expect(await query(url, everything)).toEqual(before);
  expect((await query(url, "select from decilog.partitions")).length).toBeLessThanOrEqual(60);
  expect(await write(database, weekly(120))).toBe(120);
});
