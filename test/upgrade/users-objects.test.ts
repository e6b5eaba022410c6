import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { openDatabase } from "../../src/store/connection/open.js";
import { migrate } from "../../src/store/schema/migrate.js";
import { createDatabase, hasPostgres, query } from "../support/postgres.js";
import { releaseScript } from "./release.js";

/** Each is a view of an analyst, whose role and schema decilog has no right to. */
const VIEWS = {
  on_a_view: "select question_name, answer, outcome from decilog.answers",
  on_every_column: "select * from decilog.requests",
  on_a_function: "select decilog.ts_of(decision_id), answer from decilog.latest_decisions(question => 'team')",
  on_the_same_columns: "select * from decilog.error_totals()",
  on_fewer_columns: "select * from decilog.request_totals(step => '1 day')",
  on_fewer_arguments: "select name, calls, cost_usd from decilog.spend(split_by => 'upstream')",
  on_drift: "select question_name, psi from decilog.drift('fraud', (select max(ts) + '1 ms' from decilog.requests))",
};

describe.runIf(hasPostgres)("what users built on 0.1.0", () => {
  let created;
  let analyst;
  let before;
  const asAnalyst = (...statements) => query(created.superuserUrl, `set role ${analyst}`, ...statements);
  const read = async (view) => (await asAnalyst(`select t::text from mine.${view} t order by 1`)).map(({ t }) => t);
  const readAll = async () =>
    Object.fromEntries(await Promise.all(Object.keys(VIEWS).map(async (view) => [view, await read(view)])));
  const upgrade = async () => {
    const database = openDatabase({ databaseUrl: created.url, dataDir: "" });
    return migrate(database).finally(database.close);
  };

  beforeAll(async () => {
    created = await createDatabase();
    analyst = `${created.name}_analyst`;
    await query(created.superuserUrl, `create role ${analyst}`, `create schema mine authorization ${analyst}`);
    await query(
      created.url,
      releaseScript(),
      `grant usage on schema decilog to ${analyst}; grant select on all tables in schema decilog to ${analyst}`,
      `alter default privileges in schema decilog grant select on tables to ${analyst}`,
      `revoke execute on function decilog.thresholds, decilog.reliability from public`,
      `grant execute on function decilog.reliability to ${analyst}`,
      "alter view decilog.model_changes set (security_invoker)",
      "create view decilog.beside_ours as select count(*) from decilog.decisions",
    );
    await asAnalyst(...Object.entries(VIEWS).map(([name, select]) => `create view mine.${name} as ${select}`));
    before = await readAll();
    await upgrade();
    await query(created.url, "update decilog.routines set hash = 'of another build'");
    expect(await upgrade()).toEqual(["the views and functions"]);
  });
  afterAll(() => created.drop());

  test("their views give the same rows after an upgrade, and after the next", async () => {
    for (const [view, rows] of Object.entries(before)) expect(rows, view).not.toEqual([]);
    expect(await readAll()).toEqual(before);
    expect(await query(created.url, "table decilog.beside_ours")).toEqual([{ count: "23" }]);
  });

  test("an option that they set on a view holds", async () => {
    const options = "select reloptions::text from pg_class where oid = 'decilog.model_changes'::regclass";
    expect(await query(created.url, options)).toEqual([{ reloptions: "{security_invoker=true}" }]);
  });

  test("their grants and revocations hold", async () => {
    const [may] = await asAnalyst(`select has_table_privilege('decilog.answers', 'select') as answers,
      has_function_privilege('decilog.reliability'::regproc, 'execute') as reliability,
      has_function_privilege('decilog.thresholds'::regproc, 'execute') as thresholds`);
    expect(may).toEqual({ answers: true, reliability: true, thresholds: false });
  });
});
