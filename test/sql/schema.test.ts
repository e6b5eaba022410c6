import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import { is } from "drizzle-orm";
import { getTableConfig, getViewConfig, PgTable, PgView } from "drizzle-orm/pg-core";
import { describe, expect, test } from "vitest";
import { storeOutcomes } from "../../src/analysis/outcomes/store-outcomes.js";
import { erase } from "../../src/store/erasure/erase.js";
import { withoutRoutines } from "../../src/store/schema/migrate.js";
import { failure, traffic, write } from "./calls.js";
import { expectSummariesRight, useDatabase } from "./databases.js";

const db = useDatabase();
const OURS = "'decilog'::regnamespace";

test("drizzle describes every table, and the views that it reads, as they are", async () => {
  const files = readdirSync("src", { recursive: true }).filter((name) => /\/(tables|views)\.ts$/.test(name));
  const exported = (await Promise.all(files.map((name) => import(resolve("src", name))))).flatMap(Object.values);
  const described = (relation, columns, isTable) =>
    columns.map(
      (column) => `${relation}.${column.name} ${column.getSQLType()}${isTable && column.notNull ? " not null" : ""}`,
    );
  const tables = exported.filter((value) => is(value, PgTable)).map(getTableConfig);
  const views = exported.filter((value) => is(value, PgView)).map(getViewConfig);
  const real = await db.column(`
    select relname || '.' || attname || ' ' || format_type(atttypid, null) || case when attnotnull then ' not null' else '' end
    from pg_class c join pg_attribute on attrelid = c.oid
    where relnamespace = ${OURS} and attnum > 0 and not attisdropped and not relispartition
      and (relkind in ('r', 'p') or relname = any ('{${views.map(({ name }) => name)}}'))`);
  expect(
    [
      ...tables.flatMap(({ name, columns }) => described(name, columns, true)),
      ...views.flatMap(({ name, selectedFields }) => described(name, Object.values(selectedFields), false)),
    ].sort(),
  ).toEqual(real.sort());
});

// Each of these broke a real cluster. test/citus/ runs on one.
describe("what Citus needs", () => {
  const LARGE = "'{request_rows,decision_rows}'::regclass[]";
  const NAMES = "((request|decision)_rows|requests|decisions|decision_details|answers)\\M";

  test("no SQL-language function reads the large tables, whose queries Citus could not plan", async () => {
    expect(
      await db.column(`
        select proname from pg_proc p join pg_language l on l.oid = prolang
        where pronamespace = ${OURS} and lanname = 'sql'
          and pg_get_functiondef(p.oid) ~* '(from|join|update) [(]*(decilog[.])?${NAMES}'`),
    ).toEqual([]);
  });

  test("no query on them runs under a forced generic plan, or is a subquery with no column", async () => {
    expect(
      await db.column(`
        with recursive ours as (select proname, prosrc, proconfig::text from pg_proc where pronamespace = ${OURS}), generic as (
          select proname, prosrc from ours where proconfig ~ 'force_generic_plan'
          union
          select callee.proname, callee.prosrc from generic join ours callee on strpos(generic.prosrc, callee.proname || '(') > 0
          where coalesce(callee.proconfig, '') !~ 'plan_cache_mode'
        )
        select proname from generic where prosrc ~ '(from|join|update) ${NAMES}'
        union all select proname from ours where prosrc ~ '[(]\\s*select from ${NAMES}'`),
    ).toEqual([]);
  });

  test("nothing takes or returns their row types", async () => {
    expect(
      await db.column(`
        select pg_describe_object(classid, objid, 0) from pg_depend join pg_type t on t.oid = refobjid
        where deptype = 'n' and typname ~ '^_?(request|decision)_rows$'`),
    ).toEqual([]);
  });

  test("the views on them call only functions that need no table, and so can live on a worker", async () => {
    expect(
      await db.column(`
        with recursive called (routine) as (
          select f.refobjid from pg_depend t join pg_depend f using (classid, objid)
          where t.refobjid = any (${LARGE}) and f.refclassid = 'pg_proc'::regclass
          union
          select refobjid from called join pg_depend on objid = routine where refclassid = 'pg_proc'::regclass
        )
        select routine::regproc from called join pg_depend on objid = routine where refclassid = 'pg_class'::regclass`),
    ).toEqual([]);
  });

  test("their unique keys hold ts, and they have no trigger, sequence or foreign key", async () => {
    expect(
      await db.column(`
        select indexrelid::regclass::text from pg_index
        where indrelid = any (${LARGE}) and indisunique and pg_get_indexdef(indexrelid) !~ '\\mts\\M'
        union all select tgname from pg_trigger where tgrelid = any (${LARGE}) and not tgisinternal
        union all select attname from pg_attribute where attrelid = any (${LARGE}) and (atthasdef or attidentity <> '')
        union all select conname from pg_constraint where contype = 'f' and array[conrelid, confrelid]::regclass[] && ${LARGE}`),
    ).toEqual([]);
  });
});

describe("with a new column in each of the main tables", () => {
  const db = useDatabase();
  const addColumns = (name) =>
    ["request_rows", "decision_rows", "series", "failure_rows"]
      .map((table) => `alter table ${table} add ${name} text;`)
      .join("");

  test.each([
    ["under the routines", () => db.run(addColumns("by_hand"))],
    ["by a migration", () => db.transaction((tx) => withoutRoutines(tx, () => tx.execute(addColumns("migrated"))))],
  ])("added %s, writing, labelling, repricing, reading and erasing go on", async (_, add) => {
    const calls = traffic(1, 40);
    await write(db, calls.slice(0, 20));
    await add();
    expect(await write(db, calls, failure())).toBe(60);
    const labelled = calls.filter(({ record }) => record.delivered).slice(0, 5);
    await storeOutcomes(
      db,
      "shop",
      labelled.map((made) => ({ decision_id: made.id(), label: true })),
    );
    await db.run(`select set_costs('[{"request_id": "${calls[0].record.request_id}", "cost_usd": 9}]')`);
    expect(await db.column("select max(cost_usd) from requests")).toEqual([9]);
    for (const name of ["question_quality", "thresholds", "latest_decisions", "question_latency", "drift"]) {
      expect(await db.statistic(name, { question: "fraud" }), name).not.toEqual([]);
    }
    await erase(db, { tag: { key: "customer", value: "c1" } });
    await erase(db, { project: "bank" });
    expect(await db.count("decisions where tags @> '{\"customer\": \"c1\"}' or project = 'bank'")).toBe(0);
    await expectSummariesRight(db);
  });
});
