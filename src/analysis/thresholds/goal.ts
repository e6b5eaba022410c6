import type { ByAnswer } from "../../config/types.js";
import { UserError } from "../../errors.js";
import { parseShare } from "../../share.js";

export interface Costs {
  /** Of a wrong automatic answer, by the answer given. */
  cost: Record<string, number>;
  /** Of asking a person. */
  review: number;
}

export type Goal = { max_error: ByAnswer } | Costs;

export const MAX_NAMED_ANSWERS = 300;
const NUMBER = /^(\d+(\.\d*)?|\.\d+)(e-?\d+)?$/i;

/** `0.02`, `2%` or `false=0.005,true=20%`. */
export function parseMaxError(text: string): ByAnswer {
  if (!text.includes("=")) return errorRate(text);
  return byAnswer(pairsIn(text, "false=0.005,true=0.2"), errorRate);
}

/** A limit as it is typed. */
export function limitText(limit: ByAnswer): string {
  if (typeof limit === "number") return String(limit);
  return Object.entries(limit)
    .map((pair) => pair.join("="))
    .join();
}

/** `false=20,true=1,review=1`. An answer that is itself called review is written in quotes. */
export function parseCost(text: string): Costs {
  const example = "false=20,true=1,review=1";
  const pairs = pairsIn(text, example);
  const answers = pairs.filter(([name]) => name !== "review");
  const review = pairs.find(([name]) => name === "review");
  if (!review || answers.length === 0 || answers.length < pairs.length - 1) {
    throw new UserError(`Give the cost of review once, and that of at least one wrong answer, as ${example}.`);
  }
  return { cost: byAnswer(answers, amount), review: amount(review[1]) };
}

/** A name runs to the last = before its number, so it may hold commas and equals signs itself. */
function pairsIn(text: string, example: string): [name: string, value: string][] {
  const pairs: [string, string][] = [];
  let start = "";
  for (const piece of text.split(",")) {
    const sign = piece.lastIndexOf("=");
    if (sign >= 0) pairs.push([(start + piece.slice(0, sign)).trim(), piece.slice(sign + 1).trim()]);
    start = sign >= 0 ? "" : `${start}${piece},`;
  }
  if (pairs.length === 0 || /[^\s,]/.test(start) || pairs.some(([name]) => name === "")) {
    throw new UserError(`Write answers and numbers with a decimal point, as ${example}.`);
  }
  if (pairs.length > MAX_NAMED_ANSWERS) throw new UserError(`Name at most ${MAX_NAMED_ANSWERS} answers.`);
  return pairs;
}

function byAnswer(pairs: [string, string][], read: (value: string) => number): Record<string, number> {
  const values = new Map<string, number>();
  for (const [written, value] of pairs) {
    const name = written.replace(/^"(.*)"$/s, "$1").normalize("NFC");
    if (values.has(name)) throw new UserError(`The answer "${name}" is named twice.`);
    values.set(name, read(value));
  }
  return Object.fromEntries(values);
}

function errorRate(text: string): number {
  return parseShare(text, (share) => share >= 1e-6 && share < 1);
}

function amount(text: string): number {
  const cost = NUMBER.test(text) ? Number(text) : Number.NaN;
  if (!Number.isFinite(cost)) throw new UserError(`A cost is a plain number of 0 or more, not "${text}".`);
  return cost;
}
