import type { CallKind, Usage } from "../formats/types.js";
import type { Price, Rates } from "./types.js";

// All of these give NaN where the price needs something that the reply did not say, or the other way round.

export type BilledCall = Usage & { kind?: CallKind };

/** OpenAI's usual rates, for a model that has no list price. */
const SERVICE_TIERS: Record<string, number> = { flex: 0.5, priority: 2 };

export function isFree({ long_context, service_tiers, ...amounts }: Price): boolean {
  return Object.values(amounts).every((amount) => !amount);
}

export function chargeAt(price: Price, call: BilledCall, listedTierRate?: number): number {
  const { input, per_decision, service_tiers } = price;
  if (!input && isFree(price)) return 0;
  if (extrasOf(call).length > 0) return Number.NaN;
  const forTokens = input === undefined ? 0 : tokenCharge(call, (inputTokens) => ratesOf(price, input, inputTokens));
  const forDecisions = per_decision === undefined ? 0 : (call.billed_decisions ?? Number.NaN) * per_decision;
  const tier = call.service_tier;
  const times = tier === undefined ? 1 : Number(service_tiers?.[tier] ?? listedTierRate ?? SERVICE_TIERS[tier]);
  return (forTokens + forDecisions) * times;
}

function ratesOf(price: Price, input: number, inputTokens: number): Rates {
  const long = price.long_context && inputTokens > price.long_context.above_tokens ? price.long_context : undefined;
  const times = long?.multiplier ?? 1;
  return {
    input: input * times,
    cached: (price.cached_input ?? input) * times,
    written: (price.cache_write ?? input) * times,
    writtenForAnHour: (price.cache_write_1h ?? 2 * input) * times,
    output: (price.output ?? 0) * (long?.output_multiplier ?? times),
  };
}

/** The use that a price of text tokens does not cover. */
export function extrasOf({ extra_usage }: Usage): [extra: string, count: number][] {
  return extra_usage ? Object.entries(extra_usage).filter(([extra]) => extra !== "largest_pass_tokens") : [];
}

export function tokenCharge(call: BilledCall, ratesAt: (inputTokens: number) => Rates): number {
  const input = call.input_tokens ?? Number.NaN;
  const largestPass = call.extra_usage?.largest_pass_tokens;
  const rates = ratesAt(largestPass ?? input);
  // Only the sum is kept, so passes on both sides of the long-context limit cannot be priced.
  if (largestPass !== undefined && rates.input !== ratesAt(0).input) return Number.NaN;

  const cached = call.cached_tokens ?? 0;
  const forAnHour = call.cache_write_1h_tokens ?? 0;
  const written = Math.max(0, (call.cache_write_tokens ?? 0) - forAnHour);
  const fresh = input - cached - written - forAnHour;
  // Counts that do not add up are spelled in some way that decilog does not know.
  if (fresh < 0) return Number.NaN;
  const output = call.output_tokens ?? (call.kind === "chat" && rates.output > 0 ? Number.NaN : 0);
  const perMillion =
    fresh * rates.input +
    cached * rates.cached +
    written * rates.written +
    (forAnHour && forAnHour * rates.writtenForAnHour) +
    output * rates.output;
  return perMillion / 1e6;
}
