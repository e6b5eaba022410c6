import type { Usage } from "../formats/types.js";
import type { CostSource, Price, PriceTable } from "./types.js";

export interface Cost {
  usd: number;
  source: CostSource;
}

export interface PricedCall extends Usage {
  model_requested?: string;
  model_served?: string;
}

/** The first of the project's price, the cost the upstream reported and the upstream's price. Unknown is never 0. */
export function costOf(call: PricedCall, projectPrices?: PriceTable, upstreamPrices?: PriceTable): Cost | undefined {
  const byProject = charge(call, projectPrices);
  if (byProject !== undefined) return { usd: byProject, source: "project" };
  if (call.reported_cost_usd !== undefined) return { usd: call.reported_cost_usd, source: "reported" };
  const byUpstream = charge(call, upstreamPrices);
  return byUpstream === undefined ? undefined : { usd: byUpstream, source: "upstream" };
}

function charge(call: PricedCall, prices: PriceTable | undefined): number | undefined {
  const price = prices?.get(call.model_served ?? "") ?? prices?.get(call.model_requested ?? "");
  if (!price) return undefined;
  const forTokens = price.input === undefined ? 0 : tokenCharge(call, price, price.input);
  const forDecisions =
    price.per_decision === undefined ? 0 : (call.billed_decisions ?? Number.NaN) * price.per_decision;
  const usd = forTokens + forDecisions;
  // NaN: the price needs a count that the reply did not give.
  return Number.isNaN(usd) ? undefined : usd;
}

function tokenCharge(usage: Usage, price: Price, inputPrice: number): number {
  const input = usage.input_tokens ?? Number.NaN;
  const cached = usage.cached_tokens ?? 0;
  const written = usage.cache_write_tokens ?? 0;
  const perMillion =
    Math.max(0, input - cached - written) * inputPrice +
    cached * (price.cached_input ?? inputPrice) +
    written * (price.cache_write ?? inputPrice) +
    (usage.output_tokens ?? 0) * (price.output ?? 0);
  const multiplier = price.long_context && input > price.long_context.above_tokens ? price.long_context.multiplier : 1;
  return (perMillion * multiplier) / 1e6;
}
