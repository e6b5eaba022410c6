import { hash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { readComparisons } from "../../src/analysis/comparison/comparisons.js";
import { storeOutcomes } from "../../src/analysis/outcomes/store-outcomes.js";
import { drawSample } from "../../src/analysis/samples/sample.js";
import { resolveConfig } from "../../src/config/resolve.js";
import { call, FRAUD, HOUR, noul, TEAM, write } from "../sql/calls.js";
import { onBothDatabases, useDatabase } from "../sql/databases.js";
import { runCli } from "../support/decilog.js";

const NOW = Date.now();

/** The shadow of a call's first question. `undefined` is a call that failed, and `null` a refusal. */
function shadowOf(app, probabilities, fields = {}) {
  const { project, request_id: shadow_of } = app.record;
  const common = { at: app.at, project, shadow_of, asked: [0], model_requested: "laya" };
  return probabilities === undefined
    ? call([], { ...common, kind: undefined, model_served: "laya", failure_reason: "status", failure_code: 500 })
    : call([[app.questions[0], probabilities]], {
        ...common,
        model_served: "laya:en",
        cost_usd: 0.001,
        latency_ms: 20,
        ...fields,
      });
}

/** Pairs whose truth is true. Each group is how many, the model's p, and the candidate's. */
function shadowed(groups, { fields = {}, candidate = {} } = {}) {
  let index = 0;
  const pairs = groups.flatMap(([count, p, q]) =>
    Array.from({ length: count }, () => {
      const own = { at: NOW - HOUR + index, cost_usd: 0.01, latency_ms: 100, external_ref: `t-${index++}`, ...fields };
      const app = call(
        [
          [FRAUD, p && [p]],
          [TEAM, [1, 0, 0]],
        ],
        own,
      );
      return { app, shadow: shadowOf(app, q && [q], candidate) };
    }),
  );
  return { apps: pairs.map(({ app }) => app), calls: pairs.flatMap(Object.values) };
}

const compare = (database, more = {}) => readComparisons(database, { question: "fraud", ...more });
const label = (database, ids, source?) =>
  storeOutcomes(
    database,
    "shop",
    ids.map((decision_id) => ({ decision_id, label: true, source })),
  );

onBothDatabases((database) => {
  test("gives the figures of the pairs, and of nothing else", async () => {
    const { apps, calls } = shadowed([
      [80, 0.9, 0.8],
      [12, 0.1, 0.8],
      [8, 0.9, 0.2],
      [3, 0.9, null],
      [2, null, 0.8],
      [5, 0.9, undefined],
    ]);
    const unpaired = Array.from({ length: 90 }, () =>
      call([[FRAUD, [0.1]]], { at: NOW - HOUR, cost_usd: 9, latency_ms: 9000 }),
    );
    await write(database, calls, unpaired, shadowed([[7, 0.9, 0.1]], { fields: { project: "bank" } }).calls);
    await write(database, calls);
    await label(database, [apps[99].id()]);

    const found = await compare(database, { projects: ["shop"] });
    expect(found).toMatchObject([
      { model: "jev-1.14.0", candidate: "laya:en", pairs: 100, agreement: 0.8, verdict: "needs_labels" },
    ]);
    const [{ sides, answers, disagreements, monthly_difference_usd, summary, labels }] = found;
    expect(answers).toEqual([
      { model_answer: "true", candidate_answer: "true", pairs: 80 },
      { model_answer: "false", candidate_answer: "true", pairs: 12 },
      { model_answer: "true", candidate_answer: "false", pairs: 8 },
    ]);
    const side = (cost, ms, refusals, failures) => ({
      cost_per_thousand_usd: expect.closeTo(cost, 9),
      unpriced_share: 0,
      latency_p50_ms: ms,
      latency_p95_ms: ms,
      refusals,
      failures,
    });
    expect(sides).toEqual({ model: side(5, 100, 2, null), candidate: side(1, 20, 3, 5) });
    expect(monthly_difference_usd).toBeCloseTo((-4 / 1000) * 200 * 30, 6);
    expect(disagreements).toHaveLength(20);
    expect(disagreements[0]).toMatchObject({ decision_id: apps[99].id(), external_ref: "t-99", label: "true" });
    expect(labels).toBe(0);
    expect(summary).toMatch(
      /^Collect more pairs and label about [\d,]+ more .* 80% of 100 decisions, and would save \$24.00 a month/,
    );
    expect(summary).toContain("refused or failed on 7.4%");
    expect((await compare(database)).map(({ project }) => project)).toEqual(["shop", "bank"]);
  });
});

describe("labels", () => {
  const database = useDatabase();
  const config = resolveConfig({});
  const BETTER = [
    [900, 0.9, 0.9],
    [80, 0.1, 0.9],
    [20, 0.9, 0.1],
  ];
  const verdict = async (more?) => (await compare(database, more))[0].verdict;

  test("that people chose prove nothing, however many favour the candidate", async () => {
    const { apps, calls } = shadowed(BETTER);
    await write(database, calls);
    await label(
      database,
      apps.slice(900, 980).map(({ id }) => id()),
    );
    expect(await compare(database)).toMatchObject([{ verdict: "needs_labels", labels: 0, random_labels: 0 }]);
    await label(
      database,
      apps.slice(980).map(({ id }) => id()),
    );
    expect(await compare(database)).toMatchObject([{ verdict: "better", labels: 100, random_labels: 0 }]);
  });

  test("drawn against the candidate are disagreements, give a verdict, and give no accuracy", async () => {
    const { apps, calls } = shadowed([
      [900, 0.9, 0.9],
      [100, 0.9, 0.1],
    ]);
    await write(database, calls);
    const { decisions } = await drawSample(database, config, { question: "fraud", size: 60, against: "laya:en" });
    const drawn = decisions.map(({ decision_id }) => decision_id);
    expect(apps.slice(900).map(({ id }) => id())).toEqual(expect.arrayContaining(drawn));
    await label(database, drawn.slice(0, 30));
    const [found] = await compare(database);
    expect(found).toMatchObject({ verdict: "worse", labels: 30, model_right: 30, gaps: 0, random_labels: 0 });
    expect(found.summary).toMatch(/^Keep jev-1.14.0: laya:en is more than 1 point less accurate/);
    expect(found.sides.model).not.toHaveProperty("accuracy");
    expect(found.difference_low).toBeLessThan(-0.1);
    expect(await verdict({ margin: 0.2 })).toBe("no_worse");
  });

  test("of a random sample give each model's accuracy and what it could automate", async () => {
    const { apps, calls } = shadowed(BETTER);
    await write(database, calls);
    await label(
      database,
      apps.filter((_, index) => index % 2).map(({ id }) => id()),
      "random",
    );
    const [{ sides, verdict, random_labels }] = await compare(database);
    expect([verdict, random_labels, sides.model.accuracy, sides.candidate.accuracy]).toEqual([
      "better",
      500,
      0.92,
      0.98,
    ]);
    expect(sides.model.accuracy_low).toBeCloseTo(0.8926, 3);
    expect([sides.model.automated_share, sides.candidate.automated_share]).toEqual([null, 1]);
  });

  test("never make a model better or worse than itself", async () => {
    const { apps, calls } = shadowed(BETTER, { candidate: { model_served: "jev-1.14.0" } });
    await write(database, calls);
    await label(
      database,
      apps.map(({ id }) => id()),
    );
    expect(await compare(database)).toMatchObject([
      { verdict: "no_worse", summary: expect.stringContaining("itself on 90%") },
    ]);
  });
});

describe("decisions on an equal state", () => {
  const database = useDatabase();
  const decided = (model_served, state, p, at, question = FRAUD) =>
    call([[question, [p]]], { model_served, at: NOW - HOUR + at, state_hash: state && hash("sha256", state) });

  test("pair once for each state and wording, and a label on either labels both", async () => {
    const later = [decided("new", "a", 0.9, 10), decided("new", "b", 0.9, 11)];
    await write(database, [
      ...["a", "a", "b", "c", "d", undefined].map((state, at) => decided("old", state, state === "b" ? 0.1 : 0.9, at)),
      ...later,
      decided("new", "c", 0.1, 12, noul("fraud", "Is it a scam?")),
      decided("new", undefined, 0.1, 13),
    ]);
    await label(
      database,
      later.map(({ id }) => id()),
    );
    const [found, ...others] = await compare(database);
    expect(others).toEqual([]);
    expect(found).toMatchObject({
      model: "old",
      candidate: "new",
      pairs: 2,
      agreement: 0.5,
      candidate_right: 1,
      random_labels: 2,
    });
    expect(found.summary).toContain("unknown for want of a price");
  });

  test("pair when old states are replayed, however much came between, unless only the latest are wanted", async () => {
    const states = (model, from, count, at) =>
      Array.from({ length: count }, (_, index) => decided(model, `state ${from + index}`, 0.9, at + index));
    await write(database, states("old", 0, 25_010, 0), states("new", 0, 30, 30_000), states("new", 25_000, 10, 40_000));
    expect(await compare(database)).toMatchObject([{ pairs: 40 }]);
    expect(await compare(database, { against: "new", latest_only: true })).toMatchObject([{ pairs: 10 }]);
    expect(await compare(database, { against: "old" })).toEqual([]);
  });
});

describe("decilog compare", () => {
  const database = useDatabase();
  const run = (...args) => runCli(["compare", ...args, ...database.cliFlags()]);

  test("leads with the sentence, keeps a caller's text inert, and gives JSON", async () => {
    await write(database, shadowed([[700, 0.9, 0.9]], { candidate: { model_served: "laya\u001b[2J" } }).calls);
    const [text, json, none, bad, mistyped] = await Promise.all([
      run("fraud"),
      run("fraud", "--json"),
      run("team", "--json"),
      run("fraud", "--margin", "5"),
      run("frod"),
    ]);
    expect(text.stdout).toMatch(
      /^Safe to switch: laya\\u001b\[2J is at most 1 point less accurate than jev-1.14.0, and would save/,
    );
    expect(text.stdout).toMatch(/cost of 1,000 decisions +\$5.000000 +\$1.000000/);
    expect(JSON.parse(json.stdout)).toMatchObject([{ pairs: 700, agreement: 1, verdict: "no_worse" }]);
    expect([JSON.parse(none.stdout), none.stderr]).toEqual([[], expect.stringContaining("No two models")]);
    expect([mistyped.code, mistyped.stderr]).toEqual([1, expect.stringContaining("asked lately: ")]);
    expect([bad.code, bad.stderr]).toEqual([1, expect.stringContaining("0.02 or 2%")]);
  });

  test("says so when the candidate only fails", async () => {
    await write(database, shadowed([[3, 0.9, undefined]]).calls);
    expect((await run("fraud")).stdout).toMatch(/^Nothing to compare yet: laya .*failures +3/s);
  });
});
