import { beforeAll, describe, expect, test } from "vitest";
import { readDrift } from "../../src/analysis/drift/gauge.js";
import { storeOutcomes } from "../../src/analysis/outcomes/store-outcomes.js";
import { call, choice, DAY, distribution, HOUR, noul, seeded, traffic, write } from "./calls.js";
import { onBothDatabases } from "./databases.js";
import { binOf, clopperPearson, decisionsOf, mean, percentile, psiOf, sum } from "./reference.js";

const close = (figures) =>
  Object.fromEntries(Object.entries(figures).map(([name, value]) => [name, expect.closeTo(value, 9)]));
const LABELS = { fraud: [true, false], team: ["billing", "shipping", "other"], urgency: [0, 1, 2, 3] };

// Both ends cut through an hour.
const end = Date.UTC(2026, 2, 4, 12);
const [since, until] = [new Date(end - 40.3 * HOUR), new Date(end - 3.6 * HOUR)];
const calls = traffic(11, 900, { end, span: 2 * DAY });
const inPeriod = ({ at, project }) => at >= since && at < until && project === "shop";
const period = { since, until, projects: ["shop"] };
const records = calls.map(({ record, at }) => ({ ...record, at })).filter(inPeriod);
const random = seeded(12);
const decisions = decisionsOf(calls).map((decision) => {
  const guess = Math.floor(random() * LABELS[decision.name].length);
  return { ...decision, label: random() < 0.4 ? undefined : random() < 0.7 ? (decision.answer ?? guess) : guess };
});

onBothDatabases(
  (db) => {
    beforeAll(async () => {
      await write(db, calls);
      for (const project of ["shop", "bank"]) {
        const labelled = decisions.filter((decision) => decision.project === project && decision.label !== undefined);
        await storeOutcomes(
          db,
          project,
          labelled.map(({ id, name, label }) => ({ decision_id: id, label: LABELS[name][label], source: "random" })),
        );
      }
    });

    const amounts = (some) => ({
      calls: some.length,
      unpriced_calls: some.filter((record) => record.cost_usd === undefined).length,
      input_tokens: sum(some.map((record) => record.input_tokens)),
      cost_usd: sum(some.map((record) => record.cost_usd ?? 0)),
    });

    test.each([
      ["10 minutes", HOUR / 6],
      ["90 minutes", 2 * HOUR],
      ["1 day", DAY],
    ])("request_totals in steps of %s", async (step, length) => {
      const rows = await db.statistic("request_totals", { ...period, step });
      expect(sum(rows.map((row) => row.calls))).toBe(records.length);
      for (const row of rows) {
        const own = records.filter(
          ({ at, model_served, key_name = null }) =>
            at - (at % length) === Date.parse(row.ts) && model_served === row.model_served && key_name === row.key_name,
        );
        const { cost_usd, ...counts } = amounts(own);
        expect(row).toMatchObject({ ...counts, ...(cost_usd ? close({ cost_usd }) : { cost_usd: null }) });
      }
    });

    test("a period within one hour, and one that ends before it starts", async () => {
      const short = { since, until: new Date(+since + 0.25 * HOUR) };
      const rows = await db.statistic("request_totals", short);
      expect(sum(rows.map((row) => row.calls))).toBe(calls.filter(({ at }) => at >= since && at < short.until).length);
      expect(await db.statistic("request_totals", { since: until, until: since })).toEqual([]);
    });

    test("request_latency is within 2%", async () => {
      const [row] = await db.statistic("request_latency", period);
      const sorted = records.map((record) => record.latency_ms).sort((a, b) => a - b);
      for (const share of [50, 95, 99]) {
        expect(Math.abs(row[`p${share}_ms`] / sorted[Math.ceil((sorted.length * share) / 100) - 1] - 1)).toBeLessThan(
          0.02,
        );
      }
    });

    test("spend by tag has a row for the untagged", async () => {
      const rows = await db.statistic("spend", { ...period, split_by: "tag:customer" });
      expect(rows.map((row) => row.name).sort()).toEqual(["c0", "c1", "c2", "c3", "c4", "c5", "c6", null]);
      for (const row of rows) {
        expect(row).toMatchObject(close(amounts(records.filter(({ tags }) => (tags?.customer ?? null) === row.name))));
      }
      await expect(db.statistic("spend", { split_by: "colour" })).rejects.toThrow("tag:<name>");
    });

    describe.each(Object.keys(LABELS))("%s", (question) => {
      const all = decisions.filter(
        (one) => inPeriod(one) && one.name === question && one.model_served === "jev-1.15.0",
      );
      const delivered = all.filter((one) => one.delivered);
      const answered = delivered.filter((one) => one.shares);
      const labelled = answered.filter((one) => one.label !== undefined);
      const accuracy = (some) => mean(some.map(({ answer, label }) => Number(answer === label)));
      const bins = [...Array(10).keys()]
        .map((bin) => [bin, labelled.filter(({ probability }) => binOf(probability, 10) === bin)])
        .filter(([, some]) => some.length > 0)
        .map(([bin, some]) => ({
          low: bin / 10,
          labelled: some.length,
          mean_probability: mean(some.map((one) => one.probability)),
          accuracy: accuracy(some),
        }));
      // Asked without a model, so that pooling would show.
      const read = async (name) =>
        (await db.statistic(name, { ...period, question })).filter((row) => row.model_served === "jev-1.15.0");

      test("quality", async () => {
        const brier = ({ shares, label }) =>
          question === "fraud"
            ? (shares[0] - Number(label === 0)) ** 2
            : sum(shares.map((share, index) => (share - Number(index === label)) ** 2));
        expect(await read("question_quality")).toMatchObject([
          close({
            decisions: all.length,
            refusals: delivered.length - answered.length,
            unpriced_decisions: all.filter((one) => one.cost_usd === undefined).length,
            cost_usd: sum(all.map((one) => (one.cost_usd ?? 0) / one.question_count)),
            label_coverage: labelled.length / answered.length,
            accuracy: accuracy(labelled),
            brier: mean(labelled.map(brier)),
            log_loss: mean(labelled.map(({ shares, label }) => -Math.log(Math.max(shares[label], 0.001)))),
            ece: sum(bins.map((bin) => bin.labelled * Math.abs(bin.accuracy - bin.mean_probability))) / labelled.length,
          }),
        ]);
        expect(await read("reliability")).toMatchObject(bins.map(close));
      });

      test("the interval of accuracy, confusion, precision and recall", async () => {
        const interval = (hits, total) => [
          1 - clopperPearson(total - hits, total, 0.025),
          clopperPearson(hits, total, 0.025),
        ];
        const count = (meets) => labelled.filter(meets).length;
        const [accuracy_low, accuracy_high] = interval(
          count((one) => one.answer === one.label),
          labelled.length,
        );
        expect(await read("question_quality")).toMatchObject([close({ accuracy_low, accuracy_high })]);

        const cells = await read("confusion");
        expect(sum(cells.map((cell) => cell.labelled))).toBe(labelled.length);
        for (const { answer_index, outcome_index, outcome, share } of cells) {
          expect(outcome).toBe(String(LABELS[question][outcome_index]));
          expect(share).toBeCloseTo(
            count((one) => one.answer === answer_index && one.label === outcome_index) / labelled.length,
            9,
          );
        }
        const classes = LABELS[question].map((_, index) => {
          const agreed = count((one) => one.answer === index && one.label === index);
          const [given, truly] = [count((one) => one.answer === index), count((one) => one.label === index)];
          const [[precision_low], [, recall_high]] = [interval(agreed, given), interval(agreed, truly)];
          return close({ precision: agreed / given, recall: agreed / truly, precision_low, recall_high });
        });
        expect(await read("class_quality")).toMatchObject(classes);
      });

      test("latency, answer mix and histogram", async () => {
        const at = (share) =>
          percentile(
            all.map((one) => one.latency_ms),
            share,
          );
        expect(await read("question_latency")).toMatchObject([
          close({ p50_ms: at(0.5), p95_ms: at(0.95), p99_ms: at(0.99) }),
        ]);
        expect((await read("answer_mix")).map(({ answer, share }) => [answer, share])).toEqual(
          LABELS[question].map((label, index) => [
            String(label),
            mean(answered.map((one) => Number(one.answer === index))),
          ]),
        );
        expect((await read("probability_histogram")).map((row) => row.decisions)).toEqual(
          [...Array(20).keys()].map(
            (bin) => answered.filter(({ probability }) => binOf(probability, 20) === bin).length,
          ),
        );
      });

      test("thresholds", async () => {
        const rows = await read("thresholds");
        expect(rows).toHaveLength(20);
        for (const row of rows) {
          const above = (some) => some.filter(({ probability }) => probability >= row.threshold);
          const errors = above(labelled).filter(({ answer, label }) => answer !== label).length;
          const automated_share = above(answered).length / delivered.length;
          const error_bound = clopperPearson(errors, above(labelled).length);
          expect(row).toMatchObject(close({ automated_share, labelled: above(labelled).length, errors, error_bound }));
        }
      });
    });

    test("error_bound from one label to a million", async () => {
      const cases = [
        [0, 1],
        [1, 2],
        [0, 297],
        [5, 49],
        [49, 50],
        [50, 100],
        [3, 1e6],
        [20_000, 100_000],
        [9999, 10_000],
      ];
      for (const [errors, labels] of cases) {
        const [bound] = await db.column(`select error_bound(${errors}, ${labels})`);
        expect(bound / clopperPearson(errors, labels)).toBeCloseTo(1, 7);
      }
    });

    test("drift spans an upgrade, keeps to its windows and needs 500 decisions in each", async () => {
      const now = Date.now();
      const topic = choice("topic", [...Array(14).keys()]);
      const draw = seeded(13);
      const some = (count, from, to, sharpness, fields) =>
        Array.from({ length: count }, () =>
          call([[topic, distribution(draw, 14, sharpness)]], {
            at: now - (from + draw() * (to - from)) * DAY,
            project: "news",
            ...fields,
          }),
        );
      const [baseline, recent] = [some(600, 1.002, 7.998, 8), some(500, 0, 0.998, 14, { model_served: "next" })];
      await write(db, baseline, recent.slice(1), some(50, 8.001, 8.01, 1), some(50, 0, 1, 1, { delivered: false }));
      const read = () => db.statistic("drift", { projects: ["news"] });
      expect(await read()).toMatchObject([{ baseline_decisions: 600, recent_decisions: 499, psi: null }]);
      expect(await readDrift(db)).toEqual([]);

      await write(db, recent[0]);
      const expected = close(psiOf(decisionsOf(baseline), decisionsOf(recent)));
      expect(await read()).toMatchObject([expected]);
      expect(await readDrift(db)).toEqual([
        {
          project: "news",
          question: "topic",
          model_requested: "jev-latest",
          psi: expected.psi,
          shifted: expect.any(Boolean),
        },
      ]);
    });

    test("an hour too busy to split is taken whole", async () => {
      const hour = Date.UTC(2025, 0, 1);
      const asked = (minute) => call([[noul("busy"), [1]]], { at: hour + minute * 60_000, question_count: 60_000 });
      await write(db, asked(10), asked(50));
      const args = {
        question: "busy",
        since: new Date(hour + 1_200_000),
        until: new Date(hour + 1_800_000),
        step: "1 minute",
      };
      expect(await db.statistic("question_totals", args)).toMatchObject([
        { ts: "2025-01-01T00:00:00+00:00", decisions: 2 },
      ]);
    });

    test.each([
      [{}, () => true],
      [{ question: "team", model: "jev-1.14.0" }, (one) => one.name === "team" && one.model_served === "jev-1.14.0"],
      [{ max_probability: 0.33 }, (one) => one.shares && one.probability <= 0.33],
      [
        { min_probability: 0.99, with_tags: { customer: "c3" } },
        (one) => one.probability >= 0.99 && one.tags?.customer === "c3",
      ],
      [{ reference: "item-11-8" }, (one) => one.external_ref === "item-11-8"],
      [{ with_tags: { customer: "nobody" } }, () => false],
    ])("latest_decisions pages through %j", async (filter, meets) => {
      const expected = decisions.filter((one) => one.project === "bank" && meets(one)).map((one) => one.id);
      const found = [];
      for (let page = 0; page < 3; page++) {
        const rows = await db.statistic("latest_decisions", {
          ...filter,
          projects: ["bank"],
          max_rows: 7,
          before_id: found.at(-1),
        });
        found.push(...rows.map((row) => row.decision_id));
      }
      expect(found).toEqual(expected.sort().reverse().slice(0, 21));
    });
  },
  { keep: true },
);
