import type { Json } from "../json.js";

const MAX_COUNT = 2 ** 31 - 1;

/** A count that makes sense. Anything else is unknown, and must not cost the call its record. */
export function countOf(value: Json | undefined): number | undefined {
  return typeof value === "number" && Number.isInteger(value) && value >= 0 && value <= MAX_COUNT ? value : undefined;
}

/** Gateways give an amount as a number or as its text. */
export function dollarsOf(value: Json | undefined): number | undefined {
  const amount = typeof value === "string" && value.trim() ? Number(value) : value;
  return typeof amount === "number" && amount >= 0 && amount <= MAX_COUNT ? amount : undefined;
}

/** A gateway may give one count in several spellings, and leave some of them at 0. */
export function largest(...spellings: (Json | undefined)[]): number | undefined {
  let most: number | undefined;
  for (const spelling of spellings) {
    const count = countOf(spelling);
    if (count !== undefined) most = Math.max(count, most ?? 0);
  }
  return most;
}

/** Unknown only if both are. */
export function plus(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined ? b : a + (b ?? 0);
}
