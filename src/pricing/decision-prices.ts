import type { Price, PriceTable } from "./types.js";

const JEV = { input: 0.042 };
const LUNA = {
  input: 0.1,
  cached_input: 0.01,
  cache_write: 0.125,
  long_context: { above_tokens: 272_000, multiplier: 2 },
};

const table = (prices: Record<string, Price>): PriceTable => new Map(Object.entries(prices));

/** By vendor and exact served id: the list prices of decisions that the library lacks, as of late October 2026. */
export const DECISION_PRICES: Record<string, PriceTable | undefined> = {
  typesafe: table({ "jev-1.13.0": JEV, "jev-1.14.0": JEV }),
  google: table({ "gemini-decision-1": { input: 0.1 } }),
  openai: table({ "gpt-6-luna": LUNA }),
};
