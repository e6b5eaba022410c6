import { sql } from "drizzle-orm";
import { likeliest } from "../../src/record/answer.js";
import { DAY, HOUR, seeded } from "../sql/calls.js";

const START = Date.UTC(2026, 0, 5);

// A model is a type, and a list of [weight, probabilities]; null for a refusal.

export const fraud = (flagged, usual = 0.01, refused = 0) => ({
  type: "noul",
  answers: [
    [flagged * 0.6, [0.95]],
    [flagged * 0.4, [0.7]],
    [0.02, [0.3]],
    [refused, null],
    [0.98 - flagged - refused, [usual]],
  ],
});

/** Each answer has its weight, and is given surely or, for a share, less so. */
const spread = (type, weights, { sure = 0.99, unsure = 0.1 } = {}) => {
  const giving = (answer, p) => weights.map((_, index) => (index === answer ? p : (1 - p) / (weights.length - 1)));
  const answers = weights.flatMap((weight, answer) => [
    [weight * (1 - unsure), giving(answer, sure)],
    [weight * unsure, giving(answer, 0.65)],
  ]);
  return { type, answers };
};

/** [what, the model before, the model after] */
export const SHIFTS = [
  ["fraud flags from 3% to 12%", fraud(0.03), fraud(0.12)],
  ["fraud flags from 3% to none", fraud(0.03), fraud(0)],
  ["the usual p from 0.01 to 0.08", fraud(0.03), fraud(0.03, 0.08)],
  ["refusals from none to 5%", fraud(0.03), fraud(0.03, 0.01, 0.05)],
  ["an option from 3% to 12%", spread("choice", [50, 30, 17, 3]), spread("choice", [45, 28, 15, 12])],
  ["an option from 3% to none", spread("choice", [50, 30, 17, 3]), spread("choice", [51, 31, 18, 0])],
  [
    "a choice's usual probability from 0.99 to 0.92",
    spread("choice", [5, 3, 2]),
    spread("choice", [5, 3, 2], { sure: 0.92 }),
  ],
  ["the top two levels from 3% to 12%", spread("score", [60, 25, 12, 1.5, 1.5]), spread("score", [55, 23, 10, 6, 6])],
  [
    "unsure scores from 3% to 15%",
    spread("score", [5, 3, 2], { unsure: 0.03 }),
    spread("score", [5, 3, 2], { unsure: 0.15 }),
  ],
] as const;

/** For each of many questions of every type and volume: what it answers on weekdays, and at weekends. They start on every day of the week. */
function steadyQuestions(seed) {
  const random = seeded(seed);
  return Array.from({ length: 100 }, (_, index) => {
    const weights = Array.from({ length: 3 + (index % 18) }, () => random() ** 3 + 0.005);
    const flagged = [0.005, 0.015, 0.03, 0.1, 0.4][index % 5];
    const modelAt = (tilt) =>
      index % 3 === 0
        ? fraud(flagged * tilt)
        : spread(index % 3 === 1 ? "choice" : "score", weights.with(0, weights[0] * tilt), { unsure: 0.1 * tilt });
    const [weekday, weekend] = [modelAt(1), modelAt(index % 2 ? 1.6 : 1)];
    const perDay = [600, 1000, 3000, 20_000][index % 4];
    return (day) => ({ model: (day + index) % 7 < 5 ? weekday : weekend, perDay });
  });
}

function poisson(mean, random) {
  if (mean > 50)
    return Math.round(mean + Math.sqrt(-2 * mean * Math.log(1 - random())) * Math.cos(2 * Math.PI * random()));
  let count = 0;
  for (let product = random(); product > Math.exp(-mean); product *= random()) count++;
  return count;
}

/**
 * Gives each question, a function from the day to `{ model, perDay }`, some days of traffic. Millions of decisions
 * would take minutes to write, so only their summaries are.
 */
export async function simulate(database, questions, { days, stepHours = 24, seed }) {
  const random = seeded(seed);
  const counts = questions.flatMap((on, series) =>
    Array.from({ length: (days * 24) / stepHours }, (_, step) => {
      const { model, perDay } = on(Math.floor((step * stepHours) / 24));
      const total = model.answers.reduce((sum, [weight]) => sum + weight, 0);
      return model.answers.flatMap(([weight, probabilities]) => {
        const count = poisson((perDay * stepHours * weight) / (24 * total), random);
        const [answer, probability] = probabilities ? likeliest(model.type, probabilities) : [];
        return count === 0 ? [] : [[series, step * stepHours + 1, count, answer, probability]];
      });
    }).flat(),
  );
  const types = JSON.stringify(questions.map((on) => on(0).model.type));
  await database.transaction(
    async (tx) => {
      await tx.execute("truncate series, decision_hours");
      await tx.execute(sql`
        insert into series (series_id, project, question_id, type, model_alias, is_sorted)
        select place - 1, 'shop', place - 1, type, '', true
        from json_array_elements_text(${types}::json) with ordinality t (type, place)`);
      await tx.execute(sql`
        insert into decision_hours (series_id, ts, decisions, delivered, refusals, unpriced, cost_usd, probabilities, answers)
        select c[1], to_timestamp(${START / 1000}) + c[2] * interval '1 hour', sum(c[3]), sum(c[3]),
          coalesce(sum(c[3]) filter (where c[4] is null), 0), 0, 0,
          coalesce(sum(c[3]::bigint * one_in(probability_bin(c[5]))), 0), coalesce(sum(c[3]::bigint * one_in(c[4]::integer)), 0)
        from json_array_elements_text(${JSON.stringify(counts)}::json) entry, lateral (select translate(entry, '[]', '{}')::float8[] offset 0) e (c)
        group by 1, 2`);
    },
    { timeoutMs: 0 },
  );
}

export function driftAt(database, days, hours = 0) {
  const until = new Date(START + days * DAY + hours * HOUR).toISOString();
  return database.transaction((tx) => tx.execute(sql`select question_id, shifted, what from drift(until => ${until})`));
}

/** The share of runs in which a change of model is caught on its first day, with 600 decisions a day. */
export async function caughtShare(database, before, after, { runs, baselineDays }) {
  const on = (day) => ({ model: day < baselineDays ? before : after, perDay: 600 });
  await simulate(database, Array(runs).fill(on), { days: baselineDays + 1, seed: 1 });
  return (await driftAt(database, baselineDays + 1)).filter(({ shifted }) => shifted).length / runs;
}

/** The questions and days on which a look finds a shift in steady traffic, from each question's second day on. */
export async function falseAlarms(database, { days, stepHours, seed }) {
  await simulate(database, steadyQuestions(seed), { days, stepHours, seed });
  const alarms = new Map();
  for (let hours = 24 + stepHours; hours <= 24 * days; hours += stepHours) {
    for (const { question_id, shifted, what } of await driftAt(database, 0, hours)) {
      if (shifted) alarms.set(`${question_id} on day ${Math.floor(hours / 24)}`, what);
    }
  }
  return alarms;
}
