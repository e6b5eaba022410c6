import { describe, expect, test } from "vitest";
import { storeOutcomes } from "../../src/analysis/outcomes/store-outcomes.js";
import { likeliest } from "../../src/record/answer.js";
import { call, DAY, distribution, FRAUD, noul, seeded, TEAM, URGENCY, write } from "./calls.js";
import { useDatabase } from "./databases.js";
import { mean, psiOf, sum } from "./reference.js";

const db = useDatabase();
const RUNS = 200;
const PER_DAY = 1000;

/** A model, as the weighted list of what it answers. `shift` moves weight to its less sure answers. */
function model(question, sharpness) {
  const random = seeded(sharpness);
  const count = { noul: 2, choice: 3, score: 4 }[question.type];
  const pool = Array.from({ length: 4000 }, () => {
    const probabilities = distribution(random, count, sharpness).slice(0, question.type === "noul" ? 1 : count);
    const [answer, probability] = likeliest(question.type, probabilities);
    return { probabilities, answer, probability };
  });
  const kinds = new Map();
  for (const one of pool) {
    const key = `${one.answer} ${one.probability}`;
    kinds.set(key, { ...one, weight: 1 + (kinds.get(key)?.weight ?? 0) });
  }
  return (shift) =>
    [...kinds.values()].map((kind) => ({ ...kind, weight: kind.weight * (kind.probability < 0.9 ? shift : 1) }));
}

function shiftedTo(psi, answersAt) {
  let [low, high] = [1, 100];
  while (high - low > 1e-6) {
    const middle = (low + high) / 2;
    if (psiOf(answersAt(1), answersAt(middle), 0).psi < psi) low = middle;
    else high = middle;
  }
  return answersAt(high);
}

/** How often each of the answers comes up in `count` draws. */
function sample(answers, count, random) {
  const limits = [];
  for (const { weight } of answers) limits.push((limits.at(-1) ?? 0) + weight);
  const counts = answers.map(() => 0);
  for (let drawn = 0; drawn < count; drawn++) {
    const point = random() * limits.at(-1);
    let [low, high] = [0, limits.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (limits[middle] > point) high = middle;
      else low = middle + 1;
    }
    counts[low]++;
  }
  return counts;
}

/** Each run is a series of its own. Millions of decisions would take minutes to write, so only their summaries are. */
async function driftOfRuns(baseline, recent, seed) {
  const random = seeded(seed);
  const windows = Array.from({ length: RUNS }, (_, run) => [
    `(${run}, 4, '{${sample(baseline, 7 * PER_DAY, random)}}'::integer[])`,
    `(${run}, 0.5, '{${sample(recent, PER_DAY, random)}}')`,
  ]);
  await db.run(`
    delete from series; delete from decision_hours;
    insert into series (series_id, project, question_id, type, model_alias)
    select -run, 'shop', run, '', '' from generate_series(0, ${RUNS - 1}) run;
    with kinds as materialized (
      select place, one_in(probability_bin(probability)) as probabilities, one_in(answer) as answers
      from unnest('{${baseline.map((one) => one.probability)}}'::float8[], '{${baseline.map((one) => one.answer)}}'::integer[])
        with ordinality as kind (probability, answer, place)
    )
    insert into decision_hours
    select hour_of(now() - days * interval '1 day'), -run, sum(count), sum(count), 0, 0, 0, sum(count * probabilities), sum(count * answers)
    from (values ${windows.flat()}) as windows (run, days, counts), unnest(counts) with ordinality as drawn (count, place)
    join kinds using (place) group by run, days`);
  const figures = (await db.statistic("drift")).map((row) => row.psi);
  expect(figures.filter((psi) => psi > 0)).toHaveLength(RUNS);
  return figures;
}

describe.each([FRAUD, TEAM, URGENCY])("drift of a $type at 1,000 decisions a day", (question) => {
  describe.each([
    ["at two decimals", 3],
    ["with most of the mass at 0 or 1", 40],
  ])("%s", (_, sharpness) => {
    const answersAt = model(question, sharpness);
    const [steady, shifted] = [answersAt(1), shiftedTo(0.4, answersAt)];

    test("never crosses 0.2 in 200 steady runs, and always does a day after a shift of 0.4", async () => {
      const certain = sum(steady.filter((one) => one.probability === 1).map((one) => one.weight)) / 4000;
      expect(certain > 0.5).toBe(sharpness === 40);
      expect(Math.max(...(await driftOfRuns(steady, steady, 1)))).toBeLessThan(0.2);
      const afterShift = await driftOfRuns(steady, shifted, 2);
      expect(Math.min(...afterShift)).toBeGreaterThan(0.2);
      expect(mean(afterShift)).toBeCloseTo(0.4, 1);
    });
  });

  test("crosses 0.2 for a shift that is written as calls", async () => {
    const answersAt = model(question, 40);
    const random = seeded(3);
    const calls = (answers, days, daysAgo) =>
      sample(answers, days * PER_DAY, random).flatMap((count, index) =>
        Array.from({ length: count }, () =>
          call([[question, answers[index].probabilities]], { at: Date.now() - (daysAgo + random() * days) * DAY }),
        ),
      );
    await write(db, calls(answersAt(1), 8, 1), calls(shiftedTo(0.4, answersAt), 1, 0));
    const psiAt = async (until) => (await db.statistic("drift", { until }))[0].psi;
    expect(await psiAt(new Date(Date.now() - DAY))).toBeLessThan(0.2);
    expect(await psiAt(undefined)).toBeGreaterThan(0.2);
  });
});

test("the error bounds of all 20 thresholds hold together in at least 95% of seeds", async () => {
  const stated = Array.from({ length: 50 }, (_, step) => (51 + step) / 100);
  // An over-confident model.
  const errorChance = (p) => 0.03 + 0.9 * (1 - p);
  const trueError = (threshold) => mean(stated.filter((p) => p >= threshold).map(errorChance));
  const [calls, outcomes] = [[], []];
  for (let seed = 0; seed < RUNS; seed++) {
    const [random, question] = [
      seeded(seed),
      noul(`seed-${seed.toString(2).replaceAll("0", "o").replaceAll("1", "i")}`),
    ];
    const drawn = Array.from({ length: 100 }, () => stated[Math.floor(random() * stated.length)]);
    const made = call(drawn.map((p) => [question, [p]]));
    calls.push(made);
    outcomes.push(
      ...drawn.map((p, position) => ({ decision_id: made.id(position), label: random() >= errorChance(p) })),
    );
  }
  await write(db, calls);
  for (let first = 0; first < outcomes.length; first += 1000) {
    await storeOutcomes(db, "shop", outcomes.slice(first, first + 1000));
  }

  const rows = await db.rows("select * from thresholds(null)");
  const seedsWhere = (fails) => new Set(rows.filter(fails).map((row) => row.question_id)).size;
  expect(rows).toHaveLength(20 * RUNS);
  expect(seedsWhere((row) => trueError(row.threshold) > row.error_bound)).toBeLessThanOrEqual(0.05 * RUNS);
  // The observed rate alone would not do.
  expect(seedsWhere((row) => trueError(row.threshold) > row.error_rate)).toBeGreaterThan(0.5 * RUNS);
});
