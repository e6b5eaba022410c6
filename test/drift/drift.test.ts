import { expect, test } from "vitest";
import { SIGNAL_GAUGES } from "../../src/metrics/signal-gauges.js";
import { call, choice, DAY, FRAUD, noul, write } from "../sql/calls.js";
import { useDatabase } from "../sql/databases.js";
import { caughtShare, driftAt, falseAlarms, fraud, SHIFTS, simulate } from "./simulation.js";

const db = useDatabase();

/** 600 decisions three days ago, and 600 today under another served model. */
function twoSides(questionOf, before, after, model = "new") {
  const side = (answer, daysAgo, model_served) =>
    Array.from({ length: 600 }, (_, index) =>
      call([[questionOf(index), answer(index)]], { at: Date.now() - daysAgo * DAY - index, model_served }),
    );
  return write(db, side(before, 3, "old"), side(after, 0.5, model));
}
const flags =
  (percent, usual = 0.01) =>
  (index) => [index % 100 < percent ? 0.99 : usual];

test.each([
  ['the share answered "true" rose from 3% to 12%', flags(12)],
  ['the share answered "true" fell from 3% to 0%', flags(0)],
  ["the share with a probability of at least 0.98 fell from 100% to 3%", flags(3, 0.08)],
  ["the share refused rose from 0% to 100%", () => null],
  [null, flags(4, 0.012)],
])("drift says what moved: %s", async (what, after) => {
  await twoSides(() => FRAUD, flags(3), after);
  const shifted = what !== null;
  expect(await db.statistic("drift")).toMatchObject([{ shifted, what, model_served: "new" }]);
  expect(await SIGNAL_GAUGES.find(({ name }) => name === "drift_shifted").read(db)).toEqual([
    [{ project: "shop", question: "fraud", model_requested: "jev-latest" }, Number(shifted)],
  ]);
});

test.each([
  [false, 60, "old"],
  [true, 60, "new"],
  [true, 70, "old"],
])(
  "in a first week, shifted is %s for a share that goes from 40 to %d under the %s model",
  async (shifted, percent, model) => {
    await twoSides(() => FRAUD, flags(40), flags(percent), model);
    expect(await db.statistic("drift")).toMatchObject([{ shifted }]);
  },
);

test("a dynamic question and a family drift as one", async () => {
  const picks = (percent) => (index) => (index % 100 < percent ? [0, 1] : [1, 0]);
  await twoSides((index) => choice("pick", [`document ${index}`, "none"]), picks(3), picks(12));
  await twoSides((index) => noul(`item_${index % 40}`), flags(3), flags(0));
  const rows = await db.rows("select question_name, what from drift() order by 1");
  expect(rows).toEqual([
    { question_name: "item_*", what: expect.stringContaining("fell from 3% to 0%") },
    { question_name: "pick", what: 'the share answered "none" rose from 3% to 12%' },
  ]);
});

test.each(SHIFTS)("with 600 random decisions a day, it catches %s", async (_what, before, after) => {
  expect(await caughtShare(db, before, after, { runs: 40, baselineDays: 1 })).toBeGreaterThan(0.8);
  expect(await caughtShare(db, before, after, { runs: 40, baselineDays: 7 })).toBeGreaterThan(0.9);
});

test("600 steady decisions a side raise no alarm", async () => {
  for (const [, steady] of [SHIFTS[0], SHIFTS[4], SHIFTS[7]]) {
    expect(await caughtShare(db, steady, steady, { runs: 100, baselineDays: 1 })).toBe(0);
  }
});

test("the first nine days of 100 steady questions raise no alarm", async () => {
  expect([...(await falseAlarms(db, { days: 9, stepHours: 24, seed: 1 }))]).toEqual([]);
});

test("in a million decisions, a trivial shift and a weekend like the last stay quiet", async () => {
  const onSaturday = (model, lastWeek) => (day) => ({
    model: day === 12 ? model : day === 5 || day === 6 ? lastWeek : fraud(0.03),
    perDay: 1e6,
  });
  const usual = fraud(0.03);
  const questions = [
    onSaturday(fraud(0.035), usual),
    onSaturday(fraud(0.03, 0.011), usual),
    onSaturday(fraud(0.12), fraud(0.12)),
    onSaturday(fraud(0.12), usual),
  ];
  await simulate(db, questions, { days: 13, seed: 1 });
  const rows = [...(await driftAt(db, 13))].sort((one, other) => one.question_id - other.question_id);
  expect(rows.map(({ shifted }) => shifted)).toEqual([false, false, false, true]);
});
