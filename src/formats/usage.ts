import { isObject, type Json, member } from "./json.js";
import type { Usage } from "./types.js";

const MAX_COUNT = 2 ** 31 - 1;

/** A count that makes sense. Anything else is unknown, and must not cost the call its record. */
export function countOf(value: Json | undefined): number | undefined {
  return typeof value === "number" && Number.isInteger(value) && value >= 0 && value <= MAX_COUNT ? value : undefined;
}

export function dollarsOf(value: Json | undefined): number | undefined {
  return typeof value === "number" && value >= 0 && value <= MAX_COUNT ? value : undefined;
}

/** The `usage` object that every decision format shares. */
export function decisionUsage(usage: Json | undefined): Usage {
  if (!isObject(usage)) return {};
  return {
    input_tokens: countOf(usage.input_tokens),
    cached_tokens: countOf(member(usage.input_tokens_details, "cached_tokens")),
    cache_write_tokens: countOf(member(usage.input_tokens_details, "cache_write_tokens")),
    output_tokens: countOf(usage.output_tokens),
    billed_decisions: countOf(usage.decisions),
    reported_cost_usd: dollarsOf(usage.cost),
  };
}
