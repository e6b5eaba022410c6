import { likeliest } from "../../src/record/answer.js";
import { identify } from "../../src/record/definition.js";
import { decisionId, mintRequestId } from "../../src/record/ids.js";
import { recordJson } from "../../src/record/record-json.js";
import { writeBatch } from "../../src/store/ingest/write-batch.js";

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;

/** Mulberry32. */
export function seeded(seed) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

function question(name, definition) {
  const { questionId, json } = identify({ schema: "question/1", ...definition });
  return { name, id: questionId, type: definition.type, line: `{"question_id":"${questionId}","definition":${json}}` };
}

export const noul = (name, instructions = `Is it ${name}?`) =>
  question(name, { type: "noul", instructions, noul: { true: null, false: null } });

export const choice = (name, values, instructions = `Which ${name}?`) =>
  question(name, { type: "choice", instructions, options: values.map((value) => ({ value, description: null })) });

export const score = (name, count, instructions = `How much ${name}?`) =>
  question(name, {
    type: "score",
    instructions,
    levels: Array.from({ length: count }, (_, level) => ({ label: null, description: `level ${level}` })),
  });

/** A call that answers `[question, probabilities]` pairs (null for a refusal) at the millisecond `at`. */
export function call(answers, { at = Date.now(), ...fields } = {}) {
  const record = {
    request_id: mintRequestId(Math.floor(at)),
    project: "shop",
    upstream: "typesafe",
    format: "systemone",
    model_requested: "jev-latest",
    model_served: "jev-1.14.0",
    question_count: answers.length,
    delivered: true,
    decisions: answers.map(([{ id, name, type }, probabilities], position) => [
      position,
      id,
      name,
      type,
      probabilities,
      ...(probabilities ? likeliest(type, probabilities) : [null, null]),
    ]),
    ...fields,
  };
  return {
    record,
    at,
    questions: answers.map(([asked]) => asked),
    id: (position = 0) => decisionId(record.request_id, position),
  };
}

/** A call that got no 2xx. */
export function failure(fields = {}) {
  return call([], { failure_reason: "status", failure_code: 429, model_served: undefined, ...fields });
}

export function batchOf(calls) {
  return {
    records: calls.map(({ record }) => recordJson(record)),
    definitions: [...new Set(calls.flatMap(({ questions }) => questions.map(({ line }) => line)))],
  };
}

export const write = (database, ...calls) => writeBatch(database, batchOf(calls.flat()));

export const FRAUD = noul("fraud");
export const TEAM = choice("team", ["billing", "shipping", "other"]);
export const URGENCY = score("urgency", 4);

/** Probabilities at two decimals, so that they seldom sum to exactly 1. */
export function distribution(random, count, sharpness = 3) {
  const weights = Array.from({ length: count }, () => random() ** sharpness + 1e-12);
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight) => Math.round((100 * weight) / total) / 100);
}

/** Calls of every kind over the `span` before `end`: two projects and models, refusals, unpriced and undelivered ones. */
export function traffic(seed, count, { span = 3 * DAY, end = Date.now() } = {}) {
  const random = seeded(seed);
  const unlessRefused = (probabilities) => (random() < 0.05 ? null : probabilities);
  return Array.from({ length: count }, (_, index) =>
    call(
      [
        [FRAUD, unlessRefused(distribution(random, 2).slice(0, 1))],
        [TEAM, unlessRefused(distribution(random, 3))],
        [URGENCY, distribution(random, 4)],
      ],
      {
        at: Math.floor(end - random() * span) - 1,
        project: random() < 0.7 ? "shop" : "bank",
        model_served: random() < 0.5 ? "jev-1.14.0" : "jev-1.15.0",
        key_name: random() < 0.5 ? "checkout" : undefined,
        question_count: random() < 0.1 ? 4 : 3,
        input_tokens: 100 + index,
        cost_usd: random() < 0.8 ? Math.ceil(random() * 100) * 12e-6 : undefined,
        latency_ms: Math.round(20_000 / (random() + 0.01)) / 1000,
        delivered: random() < 0.95,
        tags: random() < 0.8 ? { customer: `c${index % 7}` } : undefined,
        external_ref: `item-${seed}-${index % Math.ceil(count * 0.8)}`,
      },
    ),
  );
}
