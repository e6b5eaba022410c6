import type { KeysOf } from "../body/key-order.js";
import type { Question } from "../format.js";
import { isObject, type Json, member } from "../json.js";

export interface Option {
  key: string;
  value: Json;
  description: Json;
}

export interface Level {
  key: string;
  label: Json;
  description: Json;
}

const schema = "question/1";

export function noulQuestion(name: string | null, wording: Json | undefined, criteria?: Json): Question {
  const noul = { true: member(criteria, "true") ?? null, false: member(criteria, "false") ?? null };
  const instructions = wording ?? { $name: name };
  return { name, type: "noul", keys: [], definition: { schema, type: "noul", instructions, noul } };
}

export function choiceQuestion(name: string | null, wording: Json | undefined, listed: Option[] | undefined): Question {
  if (!listed?.length) return { name, rejected: "unreadable" };
  const options = listed.map(({ value, description }) => ({ value, description }));
  const instructions = wording ?? { $name: name };
  const keys = listed.map((option) => option.key);
  return {
    name,
    type: "choice",
    keys,
    options: listed.map(({ value }) => (typeof value === "string" ? value : JSON.stringify(value))),
    definition: { schema, type: "choice", instructions, options },
  };
}

export function scoreQuestion(name: string | null, wording: Json | undefined, listed: Level[] | undefined): Question {
  if (!listed?.length) return { name, rejected: "unreadable" };
  const levels = listed.map(({ label, description }) => ({ label, description }));
  const instructions = wording ?? { $name: name };
  const keys = listed.map((level) => level.key);
  return { name, type: "score", keys, definition: { schema, type: "score", instructions, levels } };
}

export function otherQuestion(name: string | null, type: Json | undefined): Question {
  return { name, rejected: typeof type === "string" ? "unknown_type" : "unreadable" };
}

/** Options given as an object of descriptions, or as an array of labels whose repeats merge. */
export function namedOptions(given: Json | undefined, keysOf: KeysOf): Option[] | undefined {
  if (isObject(given)) return keysOf(given).map((key) => ({ key, value: key, description: given[key] ?? null }));
  if (!Array.isArray(given) || !given.every(isLabel)) return undefined;
  return [...new Set(given.map(String))].map((key) => ({ key, value: key, description: null }));
}

/** Something that can be a key of the answer's probabilities. */
export function isLabel(value: Json): value is string | number | boolean {
  return typeof value !== "object";
}

export function keyOf(label: Json | undefined): string | undefined {
  return label !== undefined && isLabel(label) ? String(label) : undefined;
}

/** What `toString` or `__proto__` finds in an answer that lacks it is no number, so it needs no check of its own. */
export function probabilitiesAt(keys: readonly string[], byKey: Json | undefined): unknown[] {
  return isObject(byKey) ? keys.map((key) => byKey[key]) : [undefined];
}
