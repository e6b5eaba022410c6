import { beforeAll, describe, expect, test } from "vitest";
import { noul } from "../sql/calls.js";
import { useDatabase } from "../sql/databases.js";
import { firstAlarms, HABITS, LIMIT, median, passesWhenPeeking, readCurve, runsOf, TRAP } from "./simulations.js";
import { labelFor, record } from "./world.js";

// A few runs show only a gross fault. `npm run bench:statistics` gives the rates.
const db = useDatabase(undefined, { keep: true });

describe("a recommended threshold keeps its limit", () => {
  let world;
  beforeAll(async () => {
    world = await record(db, TRAP);
  });

  test.each(Object.keys(HABITS))("with %s", async (habit) => {
    const isChosen = habit.startsWith("only");
    const { broke, verdicts } = await runsOf(world, LIMIT, isChosen ? 1 : 2, HABITS[habit]);
    expect(broke).toBe(0);
    expect(verdicts.has("needs_sample")).toBe(isChosen);
    expect(verdicts.has("out_of_reach")).toBe(false);
  });

  test("for someone who looks after every label, though a limit that holds is soon proven", async () => {
    expect(await passesWhenPeeking(db, { error: 0.051, max_error: LIMIT, runs: 60, labels: 300 })).toBeLessThanOrEqual(
      0.05,
    );
    expect(
      await passesWhenPeeking(db, { error: 0.01, max_error: LIMIT, runs: 10, labels: 600 }),
    ).toBeGreaterThanOrEqual(0.8);
  });
});

test("300 labels automate about 30% of a real model's decisions", async ({ skip }) => {
  const items = readCurve("../shared/data", "census-employment");
  skip(!items, "the real curves are not in ../shared/data");
  const world = await record(
    db,
    items.filter((_, index) => index % 10 === 0),
    { question: noul("employed"), seed: 2 },
  );
  const { automated } = await runsOf(world, 0.05, 2, () => labelFor(world, 0.05, 300, 300));
  expect(automated).toBeGreaterThan(0.25);
});

describe("the gate's alarm", () => {
  test.each([0.02, 0.2])("is quiet for 10,000 labels at half a limit of %d", async (limit) => {
    const alarms = await firstAlarms(db, limit, [[10_000, limit / 2]], 40);
    expect(alarms.filter(Boolean).length).toBeLessThan(2);
  });

  test.each([0, 5000])("sounds within 200 labels at three times the limit, after %d good ones", async (good) => {
    expect(
      median(
        await firstAlarms(
          db,
          0.02,
          [
            [good, 0.01],
            [600, 0.06],
          ],
          41,
        ),
      ) - good,
    ).toBeLessThanOrEqual(200);
  });

  test("also sounds for an error a little above the limit", async () => {
    expect(median(await firstAlarms(db, 0.02, [[5000, 0.03]], 11))).toBeLessThan(2500);
  });
});
