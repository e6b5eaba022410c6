import { crc32 } from "node:zlib";
import { isObject, type Json, type JsonObject } from "../formats/json.js";
import { answerOfQuality, truthOf } from "./quality.js";
import { seededRandom } from "./random.js";
import { type MockCall, type MockQuestion, Refusal } from "./types.js";

interface Answer {
  probabilities: number[];
  /** The index of the likeliest option. */
  best: number;
  confidence: number;
  /** The expected level. */
  score: number;
}

/** Answers a question of one call, or refuses it with `undefined`. */
export type Answerer = (question: MockQuestion) => Answer | undefined;

export function answerer(
  { settings, body, chance }: MockCall,
  call: { state: Json | undefined; model: string },
  decimals: number,
): Answerer {
  const callSeed = crc32(JSON.stringify([settings.seed, call.model, call.state]));
  const quality = settings.models?.[call.model] ?? settings.models?.[requestedModel(body, "")];
  const seeded = (question: MockQuestion): number[] => {
    if (!quality) return draw(question.size, crc32(JSON.stringify(question), callSeed));
    const { state } = call;
    const truth = (settings.truthOf ?? truthOf)(question, state);
    return answerOfQuality(quality, { question, state, truth }, crc32(call.model, settings.seed), chance);
  };
  const scale = 10 ** decimals;
  return (question) => {
    const given = settings.answer?.(question, call);
    if (given === "refusal") return undefined;
    const shares = given ?? seeded(question);
    const probabilities = roundKeepingSum(shares, scale);
    const confidence = probabilities.reduce((most, probability) => Math.max(most, probability), 0);
    const score = probabilities.reduce((sum, probability, level) => sum + probability * level, 0);
    const best = probabilities.indexOf(confidence);
    return { probabilities, best, confidence, score: Math.round(score * scale) / scale };
  };
}

function draw(size: number, seed: number): number[] {
  const random = seededRandom(seed);
  // The power lets one option stand out, as a real model's usually does.
  const weights = Array.from({ length: size }, () => random() ** -2);
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  return weights.map((weight) => weight / total);
}

/** Rounds the running total, so that 255 small shares do not each round to nothing. */
function roundKeepingSum(shares: number[], scale: number): number[] {
  let total = 0;
  return shares.map((share) => {
    const before = Math.round(total * scale);
    total += share;
    return (Math.round(total * scale) - before) / scale;
  });
}

export function keyed(keys: string[], values: Json[]): JsonObject {
  return Object.fromEntries(keys.map((key, index) => [key, values[index] ?? null]));
}

/** Options given as an array of labels or as the keys of an object. */
export function labelsOf(options: Json | undefined, field: string): string[] {
  const labels = Array.isArray(options) ? [...new Set(options.map(String))] : Object.keys(objectAt(options, field));
  if (labels.length === 0) throw new Refusal(422, `${field} must not be empty`);
  return labels;
}

export function objectAt(value: Json | undefined, field: string): JsonObject {
  if (isObject(value)) return value;
  throw new Refusal(422, `${field} must be an object`);
}

/** Changes each object in an object of them, and leaves out those that become undefined. */
export function mapValues(
  byName: Json | undefined,
  field: string,
  change: (value: JsonObject, name: string) => JsonObject | undefined,
): JsonObject {
  const changed = Object.entries(objectAt(byName, field)).map(([name, value]) => [
    name,
    change(objectAt(value, `${field}.${name}`), name),
  ]);
  return Object.fromEntries(changed.filter(([, value]) => value));
}

export function listAt(value: Json | undefined, field: string): Json[] {
  if (Array.isArray(value) && value.length > 0) return value;
  throw new Refusal(422, `${field} must be an array that is not empty`);
}

export function requestedModel(body: JsonObject, fallback: string): string {
  return typeof body.model === "string" ? body.model : fallback;
}

export function servedModel({ settings, body }: MockCall, fallback: string): string {
  return settings.model ?? requestedModel(body, fallback);
}

/** About four characters make a token. */
export function tokensIn(value: Json | undefined): number {
  return Math.ceil(JSON.stringify(value ?? "").length / 4);
}
