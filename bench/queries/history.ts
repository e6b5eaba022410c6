import { randomBytes } from "node:crypto";
import { storeOutcomes } from "../../src/analysis/outcomes/store-outcomes.js";
import type { Database } from "../../src/store/connection/database.js";
import { call, choice, DAY, noul, score, seeded, write } from "../../test/sql/calls.js";

export const DAYS = 30;
const QUESTIONS = 100;
const PER_CALL = 3;
const BATCH_CALLS = 1500;
const LABELLED_SHARE = 0.01;
const UPGRADE_DAY = 20;

const questions = Array.from({ length: QUESTIONS }, (_, index) => {
  const name = `question-${index}`;
  const options = ["billing", "shipping", "returns", "account", "other"];
  if (index % 3 === 0) return { ...noul(name), labels: [true, false] };
  if (index % 3 === 1) return { ...choice(name, options), labels: options };
  return { ...score(name, 4), labels: [0, 1, 2, 3] };
});

/** Stores one of the days before `end` as the proxy would, with a label for one decision in a hundred. */
export async function storeDay(database: Database, day: number, decisions: number, end: number): Promise<void> {
  const random = seeded(day + 1);
  const perDay = Math.ceil(decisions / DAYS / PER_CALL);
  for (let first = 0; first < perDay; first += BATCH_CALLS) {
    const outcomes: object[] = [];
    const calls = Array.from({ length: Math.min(BATCH_CALLS, perDay - first) }, (_, offset) => {
      const place = day * perDay + first + offset;
      const made = syntheticCall(random, place, end - DAYS * DAY + (place / perDay) * DAY, day >= UPGRADE_DAY);
      for (const [position, [, , name, , probabilities]] of made.record.decisions.entries()) {
        if (random() >= LABELLED_SHARE) continue;
        const target =
          random() < 0.5 ? { decision_id: made.id(position) } : { external_ref: `item-${place}`, question: name };
        outcomes.push({ ...target, label: made.questions[position].labels[draw(random, probabilities)] });
      }
      return made;
    });
    await write(database, calls);
    await storeOutcomes(database, "shop", outcomes);
  }
}

function syntheticCall(random: () => number, place: number, at: number, upgraded: boolean): ReturnType<typeof call> {
  // Skewed, as real traffic is: a tenth of the calls start at question-0.
  const first = Math.floor(random() ** 2 * QUESTIONS);
  const answers = Array.from({ length: PER_CALL }, (_, position) => {
    const question = questions[(first + position) % QUESTIONS];
    const weights = question.labels.map(() => random() ** 4 + 1e-9);
    const total = weights.reduce((sum, weight) => sum + weight);
    const shares = weights.map((weight) => Math.round((weight / total) * 1e4) / 1e4);
    return [question, question.type === "noul" ? shares.slice(0, 1) : shares];
  });
  const tokens = 200 + Math.floor(random() * 400);
  return call(answers, {
    at,
    model_served: upgraded ? "jev-1.15.0" : "jev-1.14.0",
    key_name: `app-${place % 3}`,
    input_tokens: tokens,
    output_tokens: 0,
    cost_usd: tokens * 0.042e-6,
    cost_source: "upstream",
    latency_ms: Math.round(40_000 / (random() + 0.02)) / 1000,
    tags: { env: place % 10 === 0 ? "staging" : "prod", customer: `c${Math.floor(random() * 1000)}` },
    external_ref: `item-${place}`,
    state_hash: randomBytes(32).toString("hex"),
    upstream_request_id: `req_${randomBytes(14).toString("hex")}`,
  });
}

/** An index, as likely as its probability. What is left over (a noul's "false") goes to index 1. */
function draw(random: () => number, probabilities: number[]): number {
  let left = random();
  for (const [index, probability] of probabilities.entries()) {
    left -= probability;
    if (left < 0) return index;
  }
  return 1;
}
