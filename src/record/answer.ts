import type { Asked } from "../formats/format.js";
import type { QuestionType } from "../formats/types.js";
import { optionText } from "./names.js";

// Floating-point sums of decimals miss their exact value by far less than this.
const SUM_SLACK = 1e-9;
const LEAST_TOLERANCE = 0.001;
const MOST_TOLERANCE = 0.1;

export function areProbabilities(values: readonly unknown[]): values is number[] {
  return values.every((value) => typeof value === "number" && value >= 0 && value <= 1);
}

/** Whether the sum misses 1 by no more than the vendor's rounding explains. */
export function sumsToOne(probabilities: readonly number[]): boolean {
  const miss = Math.abs(sum(probabilities) - 1) - SUM_SLACK;
  if (miss <= LEAST_TOLERANCE) return true;
  const twoDecimals = probabilities.every((p) => Math.round(p * 100) / 100 === p);
  return miss <= Math.min(probabilities.length * (twoDecimals ? 0.005 : 0.00005), MOST_TOLERANCE);
}

/** The likeliest answer (the first on a tie) and its share after renormalising. A noul is `[p, 1 - p]`. */
export function likeliest(type: QuestionType, probabilities: readonly number[]): [index: number, share: number] {
  const first = probabilities[0] as number;
  const distribution = type === "noul" ? [first, 1 - first] : probabilities;
  let best = 0;
  for (let index = 1; index < distribution.length; index++) {
    if ((distribution[index] as number) > (distribution[best] as number)) best = index;
  }
  // Rounded, so that 1 - 0.07 falls on the same side of a threshold as 0.93 does.
  return [best, Math.round(((distribution[best] as number) / sum(distribution)) * 1e12) / 1e12];
}

/** An answer as the database shows it: true or false, the option, or the level's index. */
export function answerText({ type, options }: Pick<Asked, "type" | "options">, index: number): string {
  if (type === "noul") return String(index === 0);
  return optionText(options?.[index] ?? String(index));
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
