import { hash } from "node:crypto";
import { storeOutcomes } from "../../src/analysis/outcomes/store-outcomes.js";
import type { Database } from "../../src/store/connection/database.js";
import { call, choice, DAY, failure, noul, score, seeded, write } from "../../test/sql/calls.js";

const QUESTIONS = 100;
const PER_CALL = 3;
const BATCH_CALLS = 1500;
const LABELLED_SHARE = 0.01;
const FAILED_SHARE = 0.01;
const SHADOWED_SHARE = 0.1;
const UPGRADED_SHARE = 1 / 3;

const questions = Array.from({ length: QUESTIONS }, (_, index) => {
  const name = `question-${index}`;
  const options = ["billing", "shipping", "returns", "account", "other"];
  if (index % 3 === 0) return { ...noul(name), labels: [true, false] };
  if (index % 3 === 1) return { ...choice(name, options), labels: options };
  return { ...score(name, 4), labels: [0, 1, 2, 3] };
});

export interface History {
  decisions: number;
  days: number;
  end: number;
}

export function batchesIn({ decisions }: History): number {
  return Math.ceil(decisions / PER_CALL / BATCH_CALLS);
}

/** Stores one batch as the proxy would, with failures, shadows of the busiest question, and one label in a hundred. */
export async function storeBatch(database: Database, batch: number, history: History): Promise<void> {
  const random = seeded(batch + 1);
  const total = batchesIn(history) * BATCH_CALLS;
  const outcomes: object[] = [];
  const calls = Array.from({ length: BATCH_CALLS }, (_, offset) => {
    const place = batch * BATCH_CALLS + offset;
    const age = 1 - place / total;
    const made = syntheticCall(random, place, history.end - age * history.days * DAY, age < UPGRADED_SHARE);
    const { request_id, tags, external_ref, decisions } = made.record;
    const beside = { at: made.at, tags, external_ref };
    const records = random() < FAILED_SHARE ? [made, failure(beside)] : [made];
    for (const [position, [, , name, , probabilities]] of decisions.entries()) {
      if (name === "question-2" && random() < SHADOWED_SHARE) {
        const fields = { ...beside, shadow_of: request_id, asked: [position], model_served: "laya", cost_usd: 1e-6 };
        const shadow = call(
          [[made.questions[position], random() < 0.9 ? probabilities : probabilities.toReversed()]],
          fields,
        );
        shadow.record.decisions[0][0] = position;
        records.push(shadow);
      }
      if (random() >= LABELLED_SHARE) continue;
      const target =
        random() < 0.5 ? { decision_id: made.id(position), source: "random" } : { external_ref, question: name };
      outcomes.push({ ...target, label: made.questions[position].labels[draw(random, probabilities)] });
    }
    return records;
  });
  await write(database, ...calls);
  await storeOutcomes(database, "shop", outcomes);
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
    state_hash: hex(random, 64),
    upstream_request_id: `req_${hex(random, 28)}`,
  });
}

function hex(random: () => number, digits: number): string {
  return hash("sha256", String(random())).slice(0, digits);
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
