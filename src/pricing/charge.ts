import type { CallKind, Usage } from "../formats/types.js";
import type { Price } from "./types.js";

export type BilledCall = Usage & { kind?: CallKind };

export function isFree({ long_context, service_tiers, ...amounts }: Price): boolean {
  return Object.values(amounts).every((amount) => !amount);
}

/** The use that a price of text tokens does not cover. */
export function extrasOf({ extra_usage }: Usage): [extra: string, count: number][] {
  return extra_usage ? Object.entries(extra_usage).filter(([extra]) => extra !== "largest_pass_tokens") : [];
}

/** A call's cost in the standard tier. NaN where the price needs what the reply did not say, or the other way round. */
export function chargeAt(price: Price, call: BilledCall): number {
  const { input, per_decision } = price;
  if (!input && isFree(price)) return 0;
  if (extrasOf(call).length > 0) return Number.NaN;
  const forTokens = input === undefined ? 0 : tokenCharge(price, input, call);
  return per_decision === undefined ? forTokens : forTokens + (call.billed_decisions ?? Number.NaN) * per_decision;
}

function tokenCharge(price: Price, inputRate: number, call: BilledCall): number {
  const { input_tokens: input = Number.NaN, cached_tokens: cached = 0, cache_write_1h_tokens: forAnHour = 0 } = call;
  const written = Math.max(0, (call.cache_write_tokens ?? 0) - forAnHour);
  const fresh = input - cached - written - forAnHour;
  // Counts that do not add up are spelled in some way that decilog does not know.
  if (fresh < 0) return Number.NaN;
  const largestPass = call.extra_usage?.largest_pass_tokens;
  const long =
    (largestPass ?? input) > (price.long_context?.above_tokens ?? Number.POSITIVE_INFINITY)
      ? price.long_context
      : undefined;
  // Only the sum of a call's passes is kept, so those past the long-context limit cannot be told from the rest.
  if (long && largestPass !== undefined) return Number.NaN;

  const forInput =
    fresh * inputRate +
    cached * (price.cached_input ?? inputRate) +
    written * (price.cache_write ?? inputRate) +
    forAnHour * (price.cache_write_1h ?? 2 * inputRate);
  const forOutput = price.output ? price.output * (call.output_tokens ?? (call.kind === "chat" ? Number.NaN : 0)) : 0;
  const { multiplier = 1, output_multiplier = multiplier } = long ?? {};
  return (forInput * multiplier + forOutput * output_multiplier) / 1e6;
}
