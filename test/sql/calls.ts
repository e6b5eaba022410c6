import { likeliest } from "../../src/record/answer.js";
import { identify } from "../../src/record/definition.js";
import { decisionId, mintRequestId } from "../../src/record/ids.js";
import { writeBatch } from "../../src/store/queries/write-batch.js";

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

export function batchOf(calls) {
  return {
    records: calls.map(({ record }) => JSON.stringify(record)),
    definitions: [...new Set(calls.flatMap(({ questions }) => questions.map(({ line }) => line)))],
  };
}

export const write = (database, ...calls) => writeBatch(database, batchOf(calls.flat()));
