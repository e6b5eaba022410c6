import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { Follower } from "../../src/analysis/decisions/follower.js";
import { call, noul, write } from "../sql/calls.js";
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
