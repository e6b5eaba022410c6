import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { Follower } from "../../src/analysis/decisions/follower.js";
import { call, DAY, noul, write } from "../sql/calls.js";
import { hasPostgres, openTestDatabase } from "../support/postgres.js";

test.skipIf(!hasPostgres)("a follower sees rows that commit out of order, each once", async ({ onTestFinished }) => {
  const database = await openTestDatabase("postgres");
  onTestFinished(database.close);
  const follower = new Follower(database, {});
  const nextIds = async () => (await follower.next()).map((decision) => decision.decision_id);
  const [slow, quick] = [1, 2].map(() => call([[noul("fraud"), [0.9]]]));
  await follower.latest(0);

  await database.transaction(async (tx) => {
    await tx.execute(sql`select pg_current_xact_id()`);
    await write(database, quick);
    expect(await nextIds()).toEqual([quick.id()]);
    expect(await nextIds()).toEqual([]);
    await write({ transaction: (work) => work(tx) }, slow);
  });
  expect(await nextIds()).toEqual([slow.id()]);
  expect(await nextIds()).toEqual([]);
});

test.skipIf(!hasPostgres)("a follower sees rows however late they land", async ({ onTestFinished }) => {
  const database = await openTestDatabase("postgres");
  onTestFinished(database.close);
  const asked = (name, daysAgo, fields?) => call([[noul(name), [0.9]]], { at: Date.now() - daysAgo * DAY, ...fields });
  const idsOf = (decisions) => decisions.map((decision) => decision.decision_id);
  const [before, late, ancient] = [asked("fraud", 0), asked("fraud", 0.5), asked("fraud", 900)];
  await write(database, before);
  const follower = new Follower(database, { question: "fraud", project: "shop" });
  expect(idsOf(await follower.latest(5))).toEqual([before.id()]);

  await write(database, late, asked("spam", 0), asked("fraud", 0, { project: "bank" }));
  await write(database, ancient, before);
  expect(idsOf(await follower.next())).toEqual([ancient.id(), late.id()]);

  const backlog = Array.from({ length: 12 }, (_, index) => asked("fraud", 12 - index));
  for (const made of backlog) await write(database, made);
  const first = await follower.next();
  expect(follower.isBehind).toBe(true);
  expect(idsOf([...first, ...(await follower.next())])).toEqual(backlog.map((made) => made.id()));

  await database.transaction((tx) => tx.execute("update arrivals set written_at = now() - interval '1 hour'"));
  for (let batch = 0; batch < 8; batch++) await write(database, asked("spam", 0));
  expect(await database.transaction((tx) => tx.execute("select from arrivals"))).toHaveLength(8);
});
