import { expect, test } from "vitest";
import { reprice } from "../../src/analysis/cost/reprice.js";
import { DAY, traffic, write } from "./calls.js";
import { expectSummariesRight, onBothDatabases } from "./databases.js";

onBothDatabases((db) => {
  test("repricing fills in nulls, overwrites only in its range, and corrects the summaries", async () => {
    const calls = traffic(5, 2100);
    await write(db, calls);
    const price = (usd) => (stored) => (stored.model_served === "jev-1.14.0" ? { usd, source: "project" } : undefined);
    const older = calls.filter(({ record }) => record.model_served === "jev-1.14.0");
    const missing = older.filter(({ record }) => record.cost_usd === undefined).length;

    const preview = await reprice(db, {}, price(3), { apply: false });
    expect(preview).toContainEqual({ model: "jev-1.14.0", changed: missing, were: 0, are: 3 * missing, unpriced: 0 });
    expect(await db.count("requests where cost_usd = 3")).toBe(0);
    expect(await reprice(db, {}, price(3), { apply: true })).toEqual(preview);
    expect(await db.count("requests where cost_usd = 3 and cost_source = 'project'")).toBe(missing);

    const from = Date.now() - 2.95 * DAY;
    const unpriced = await db.count("requests where cost_usd is null");
    await reprice(db, { overwrite: true, from: new Date(from).toISOString() }, price(6), { apply: true });
    expect(await db.count("requests where cost_usd = 6")).toBe(older.filter(({ at }) => at >= from).length);
    expect(await db.count("requests where cost_usd is null")).toBe(unpriced);
    await expectSummariesRight(db);
  });
});
