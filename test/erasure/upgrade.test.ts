import { describe, expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../../src/store/connection/open.js";
import { erase } from "../../src/store/erasure/erase.js";
import { migrate } from "../../src/store/schema/migrate.js";
import { createDatabase, hasPostgres, query } from "../support/postgres.js";
import { releaseScript } from "../upgrade/release.js";

const SAMPLED =
  "select string_agg(concat(most_common_vals, histogram_bounds), ' ') as text from pg_stats where schemaname = 'decilog'";

/** A database of 0.1.0 that ANALYZE has sampled, upgraded. */
async function upgraded(usersOwn = "select") {
  const created = await createDatabase();
  const database = openDatabase({ databaseUrl: created.url, dataDir: "" });
  onTestFinished(() => database.close().then(created.drop));
  const sampled = async () => (await query(created.superuserUrl, SAMPLED))[0].text;
  await query(created.url, releaseScript(), usersOwn, "analyze");
  expect(await sampled()).toContain("rf-1");
  await migrate(database);
  return { created, database, sampled };
}

describe.skipIf(!hasPostgres)("after an upgrade from 0.1.0", () => {
  test("pg_stats holds no reference or label, and gets none again", async () => {
    const { created, sampled } = await upgraded();
    expect(await sampled()).not.toMatch(/rf-\d|Köln/);
    await query(created.url, "analyze");
    expect(await sampled()).not.toMatch(/rf-\d|Köln/);
  });

  test("a sample that a user's view held in place loses what is erased", async () => {
    const { database, sampled } = await upgraded(
      "create view decilog.mine as select external_ref, definition from decilog.outcomes, decilog.questions",
    );
    expect(await sampled()).toContain("rf-1");
    await erase(database, { externalRef: "rf-1" });
    expect(await sampled()).not.toContain("rf-1");
    expect(await sampled()).toMatch(/rf-2/);
    await erase(database, { project: "default" });
    expect(await sampled()).not.toMatch(/rf-\d|Köln|instructions/);
  });

  test("its erased calls are known by id, and a role that only reads sees no hash to test a guess against", async () => {
    const { created } = await upgraded();
    const counts =
      "select (select count(*) from decilog.erasures)::int as tombstones, (select count(*) from decilog.erased_ids)::int as ids";
    expect(await query(created.url, counts)).toEqual([{ tombstones: 1, ids: 1 }]);
    expect(await query(created.superuserUrl, "set role pg_read_all_data", counts)).toEqual([{ tombstones: 0, ids: 0 }]);
  });
});
