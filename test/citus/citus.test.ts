import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { exportRecords } from "../../src/analysis/decisions/export-records.js";
import { Follower } from "../../src/analysis/decisions/follower.js";
import { storeOutcomes } from "../../src/analysis/outcomes/store-outcomes.js";
import { openDatabase } from "../../src/store/connection/open.js";
import { erase } from "../../src/store/erasure/erase.js";
import { migrate } from "../../src/store/schema/migrate.js";
import { runUpkeep } from "../../src/store/upkeep/chores.js";
import { createRig, NOTHING_LOST } from "../faults/rig.js";
import { call, DAY, FRAUD, failure, noul, traffic, write } from "../sql/calls.js";
import { citusUrl, createCitusDatabase } from "../support/citus.js";
import { runCli } from "../support/decilog.js";
import { createDatabase, hasPostgres, query } from "../support/postgres.js";
import { releaseScript } from "../upgrade/release.js";
import { readEverything } from "./everything.js";

const NO_CLUSTER = "set DECILOG_TEST_CITUS to a superuser's URL of a Citus coordinator with two workers";
const migrateCli = (url, ...flags) => runCli(["migrate", "--database-url", url, ...flags]);

async function expectDistributed({ url }, word = "now") {
  const { stdout, stderr } = await migrateCli(url, "--distribute");
  expect(stdout, stderr).toContain(`are ${word} spread over 2 workers`);
}

/** The shards of decision_rows on one worker, which it hides from ordinary sessions. */
async function rowsOn(workerUrl) {
  const count =
    "(xpath('//n/text()', query_to_xml('select count(*) as n from ' || oid::regclass, false, true, '')))[1]::text";
  const shards = await query(
    workerUrl,
    "set citus.show_shards_for_app_name_prefixes = '*'",
    `select ${count}::integer as rows from pg_class where relkind = 'p' and relname ~ '^decision_rows_[0-9]+$'`,
  );
  return shards.reduce((sum, { rows }) => sum + rows, 0);
}

test.runIf(hasPostgres)("without Citus, --distribute says what is missing", async () => {
  const { url, drop } = await createDatabase();
  onTestFinished(drop);
  expect(await migrateCli(url, "--distribute")).toMatchObject({ code: 1, stderr: expect.stringContaining('"citus"') });
});

describe("on a Citus cluster", { timeout: 300_000 }, () => {
  const now = Date.now();
  const calls = traffic(1, 600, { span: 120 * DAY, end: now });
  const family = (at) =>
    call(
      [0, 1, 2].map((item) => [noul(`item_${item}`), [0.3 * item]]),
      { at, external_ref: "list" },
    );
  const shadow = {
    at: calls[0].at,
    shadow_of: calls[0].record.request_id,
    project: calls[0].record.project,
    asked: [0],
  };
  const others = [
    family(now - DAY),
    family(now - 2 * DAY),
    failure({ at: now - 5, tags: { customer: "c1" } }),
    call([[FRAUD, [0.4]]], { ...shadow, model_served: "candidate", cost_usd: 1 }),
  ];
  const observed_at = new Date(now).toISOString();
  const outcomes = calls.flatMap(({ id, record }, index) => [
    { decision_id: id(0), label: index % 3 > 0, source: "random", observed_at },
    { external_ref: record.external_ref, question: "team", label: "billing", observed_at },
  ]);

  const opened = [];
  afterAll(() => Promise.all(opened.map(({ database, drop }) => database.close().then(drop))));
  const open = (created) => {
    opened.push({ ...created, database: openDatabase({ databaseUrl: created.url }) });
    return opened.at(-1);
  };

  test("an upgrade with data, and all that follows it, give what plain Postgres gives", async ({ skip }) => {
    skip(!citusUrl || !hasPostgres, NO_CLUSTER);
    const [plain, spread] = [open(await createDatabase()), open(await createCitusDatabase())];
    async function onBoth(name, step) {
      const [expected, found] = [await step(plain.database, plain), await step(spread.database, spread)];
      expect(found, name).toEqual(expected);
      expect(await readEverything(spread.database, now), name).toEqual(await readEverything(plain.database, now));
    }

    await onBoth("the upgrade from 0.1.0", async (database, { url, workerUrls }) => {
      await query(url, releaseScript());
      await migrate(database);
      await write(database, calls.slice(0, 200));
      if (workerUrls) await expectDistributed(spread);
    });
    await onBoth("recording and labels, some before their calls", async (database) => {
      const follower = new Follower(database, { question: "fraud" });
      const latest = await follower.latest(3);
      await storeOutcomes(database, "shop", outcomes.slice(0, 800));
      const stored = await write(database, calls, others);
      await storeOutcomes(database, "shop", outcomes.slice(800));
      const exported = [];
      for (const filter of [{}, { tags: [{ key: "customer", value: "c2" }], question: "team" }]) {
        for await (const page of exportRecords(database, filter, 500)) exported.push(...page);
      }
      return { latest, stored, followed: await follower.next(), exported };
    });
    const compared = await readEverything(spread.database, now);
    for (const name of ["answers", "spend", "thresholds", "drift", "latest_decisions", "shadow_answers"]) {
      expect(compared[name].length, name).toBeGreaterThan(0);
    }
    const shares = await Promise.all(spread.workerUrls.map(rowsOn));
    expect(Math.min(...shares)).toBeGreaterThan(600);

    await onBoth("a later release's routines, and a new price", async (database, { url }) => {
      await query(
        url,
        "create view decilog.users_own as select * from decilog.requests",
        "update decilog.routines set hash = ''",
      );
      const costs = JSON.stringify(
        calls.slice(0, 50).map(({ record }) => ({ request_id: record.request_id, cost_usd: 3 })),
      );
      await database.transaction((tx) => tx.execute(`select set_costs('${costs}')`));
      return migrate(database);
    });
    await onBoth("erasure", async (database) => [
      await erase(database, { externalRef: calls[0].record.external_ref }),
      await erase(database, { tag: { key: "customer", value: "c1" } }),
      await erase(database, { containing: "urgency" }),
      await erase(database, { project: "bank" }),
      await write(database, calls),
    ]);
    await onBoth("retention", async (database) => {
      while (await runUpkeep(database, { retentionDays: 70 }));
    });
    expect(await query(spread.url, "select from decilog.requests where ts < now() - interval '77 days'")).toEqual([]);

    for (const url of [spread.superuserUrl, ...spread.workerUrls]) {
      const sampled =
        "select tablename from pg_stats where attname ~ 'external_ref|tags$' and concat(most_common_vals, histogram_bounds) <> ''";
      expect(await query(url, "set citus.show_shards_for_app_name_prefixes = '*'", sampled)).toEqual([]);
    }
    await expectDistributed(spread, "already");
  });

  test("an erasure waits for a commit that a worker has not finished", async ({ skip }) => {
    skip(!citusUrl, NO_CLUSTER);
    const { database, url, workerUrls } = open(await createCitusDatabase());
    await expectDistributed({ url });
    const workerUrl = Object.assign(new URL(url), { host: new URL(workerUrls[0]).host }).href;
    // A crash leaves just this behind. Citus itself ignores the name, which is of no coordinator's group.
    await query(workerUrl, "begin", "prepare transaction 'citus_999_1_1_1'");
    let looks = 0;
    const watched = {
      async transaction(work, options) {
        if (work.name === "unfinishedCommits" && ++looks === 2)
          await query(workerUrl, "commit prepared 'citus_999_1_1_1'");
        return database.transaction(work, options);
      },
    };
    await erase(watched, { externalRef: "r" });
    expect(looks).toBe(2);
  });

  test("a worker that is killed and comes back loses no record", async ({ skip }) => {
    skip(!citusUrl, NO_CLUSTER);
    const created = await createCitusDatabase();
    await expectDistributed(created);
    const rig = await createRig({ created });
    onTestFinished(() => rig.close().then(created.drop));
    await rig.start();
    rig.startTraffic({ pauseMs: 10 });
    for (const workerUrl of created.workerUrls) {
      await rig.traffic.more(200);
      // When one of its processes is killed, Postgres ends all the others and recovers from its log.
      const killOwnProcess =
        "do $$ begin execute format('copy (select) to program ''kill -9 %s''', pg_backend_pid()); end $$";
      await expect(query(workerUrl, killOwnProcess)).rejects.toThrow(/CONNECTION_CLOSED|ECONNRESET/);
      await expect.poll(() => query(workerUrl, "select 1").catch(() => [])).toHaveLength(1);
    }
    await rig.traffic.more(200);
    await rig.traffic.stop();
    // Citus does this by itself within a minute.
    await query(created.superuserUrl, "select recover_prepared_transactions()");
    expect(await rig.settle()).toMatchObject({ ...NOTHING_LOST, stored: rig.mock.bill().decisions });
    expect(rig.traffic.failures).toBe(0);
  });
});
