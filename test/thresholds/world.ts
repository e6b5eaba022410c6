// Decisions whose truth is known, and what people do with them, through the product's own functions.
import { storeOutcomes } from "../../src/analysis/outcomes/store-outcomes.js";
import { drawSample } from "../../src/analysis/samples/sample.js";
import { statistic } from "../../src/analysis/statistics.js";
import { recommend } from "../../src/analysis/thresholds/recommend.js";
import { call, FRAUD, HOUR, seeded, write } from "../sql/calls.js";

export const CONFIG = {
  projects: new Map([["shop", { name: "shop", link: "https://desk.example/t/{external_ref}" }]]),
};

/** Decisions of a noul from `[probability, decisions, wrong]` rows, half answered true and half false. */
export function balanced(curve) {
  return curve.flatMap(([probability, count, wrong]) =>
    Array.from({ length: count }, (_, index) => {
      const answer = index % 2 === 0;
      return { noul: answer ? probability : Number((1 - probability).toFixed(6)), truth: answer !== index < wrong };
    }),
  );
}

/** Decisions of a noul from `[noul, decisions, of which true]` rows. */
export function byNoul(curve) {
  return curve.flatMap(([noul, count, trues]) =>
    Array.from({ length: count }, (_, index) => ({ noul, truth: index < trues })),
  );
}

export function shuffled(items, random) {
  return items
    .map((item) => [random(), item])
    .sort(([one], [other]) => one - other)
    .map(([, item]) => item);
}

/** Stores a call for each item. A draw goes by ids, so they are seeded too. */
export async function record(
  db,
  items,
  { question = FRAUD, seed = 1, at = Date.UTC(2026, 2, 4), fields = () => ({}), ...rest } = {},
) {
  const random = seeded(seed);
  const hex = (value, digits) => Math.floor(value).toString(16).padStart(digits, "0");
  const made = shuffled(items, random).map((item, index) => {
    const ms = hex(at + Math.floor((index * 3 * HOUR) / items.length / 4), 12);
    const request_id = `${ms.slice(0, 8)}-${ms.slice(8)}-7000-8000-${hex(random() * 2 ** 32, 8)}0000`;
    const probabilities = item.probabilities ?? [item.noul];
    const one = call([[question, probabilities]], {
      request_id,
      external_ref: `t-${seed}-${index}`,
      ...rest,
      ...fields(item),
    });
    const [answer_index, probability] = one.record.decisions[0].slice(5);
    const answer = item.probabilities ? item.options[answer_index] : answer_index === 0;
    return {
      call: one,
      item: { ...item, id: one.id(), ref: one.record.external_ref, answer, probability, wrong: answer !== item.truth },
    };
  });
  for (let first = 0; first < made.length; first += 5000) {
    await write(
      db,
      made.slice(first, first + 5000).map((one) => one.call),
    );
  }
  await seedDraws(db, seed);
  const decisions = made.map((one) => one.item);
  const byId = new Map(decisions.map((decision) => [decision.id, decision]));
  const scope = { question: question.name };
  const read = (work) => db.transaction(work, { readOnly: true });
  return {
    decisions,
    byId,
    async label(some, extra = {}) {
      const outcomes = some.map(({ id, truth }) => ({ decision_id: id, label: truth, ...extra }));
      for (let first = 0; first < outcomes.length; first += 1000) {
        const { rejected } = await storeOutcomes(db, rest.project ?? "shop", outcomes.slice(first, first + 1000));
        if (rejected.length > 0) throw new Error(rejected[0].message);
      }
    },
    async draw(size, options = {}) {
      const sample = await drawSample(db, CONFIG, { ...scope, size, ...options });
      return sample.decisions.map(({ decision_id }) => byId.get(decision_id) ?? { id: decision_id });
    },
    figure: (name, args = {}) => read((tx) => statistic(tx, name, { ...scope, ...args })),
    best: async (max_error, args = {}) =>
      (await read((tx) => statistic(tx, "best_threshold", { ...scope, max_error, ...args })))[0],
    recommend: async (goal) => (await read((tx) => recommend(tx, scope, goal)))[0],
    /** What a threshold really does. */
    truthAt(threshold) {
      const automated = decisions.filter(({ probability }) => probability >= threshold);
      return {
        share: automated.length / decisions.length,
        error: automated.filter(({ wrong }) => wrong).length / automated.length,
      };
    },
    async startAfresh(run) {
      await db.transaction((tx) => tx.execute("truncate draws, labels, outcomes"));
      await seedDraws(db, run);
    },
  };
}

/** A draw takes its seed from the sequence of places, which would otherwise depend on the tests before. */
function seedDraws(db, seed) {
  const place = `greatest(${seed} * 1000000, (select max(place) from draws))`;
  return db.transaction((tx) => tx.execute(`select setval(pg_get_serial_sequence('draws', 'place'), ${place})`));
}

/** Draws for a limit and labels, a batch at a time, until `total` are labelled or no more would help. */
export async function labelFor(world, max_error, total, batch = 50) {
  for (let labelled = 0; labelled < total; ) {
    const drawn = await world.draw(Math.min(batch, total - labelled), { max_error });
    if (drawn.length === 0) return;
    await world.label(drawn);
    labelled += drawn.length;
  }
}
