import { describe, expect, test } from "vitest";
import { reprice } from "../../src/analysis/cost/reprice.js";
import { storeOutcomes } from "../../src/analysis/outcomes/store-outcomes.js";
import { erase } from "../../src/store/erasure/erase.js";
import { runUpkeep } from "../../src/store/upkeep/chores.js";
import { clearOfMidnight } from "../support/midnight.js";
import { hasPostgres } from "../support/postgres.js";
import { call, DAY, FRAUD, noul, traffic, write } from "./calls.js";
import { expectSummariesRight, useDatabase } from "./databases.js";
import { sum } from "./reference.js";

// The embedded database has one session, so nothing there is concurrent.
describe.skipIf(!hasPostgres)("at the same time", () => {
  const db = useDatabase("postgres");

  /** Runs `work` while three writers store new calls, and gives the calls they stored. */
  async function whileWriting(work) {
    const written = [];
    // The calls must predate an erasure in `work`, however long that takes.
    const end = Date.now() - 60_000;
    let busy = true;
    const writers = [1, 2, 3].map(async (writer) => {
      for (let round = 0; busy || round < 3; round++) {
        const calls = traffic(100 * round + writer, 30, { span: DAY / 12, end });
        await write(db, calls);
        written.push(...calls);
      }
    });
    try {
      await work();
    } finally {
      busy = false;
      await Promise.all(writers);
    }
    return written;
  }

  test("writers of the same new calls, questions and weeks store each once", async () => {
    for (let round = 0; round < 6; round++) {
      const asked = Array.from({ length: 50 }, (_, index) =>
        call([[noul(`q${round}-${index}`), [0.5]]], {
          at: Date.now() - (20 + round * 7) * DAY,
          model_served: `m${index}`,
        }),
      );
      const calls = [...traffic(round, 100), ...asked];
      const own = asked.map(({ questions, at }) => call([[questions[0], [0.5]]], { at })).reverse();
      const batches = [calls, calls.toReversed(), calls.slice(50), own];
      expect(sum(await Promise.all(batches.map((batch) => write(db, batch))))).toBe(400);
    }
    expect(await db.count("decisions")).toBe(2400);
    await expectSummariesRight(db);
  });

  test("a decision and its outcome find each other", async () => {
    for (let round = 0; round < 60; round++) {
      const made = call([[FRAUD, [1]]], { external_ref: `r${round}` });
      const target = round % 2 ? { decision_id: made.id() } : { external_ref: `r${round}`, question: "fraud" };
      await Promise.all([write(db, made), storeOutcomes(db, "shop", [{ ...target, label: true }])]);
    }
    expect(await db.count("answers where correct")).toBe(60);
  });

  test("no erased call slips in, and repricing keeps the summaries right", async () => {
    const written = await whileWriting(async () => {
      await write(db, traffic(0, 300, { span: DAY / 12 }));
      await erase(db, { tag: { key: "customer", value: "c3" } });
      await reprice(db, {}, () => ({ usd: 3, source: "project" }), { apply: true });
    });
    expect(await db.count("requests")).toBe(300 + written.length);
    expect(await db.count("requests where tags ->> 'customer' = 'c3'")).toBe(0);
    await expectSummariesRight(db);
  });

  test("of three replicas, one does the upkeep", async () => {
    await clearOfMidnight();
    await write(db, call([[FRAUD, [1]]], { at: Date.now() - 50 * DAY }));
    await runUpkeep(db, {});
    const worked = await Promise.all([1, 2, 3].map(() => runUpkeep(db, { retentionDays: 30 })));
    expect([worked.sort(), await db.count("requests")]).toEqual([[false, false, true], 0]);
  });

  test("retention drops weeks while writes go on", async () => {
    await write(db, traffic(0, 200, { span: 60 * DAY, end: Date.now() - 40 * DAY }));
    const written = await whileWriting(() => runUpkeep(db, { retentionDays: 30 }));
    expect(await db.count("requests")).toBe(written.length);
    await expectSummariesRight(db);
  });

  test("retention gives way to a long query, and succeeds after it", async () => {
    await write(db, call([[FRAUD, [1]]], { at: Date.now() - 50 * DAY }));
    await db.transaction(async (tx) => {
      await tx.execute("select count(*) from decisions");
      await expect(runUpkeep(db, { retentionDays: 30 })).rejects.toMatchObject({ code: "55P03" });
      expect(await write(db, call([[FRAUD, [1]]], { at: Date.now() + 30 * DAY }))).toBe(1);
    });
    await expectSummariesRight(db);
    await runUpkeep(db, { retentionDays: 30 });
    expect(await db.count("requests")).toBe(1);
  });
});
