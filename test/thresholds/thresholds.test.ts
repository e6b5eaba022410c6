import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { thresholdCurve } from "../../src/analysis/thresholds/curve.js";
import { parseCost, parseMaxError } from "../../src/analysis/thresholds/goal.js";
import { gates } from "../../src/config/gates.js";
import { choice, FRAUD, seeded } from "../sql/calls.js";
import { useDatabase } from "../sql/databases.js";
import { balanced, byNoul, labelFor, record, shuffled } from "./world.js";

const db = useDatabase();

/** 3% are fraud, and the model misses most of it. */
const RARE_FRAUD = byNoul([
  [0.01, 2400, 2],
  [0.1, 300, 18],
  [0.3, 250, 40],
  [0.8, 50, 30],
]);

describe("verdicts", () => {
  test("from no sample, by way of too few labels, to a threshold and out of reach", async () => {
    const world = await record(
      db,
      balanced([
        [0.97, 600, 0],
        [0.6, 400, 200],
      ]),
    );
    const sure = world.decisions.filter(({ probability }) => probability === 0.97);
    const none = await world.best(0.02);
    expect(none).toMatchObject({ verdict: "needs_sample", threshold: null });
    expect(none.more_labels).toBeLessThan(297);

    await world.label(world.decisions.filter(({ wrong }) => wrong).slice(0, 100), { source: "random" });
    await world.label(sure.slice(0, 200), { source: "random" });
    const few = await world.best(0.02);
    expect(few).toMatchObject({ verdict: "needs_labels", threshold: 0.97, automated_share: 0.6 });
    await world.label(sure.slice(200, 200 + few.more_labels - 3), { source: "random" });
    expect(await world.best(0.02)).toMatchObject({ verdict: "needs_labels" });
    await world.label(sure.slice(200, 200 + few.more_labels), { source: "random" });
    expect(await world.best(0.02)).toMatchObject({
      verdict: "found",
      threshold: 0.97,
      automated_share: 0.6,
      more_labels: 0,
    });
    expect(await world.best(0.4)).toMatchObject({ verdict: "found", threshold: 0.6, automated_share: 1 });

    await world.label(
      sure.slice(500, 520).map((one) => ({ ...one, truth: !one.truth })),
      { source: "random" },
    );
    expect(await world.best(0.02)).toMatchObject({ verdict: "out_of_reach", threshold: null });
  });

  test("unlucky first labels are not out of reach", async () => {
    const world = await record(db, balanced([[1, 1000, 10]]));
    const [wrong, right] = [true, false].map((is) => world.decisions.filter((one) => one.wrong === is));
    await world.label([...wrong.slice(0, 2), ...right.slice(0, 28)], { source: "random" });
    const best = await world.best(0.02);
    expect(best.verdict).toBe("needs_labels");
    expect(best.more_labels).toBeLessThan(3000);
    await world.label(wrong.slice(0, 8), { source: "random" });
    expect((await world.best(0.02)).verdict).toBe("needs_labels");
  });

  test("labels that are a little above the limit promise no threshold", async () => {
    const world = await record(db, balanced([[1, 1000, 46]]));
    await world.label(world.decisions);
    expect(await world.recommend({ max_error: 0.04 })).toMatchObject({
      verdict: "needs_labels",
      summary: expect.stringMatching(/^So far 4.6% .* may be out of reach/),
    });
  });

  test("a plain sample proves a low threshold where the high ones have too few labels", async () => {
    const steps = [0.999, 0.99, 0.97, 0.95, 0.9, 0.85, 0.8, 0.75, 0.7, 0.6];
    const world = await record(db, balanced(steps.map((probability) => [probability, 60, 0])));
    await world.label(world.decisions);
    expect(await world.best(0.02)).toMatchObject({ verdict: "found", threshold: 0.6 });
  });

  test("in SQL, a limit of 0 or 1 gives a verdict", async () => {
    const world = await record(db, balanced([[0.9, 200, 20]]));
    await world.label(world.decisions);
    expect([(await world.best(0)).verdict, (await world.best(1)).verdict]).toEqual(["out_of_reach", "limit_too_loose"]);
  });

  test("a limit above the share of fraud is too loose, from a draw and from all labels", async () => {
    const world = await record(db, RARE_FRAUD);
    await labelFor(world, 0.05, 600, 600);
    expect(await world.best(0.05)).toMatchObject({ verdict: "limit_too_loose", threshold: null });
    await world.label(world.decisions);
    expect(await world.recommend({ max_error: 0.05 })).toMatchObject({
      verdict: "limit_too_loose",
      rule: [],
      gate: null,
    });
    expect(await world.recommend({ max_error: { false: 0.05 } })).toMatchObject({ verdict: "limit_too_loose" });
  });
});

describe("estimates", () => {
  const MODEL = balanced([
    [1, 1500, 6],
    [0.9, 300, 14],
    [0.6, 200, 30],
  ]);

  test("reviews and complaints are counted, and estimate nothing", async () => {
    const world = await record(db, MODEL);
    await world.label(world.decisions.filter(({ wrong, probability }) => wrong || probability < 0.9));
    expect(await world.figure("question_quality")).toMatchObject([
      {
        labelled: 220,
        labelled_wrong: 50,
        random_labels: 0,
        accuracy: null,
        accuracy_low: null,
        brier: null,
        ece: null,
      },
    ]);
    expect([await world.figure("reliability"), await world.figure("confusion")]).toEqual([[], []]);
    expect((await world.figure("thresholds")).map((row) => row.labelled)).toEqual(Array(20).fill(0));

    await world.label(await world.draw(300));
    const [{ accuracy, accuracy_low, accuracy_high }] = await world.figure("question_quality");
    expect(Math.abs(accuracy - 0.975)).toBeLessThan(0.025);
    expect([accuracy_low < 0.975, accuracy_high > 0.975]).toEqual([true, true]);
  });

  test("a draw for a limit is weighted back to all decisions", async () => {
    const world = await record(
      db,
      balanced([
        [1, 1000, 0],
        [0.6, 1000, 1000],
      ]),
    );
    await labelFor(world, 0.005, 900, 900);
    const [quality] = await world.figure("question_quality");
    expect(quality.labelled_wrong / quality.labelled).toBeLessThan(0.15);
    expect(Math.abs(quality.accuracy - 0.5)).toBeLessThan(0.1);
    expect([quality.accuracy_low < 0.5, quality.accuracy_high > 0.5]).toEqual([true, true]);
  });

  test("skipped cases widen the interval until it holds the truth, and prove nothing", async () => {
    const world = await record(db, balanced([[0.99, 1000, 200]]));
    await world.label((await world.draw(400)).filter(({ wrong }) => !wrong));
    const [quality] = await world.figure("question_quality");
    expect(quality).toMatchObject({ labelled_wrong: 0, accuracy: null });
    expect(quality.accuracy_low).toBeLessThan(0.8);
    expect(await world.recommend({ max_error: 0.1 })).toMatchObject({
      verdict: "needs_labels",
      summary: expect.stringContaining(`lacks ${quality.gaps} labels`),
    });
  });

  test("drawing more, or one complaint far down the list, takes nothing away", async () => {
    const world = await record(db, MODEL);
    await labelFor(world, 0.05, 150, 150);
    const before = await world.best(0.05);
    expect(before.verdict).toBe("found");
    await world.label((await world.draw(500)).filter(({ wrong }) => wrong).slice(-1));
    expect(await world.best(0.05)).toEqual(before);
  });
});

describe("recommendations", () => {
  test("a limit for each answer gives the rule, each class's fate and a gate that the config takes", async () => {
    const world = await record(db, RARE_FRAUD);
    await world.label(world.decisions);
    const advice = await world.recommend({ max_error: { false: 0.005, true: 0.8 } });
    expect(advice).toMatchObject({
      verdict: "found",
      threshold: { false: 0.99, true: 0.8 },
      automated_share: expect.closeTo(2450 / 3000),
      rule: ["act on false when noul ≤ 0.01", "act on true when noul ≥ 0.8", "send everything else to a person"],
    });
    const fate = (right, to_person, wrong, of) =>
      Object.fromEntries(
        Object.entries({ right, to_person, wrong }).map(([name, count]) => [name, expect.closeTo(count / of, 9)]),
      );
    expect(advice.classes).toMatchObject([
      { class: "false", ...fate(2398, 492, 20, 2910) },
      { class: "true", labelled: 90, precision: 0.6, ...fate(30, 58, 2, 90) },
    ]);
    expect(gates.parse(parse(advice.gate).projects.shop.gates)).toEqual({
      fraud: {
        model: "jev-1.14.0",
        question_id: FRAUD.id,
        threshold: advice.threshold,
        max_error: { false: 0.005, true: 0.8 },
        audit: 0.02,
      },
    });
    expect(await world.recommend({ max_error: { false: 0.005, true: 0.38 } })).toMatchObject({
      verdict: "needs_labels",
      threshold: { false: 0.99 },
    });
    await expect(world.recommend({ max_error: { fraud: 0.1 } })).rejects.toThrow('"fraud" is not an answer');

    const points = await db.transaction((tx) => thresholdCurve(tx, { question: "fraud" }));
    expect(points.find(({ threshold }) => threshold === 0.9)).toMatchObject({
      automated_share: 0.9,
      cells: expect.arrayContaining([{ answer: "false", outcome: "true", share: expect.closeTo(18 / 3000, 9) }]),
      rule: ["act on true when noul ≥ 0.9", "act on false when noul ≤ 0.1", expect.any(String)],
      classes: [{ class: "false" }, { class: "true", ...fate(0, 70, 20, 90) }],
    });
  });

  test("a draw for a rare answer's limit finds that answer, and still estimates the rest", async () => {
    const world = await record(
      db,
      byNoul([
        [0.02, 3800, 190],
        [0.95, 200, 198],
      ]),
    );
    await labelFor(world, { true: 0.1 }, 150);
    const advice = await world.recommend({ max_error: { true: 0.1 } });
    expect(advice).toMatchObject({ verdict: "found", threshold: { true: 0.95 }, automated_share: 0.05 });
    expect(advice.classes.find((one) => one.class === "true").share).toBeLessThan(0.2);
  });

  test.each([
    [{ false: 20, true: 1 }, 1, { false: 0.99, true: 0.8 }],
    [{ false: 10, true: 5 }, 1, { false: 0.9 }],
    [{ false: 1, true: 1 }, 1, { false: 0.7, true: 0.8 }],
    [{ false: 5000 }, 1, null],
  ])("costs of %j against %d for a person", async (cost, review, threshold) => {
    const world = await record(db, RARE_FRAUD);
    expect(await world.recommend({ cost, review })).toMatchObject({ verdict: "needs_sample", threshold: null });
    await world.label(shuffled(world.decisions, seeded(1)).slice(0, 2000), { source: "random" });
    expect((await world.recommend({ cost, review })).threshold).toEqual(threshold);
  });

  test("options keep their text in the rule and in the gate", async () => {
    const options = ["no: way", "1.0", "other"];
    const items = Array.from({ length: 600 }, (_, index) => ({
      options,
      probabilities: options.map((_, option) => (option === index % 3 ? 0.9 : 0.05)),
      truth: options[index % 3],
    }));
    const world = await record(db, items, { question: choice("yes", options), project: "null", model_served: "1.10" });
    await world.label(world.decisions);
    const { rule, gate } = await world.recommend({ max_error: parseMaxError("no: way=5%, 1.0=0.1") });
    expect(rule).toContain('accept the choice "no: way" when its probability ≥ 0.9');
    expect(
      parse(gate, { mapAsMap: true }).get("projects").get("null").get("gates").get("yes").get("threshold"),
    ).toEqual(
      new Map([
        ["1.0", 0.9],
        ["no: way", 0.9],
      ]),
    );
  });
});

test.each([
  ["0.02", 0.02],
  [" 0.7 % ", 0.007],
  ["false=0.005, true = 20%,", { false: 0.005, true: 0.2 }],
  ["a, b=0.1,x=y=0.2", { "a, b": 0.1, "x=y": 0.2 }],
])("the limit %j", (text, limit) => expect(parseMaxError(text)).toEqual(limit));

test.each(["", "2", "0", "0,02", "0x1", "false=", "false=0,5", "a=0.1,a=0.2", "a=0.1,b"])("%j is no limit", (text) =>
  expect(() => parseMaxError(text)).toThrow(),
);

test("costs name review once, and quote an answer of that name", () => {
  expect(parseCost('"review"=4,review=1')).toEqual({ cost: { review: 4 }, review: 1 });
  for (const text of ["false=20", "review=1", "review=1,review=2", "a=-1,review=1"])
    expect(() => parseCost(text)).toThrow();
});
