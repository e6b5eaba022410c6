import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { storeOutcomes } from "../../src/analysis/outcomes/store-outcomes.js";
import { move } from "../../src/move/move.js";
import { isDatabasesSecret } from "../../src/store/secret-check.js";
import { putAside } from "../../src/store/set-aside/set-aside.js";
import { call, choice, DAY, noul, seeded, write } from "../sql/calls.js";
import { runCli } from "../support/decilog.js";
import { createDatabase, hasPostgres, openTestDatabase, query } from "../support/postgres.js";

const fraud = noul("fraud");
const team = choice("team", ["billing", "Zürich", "other"]);
const random = seeded(1);
const calls = Array.from({ length: 2100 }, (_, n) =>
  call(
    n % 50 === 7
      ? []
      : [
          [fraud, [random()]],
          [team, n % 9 === 0 ? null : [0.1, 0.7, 0.2]],
        ],
    {
      at: Date.now() - n * 0.01 * DAY,
      model_served: n < 500 ? "jev-2" : "jev-1",
      cost_usd: n % 4 === 0 ? undefined : random() / 1e4,
      latency_ms: random() * 100,
      external_ref: `order "${n}"`,
      tags: { n: String(n) },
      state_hash: "ab".repeat(32),
    },
  ),
);
const run = (database, statement) => database.transaction((tx) => tx.execute(statement));

describe.skipIf(!hasPostgres)("move", () => {
  let source;

  beforeAll(async () => {
    source = await openTestDatabase("embedded");
    await write(source, calls);
    await storeOutcomes(source, "shop", [
      { decision_id: calls[0].id(), label: true },
      { external_ref: 'order "1"', question: "team", label: "Zürich" },
      { external_ref: 'order "2"', question: "team", label: "other" },
      { external_ref: "not yet decided", question: "team", label: "other" },
    ]);
    await putAside(source, JSON.stringify({ ...calls[1].record, question_count: "x" }), [], "refused");
    await run(source, "insert into error_counts values (gen_random_uuid(), now(), 'shop', 'mock', 'status', 429, 3)");
    await isDatabasesSecret(source, "fingerprint");
    await run(source, "insert into erasures (before, reference_hash) values (now(), text_hash('forgotten'))");
  });
  afterAll(() => source.close());

  async function newTarget() {
    const target = await openTestDatabase("postgres");
    onTestFinished(target.close);
    return target;
  }

  test("is one command, after which every table and view agrees", async () => {
    const created = await createDatabase();
    onTestFinished(created.drop);
    const { code, stdout } = await runCli(["move", created.url, "--data-dir", source.dataDir]);
    expect(code).toBe(0);
    expect(stdout).toMatch(/^Moved and checked 2100 calls with 4116 decisions, and 4 outcomes\..*DECILOG_SECRET/s);

    const inTarget = (statement) => query(created.url, "set search_path = decilog; set time zone 'UTC'", statement);
    const tables = "select tablename from pg_tables where schemaname = 'decilog' and tablename !~ '\\d$|arrivals'";
    const checks = (await run(source, tables)).map(
      ({ tablename }) => `select count(*) as ${tablename} from ${tablename}`,
    );
    for (const view of ["requests", "answers", "questions", "outcomes", "model_changes", "error_counts"]) {
      checks.push(`select sum(hashtext(v::text)) as ${view} from ${view} v`);
    }
    for (const check of checks) expect(await inTarget(check)).toEqual([...(await run(source, check))]);
  });

  test("resumes after an interruption, into a database that is in use and has erased one of the calls", async () => {
    const target = await newTarget();
    await write(target, call([[noul("new"), [0.5]]]), call([[fraud, [0.5]]]));
    await run(target, `insert into erasures (before, reference_hash) values (now(), text_hash('order "1"'))`);
    const interrupt = () => {
      throw new Error("interrupted");
    };
    await expect(move(source, target, interrupt)).rejects.toThrow("interrupted");
    expect(await move(source, target, () => {})).toMatchObject({ calls: 2100, stillInUse: false });

    const totals = `select (select count(*) from decisions)::int as rows, (select sum(decisions) from decision_hours)::int as summed,
      (select count(outcome) from answers)::int as labelled`;
    expect(await run(target, totals)).toEqual([{ rows: 4116, summed: 4116, labelled: 2 }]);
    const traces = `select from requests where external_ref = 'order "1"' union all select from outcomes where external_ref = 'order "1"'`;
    expect(await run(target, traces)).toHaveLength(0);
    expect(await run(target, "select from set_aside")).toHaveLength(0);
  });

  test("fails when the target does not hold what it was given", async () => {
    const [small, target] = [await newTarget(), await newTarget()];
    await write(small, calls[0]);
    await run(
      target,
      `create function swallow() returns trigger language plpgsql as 'begin return null; end';
      create trigger swallow before insert on decision_rows for each row execute function swallow()`,
    );
    await expect(move(small, target, () => {})).rejects.toThrow(/the target lacks rows/);
  });

  test("names a data folder that has no database", async () => {
    const { code, stderr } = await runCli([
      "move",
      "postgres://127.0.0.1:1/none",
      "--data-dir",
      `${source.dataDir}/typo`,
    ]);
    expect([code, stderr]).toEqual([1, expect.stringContaining("typo has no embedded database")]);
  });
});
