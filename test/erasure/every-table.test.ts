// A new table fails the first test until fillEveryTable gives it a row, and the others until they reach that row.
import { describe, expect, test } from "vitest";
import { move } from "../../src/move/move.js";
import { erase } from "../../src/store/erasure/erase.js";
import { runUpkeep } from "../../src/store/upkeep/chores.js";
import { DAY, traffic, write } from "../sql/calls.js";
import { expectSummariesRight, useDatabase } from "../sql/databases.js";
import { hasPostgres } from "../support/postgres.js";
import { analyze, expectNoSecrets, fillEveryTable, tablesWithRows } from "./secrets.js";

const NOT_ABOUT_CALLS = ["arrivals", "erased_ids", "erasures", "migrations", "routines", "settings", "shadow_budgets"];
const aboutCalls = (tables) => tables.filter((table) => !NOT_ABOUT_CALLS.includes(table));
const ERASURES = [
  { externalRef: "SECRET-ref" },
  { tag: { key: "SECRET-key", value: "SECRET-value" } },
  { project: "shop" },
  { before: "2999-01-01" },
];

describe("every table", () => {
  const db = useDatabase();

  test("every table is filled", async () => {
    await fillEveryTable(db);
    expect(aboutCalls(await tablesWithRows(db, "not"))).toEqual([]);
    expect(await db.dump()).toContain("SECRET-ref");
  });

  test.each(ERASURES)("erasing by %j leaves no text in any table or in pg_stats", async (filter) => {
    await write(db, traffic(1, 20));
    await fillEveryTable(db);
    await analyze(db);
    await erase(db, filter);
    await expectNoSecrets(db);
    await expectSummariesRight(db);
  });

  test("erasing a project empties every table", async () => {
    await fillEveryTable(db);
    await erase(db, { project: "shop" });
    expect(aboutCalls(await tablesWithRows(db))).toEqual([]);
  });

  test("erasing a reference leaves only amounts and counts", async () => {
    await fillEveryTable(db);
    await erase(db, ERASURES[0]);
    const amounts = ["error_counts", "failure_rows", "model_sightings", "request_hours", "request_rows", "tag_days"];
    expect(aboutCalls(await tablesWithRows(db))).toEqual(amounts);
  });

  test("retention empties every table but that of the model changes", async () => {
    await fillEveryTable(db, { at: Date.now() - 40 * DAY });
    await runUpkeep(db, { retentionDays: 30 });
    expect(aboutCalls(await tablesWithRows(db))).toEqual(["model_sightings"]);
  });
});

describe.skipIf(!hasPostgres)("move", () => {
  const [source, target] = [useDatabase("embedded"), useDatabase("postgres")];
  const moveAll = () => move(source, target, () => {});

  /** Without the ids that each database gives out by itself. */
  async function expectSameRows() {
    const tables = aboutCalls(await tablesWithRows(source));
    expect(aboutCalls(await tablesWithRows(target))).toEqual(tables);
    for (const table of tables) {
      const rows = `select to_jsonb(t) - '{series_id,place,arrival,lowest,highest}'::text[] as row from ${table} t`;
      const sorted = async (db) => (await db.column(rows)).map((row) => JSON.stringify(row)).sort();
      expect(await sorted(target), table).toEqual(await sorted(source));
    }
  }

  test("brings every column of every table", async () => {
    await fillEveryTable(source);
    await moveAll();
    await expectSameRows();
  });

  test("starts from an embedded database that samples no text either", async () => {
    await fillEveryTable(source);
    await analyze(source);
    await erase(source, ERASURES[0]);
    await expectNoSecrets(source);
  });

  test.each([...ERASURES, { containing: "SECRET-option" }])(
    "after erasing by %j erases in the target too",
    async (filter) => {
      await fillEveryTable(source);
      await moveAll();
      await erase(source, filter, new Map([["shop", ["team"]]]));
      await moveAll();
      await expectSameRows();
      await expectSummariesRight(target);
    },
  );

  test.each(ERASURES)("does not bring back what was erased in the target by %j", async (filter) => {
    await fillEveryTable(source);
    await moveAll();
    await fillEveryTable(source);
    await erase(target, filter);
    const tables = await tablesWithRows(target);
    await moveAll();
    await expectNoSecrets(target);
    expect(await tablesWithRows(target)).toEqual(tables);
  });

  test("brings a backfill that came after its project was erased", async () => {
    await fillEveryTable(source);
    await moveAll();
    await erase(source, { project: "shop" });
    const received_at = new Date(Date.now() + 1).toISOString();
    await write(
      source,
      traffic(2, 20).map((made) => ({ ...made, record: { ...made.record, received_at } })),
    );
    await moveAll();
    expect(await target.count("requests")).toBe(20);
    await expectNoSecrets(target);
  });
});
