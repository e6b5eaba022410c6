import type { Asked } from "../formats/format.js";
import type { QuestionType } from "../formats/types.js";
import { optionText } from "./names.js";

/** How far arithmetic in single precision can move a probability. */
const NOISE = 1e-7;
const LEAST_TOLERANCE = 0.001;
const MOST_TOLERANCE = 0.1;

/** Whether each is a number from 0 to 1. One that only noise has put outside is moved to the end that it passed. */
export function fitProbabilities(values: unknown[]): values is number[] {
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    if (typeof value !== "number" || !(value >= -NOISE && value <= 1 + NOISE)) return false;
    if (value < 0 || value > 1) values[index] = value < 0 ? 0 : 1;
  }
  return true;
}

/** The step to which the vendor rounded. None rounds to fewer than two decimals; more than four count as four. */
function roundingOf(probabilities: readonly number[]): number {
  const isRoundedTo = (step: number): boolean =>
    probabilities.every((p) => Math.abs(p - Math.round(p / step) * step) <= NOISE);
  return [0.01, 0.001].find(isRoundedTo) ?? 0.0001;
}

/** Whether their sum misses 1 by no more than the vendor's rounding explains. */
export function sumsToOne(probabilities: readonly number[]): boolean {
  const miss = Math.abs(sumOf(probabilities) - 1) - NOISE * probabilities.length;
  if (miss <= LEAST_TOLERANCE) return true;
  return miss <= Math.min((probabilities.length * roundingOf(probabilities)) / 2, MOST_TOLERANCE);
}

/** The likeliest answer, the first on a tie, and its share after renormalising. A noul is `[p, 1 - p]`. */
export function likeliest(type: QuestionType, probabilities: readonly number[]): [index: number, share: number] {
  const first = probabilities[0] as number;
  if (type === "noul") return first >= 0.5 ? [0, rounded(first)] : [1, rounded(1 - first)];
  let best = 0;
  for (let index = 1; index < probabilities.length; index++) {
    if ((probabilities[index] as number) > (probabilities[best] as number)) best = index;
  }
  return [best, shareOf(probabilities, best)];
}

/** Whether rounding may be all that puts an option behind the likeliest. */
export function isWithinRounding(probabilities: readonly number[], option: number, best: number): boolean {
  return (probabilities[best] as number) - (probabilities[option] as number) <= roundingOf(probabilities) + NOISE;
}

export function shareOf(probabilities: readonly number[], index: number): number {
  return rounded((probabilities[index] as number) / sumOf(probabilities));
}

/** So that 1 - 0.07 falls on the same side of a threshold as 0.93 does. */
function rounded(share: number): number {
  return Math.round(share * 1e12) / 1e12;
}

function sumOf(values: readonly number[]): number {
  let total = 0;
  for (let index = 0; index < values.length; index++) total += values[index] as number;
  return total;
}

/** An answer as the app knows it: true or false, the option, or the level's index. */
export function answerText({ type, options }: Pick<Asked, "type" | "options">, index: number): string {
  if (type === "noul") return String(index === 0);
  return optionText(options?.[index] ?? String(index));
}
