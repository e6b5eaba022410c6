import { describe, expect, test } from "vitest";
import { storeOutcomes } from "../../src/analysis/outcomes/store-outcomes.js";
import { CHUNK_ENTRIES, erase } from "../../src/store/erasure/erase.js";
import { countMatches } from "../../src/store/erasure/find.js";
import { runUpkeep } from "../../src/store/upkeep/chores.js";
import { call, DAY, FRAUD, traffic, write } from "../sql/calls.js";
import { expectSummariesRight, onBothDatabases, useDatabase } from "../sql/databases.js";
import { expectNoSecrets, putAside, secretCall } from "./secrets.js";

const ITEM_FILTERS = [{ externalRef: "SECRET-ref" }, { tag: { key: "SECRET-key", value: "SECRET-value" } }];

const label = (db, made) =>
  storeOutcomes(db, made.record.project, [
    { decision_id: made.id(), label: true, source: "SECRET-source" },
    { external_ref: made.record.external_ref, question: "fraud", label: true },
  ]);

onBothDatabases((db) => {
  const money = () =>
    db.rows("select count(*), sum(input_tokens) as tokens, sum(cost_usd::numeric) as usd from requests");

  test.each(ITEM_FILTERS)("erasing by %j keeps the amounts and nothing else", async (filter) => {
    const made = secretCall();
    await write(db, traffic(1, 40, { span: 60_000 }), made);
    await label(db, made);
    await putAside(db, secretCall());
    await putAside(db, call([]));
    const before = await money();
    expect(await countMatches(db, filter)).toEqual({ calls: 1, decisions: 2 });
    expect(await erase(db, filter)).toEqual({ calls: 1, decisions: 2, setAside: 1 });

    await expectNoSecrets(db);
    expect(await money()).toEqual(before);
    expect([await db.count("decisions"), await db.count("outcomes"), await db.count("set_aside")]).toEqual([120, 0, 1]);
    await expectSummariesRight(db);
  });

  test.each(ITEM_FILTERS)("after erasing by %j, a backlog brings back only amounts", async (filter) => {
    const [stored, waiting] = [secretCall(), secretCall()];
    await write(db, stored);
    await erase(db, filter);
    await label(db, waiting);
    expect(await write(db, stored, waiting)).toBe(0);
    await expectNoSecrets(db);
    expect(await money()).toEqual([{ count: 2, tokens: 140, usd: 4 }]);
    await expectSummariesRight(db);

    expect(await write(db, secretCall({ at: Date.now() + 1000 }))).toBe(2);
  });

  test("erasing a reference reaches outcomes that have no call, and calls from a clock that ran ahead", async () => {
    const kept = call([[FRAUD, [1]]]);
    await write(db, kept, secretCall({ at: Date.now() + 60_000, project: "bank" }));
    await storeOutcomes(db, "shop", [
      { external_ref: "SECRET-ref", question: "fraud", label: true },
      { decision_id: kept.id(), external_ref: "SECRET-ref", label: true },
    ]);
    await erase(db, ITEM_FILTERS[0]);
    await expectNoSecrets(db);
    expect(await db.column("select outcome from answers")).toEqual(["true"]);
  });

  test("conditions combine, and a label returns to the latest decision that remains", async () => {
    const calls = [secretCall({ at: Date.now() - 5000, tags: {} }), secretCall(), secretCall({ project: "bank" })];
    await write(db, calls);
    await label(db, calls[1]);
    expect(await erase(db, { ...ITEM_FILTERS[1], project: "shop" })).toMatchObject({ calls: 1 });
    expect(await db.rows("select project, outcome from answers where question_name = 'fraud' order by ts")).toEqual([
      { project: "shop", outcome: "true" },
      { project: "bank", outcome: null },
    ]);
    expect(await write(db, secretCall({ project: "bank" }))).toBe(2);
  });

  test("erasing by date cuts through an hour", async () => {
    const calls = traffic(3, 200, { span: DAY / 4 });
    const before = calls[0].at;
    const old = secretCall({ at: before - 1 });
    await write(db, calls, old);
    await label(db, old);
    await storeOutcomes(db, calls[0].record.project, [{ decision_id: calls[0].id(), label: true }]);
    await erase(db, { before: new Date(before).toISOString() });
    await write(db, calls, old);

    await expectNoSecrets(db);
    expect(await db.count("requests")).toBe(calls.filter(({ at }) => at >= before).length);
    expect(await db.count("outcomes")).toBe(1);
    await expectSummariesRight(db);
  });

  test("retention drops whole weeks, with all that only they used", async () => {
    const [old, recent] = [secretCall({ at: Date.now() - 38 * DAY }), traffic(4, 60, { span: 30 * DAY })];
    await write(db, old, recent);
    await label(db, old);
    await storeOutcomes(db, "shop", [{ external_ref: "not called yet", question: "fraud", label: true }]);
    await putAside(db, secretCall({ at: Date.now() - 90 * DAY }));
    await putAside(db, call([]));
    await runUpkeep(db, {});
    expect(await db.count("requests")).toBe(61);

    expect(await runUpkeep(db, { retentionDays: 30 })).toBe(true);
    await expectNoSecrets(db);
    expect([await db.count("requests"), await db.count("outcomes"), await db.count("set_aside")]).toEqual([60, 1, 1]);
    await expectSummariesRight(db);
    expect(await db.count("partitions where until < now() - interval '31 days'")).toBe(0);
  });
});

describe("in several chunks", () => {
  const db = useDatabase();

  test("erasing a project leaves no trace of it, and the others as they were", async () => {
    const theirs = Array.from({ length: CHUNK_ENTRIES + 100 }, () => secretCall({ project: "SECRET-project" }));
    const waiting = secretCall({ project: "SECRET-project" });
    await write(db, traffic(2, 40));
    const others = await db.rows("select * from decisions order by decision_id");
    await write(db, theirs);
    await label(db, theirs[0]);
    await label(db, secretCall({ project: "SECRET-project", external_ref: "SECRET-never-called" }));
    expect(await erase(db, { project: "SECRET-project" })).toMatchObject({
      calls: theirs.length,
      decisions: 2 * theirs.length,
    });
    await write(db, theirs[0], waiting);

    await expectNoSecrets(db);
    expect(await db.rows("select * from decisions order by decision_id")).toEqual(others);
    await expectSummariesRight(db);
  });
});
