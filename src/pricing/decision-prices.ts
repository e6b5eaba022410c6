import type { Price } from "./types.js";

const JEV = { input: 0.042, output: 0 };

/** By vendor and exact served id: the list prices of decisions that the library lacks, as of late October 2026. */
const DECISION_PRICES = new Map<string, ReadonlyMap<string, Price>>([
  [
    "typesafe",
    new Map([
      ["jev-1.13.0", JEV],
      ["jev-1.14.0", JEV],
    ]),
  ],
  ["google", new Map([["gemini-decision-1", { input: 0.1, output: 0 }]])],
  [
    "openai",
    new Map([
      [
        "gpt-6-luna",
        {
          input: 0.1,
          cached_input: 0.01,
          cache_write: 0.125,
          output: 0,
          long_context: { above_tokens: 272_000, multiplier: 2 },
        },
      ],
    ]),
  ],
]);

export function decisionPrice(vendor: string, model: string): Price | undefined {
  return DECISION_PRICES.get(vendor)?.get(model);
}
