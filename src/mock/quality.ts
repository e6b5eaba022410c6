import { crc32 } from "node:zlib";
import type { Json } from "../formats/json.js";
import { seededRandom } from "./random.js";
import type { MockQuestion, ModelQuality } from "./types.js";

/** How often a model's luck on an item is the luck that all models have on it. */
const SHARED_LUCK = 0.5;

/** The same for an item in every dialect: OpenAI's takes a state as its JSON text. */
function itemSeed({ name }: MockQuestion, state: Json | undefined): number {
  return crc32(`${name}\n${typeof state === "string" ? state : JSON.stringify(state)}`);
}

/** The index of the true answer, unless the mock is given another truth. For a noul, 0 is true. */
export function truthOf(question: MockQuestion, state: Json | undefined): number {
  return Math.floor(seededRandom(~itemSeed(question, state))() * question.size);
}

interface Item {
  question: MockQuestion;
  state: Json | undefined;
  truth: number;
}

/**
 * The probabilities of a model that is right `accuracy` of the time, and knows when: an answer given at 0.8 is right
 * four times in five. An item is as hard for one model as for another. `chance` is for what differs from call to call.
 */
export function answerOfQuality(
  { accuracy, noise = 0 }: ModelQuality,
  { question, state, truth }: Item,
  modelSeed: number,
  chance: () => number,
): number[] {
  const { size } = question;
  if (size === 1) return [1];
  const seed = itemSeed(question, state);
  const isNoisy = noise > 0 && chance() < noise;
  const shared = isNoisy ? chance : seededRandom(seed);
  const own = isNoisy ? chance : seededRandom(seed ^ modelSeed);

  // The hardest item is a blind guess. The power makes the mean chance of error 1 - accuracy.
  const guessError = 1 - 1 / size;
  const error = guessError * shared() ** Math.max(0, guessError / (1 - accuracy) - 1);
  const luck = own() < SHARED_LUCK ? shared() : own();
  const answer = luck >= error ? truth : (truth + 1 + Math.floor(own() * (size - 1))) % size;
  return Array.from({ length: size }, (_, index) => (index === answer ? 1 - error : error / (size - 1)));
}
