import { type BilledCall, chargeAt, isFree } from "./charge.js";
import { DECISION_PRICES } from "./decision-prices.js";
import { listCharge } from "./list-prices.js";
import type { Cost, CostSource, Price, Priced } from "./types.js";

export interface PricedCall extends BilledCall {
  model_requested?: string;
  model_served?: string;
}

/** OpenAI's usual rates, for a model whose own are not listed. */
const SERVICE_TIERS: Record<string, number> = { flex: 0.5, priority: 2 };

/**
 * From the first of the project's price, the charge that the upstream reported, the upstream's price and the list price
 * at the time `at`. A cost that is not sure is unknown, never 0.
 */
export function costOf(
  call: PricedCall,
  project: Priced | undefined,
  upstream: Priced | undefined,
  at: number,
): Cost | undefined {
  const ofProject = priceIn(project, call, upstream?.format);
  const ofUpstream = priceIn(upstream, call, upstream?.format);
  // In a stream that was cut, a charge is a running total. A cache hit stays free.
  const reported = call.extra_usage?.unfinished && call.reported_cost_usd ? undefined : call.reported_cost_usd;
  const cost =
    known(ofProject && chargeInTier(ofProject, call, upstream?.priceList, at), "project") ??
    known(reported, "reported") ??
    known(ofUpstream && chargeInTier(ofUpstream, call, upstream?.priceList, at), "upstream");
  // Whoever set a price of their own does not pay the list price.
  if (cost || ofProject || ofUpstream) return cost;
  return known(listed(upstream?.priceList, call, at), "upstream");
}

/** What decisions of a model cost today, before any call to it. */
export function priceFor(upstream: Priced, project: Priced, model: string): Price | undefined {
  const configured = project.prices?.get(model) ?? upstream.prices?.get(model);
  if (configured) return configured;
  const forAThousand = listed(
    upstream.priceList,
    { kind: "decision", model_served: model, input_tokens: 1000 },
    Date.now(),
  );
  return Number.isNaN(forAThousand) ? undefined : { input: forAThousand * 1000 };
}

function priceIn(priced: Priced | undefined, call: PricedCall, format: string | undefined): Price | undefined {
  const price = priced?.prices?.get(call.model_served ?? "") ?? priced?.prices?.get(call.model_requested ?? "");
  if (!price || call.kind !== "chat" || !call.output_tokens || format === "chat") return price;
  // One name may serve decisions and chat. A price that leaves out the output was written for the decisions.
  return price.output !== undefined || isFree(price) ? price : undefined;
}

function listed(priceList: string | undefined, call: PricedCall, at: number): number {
  const model = call.model_served?.replace(/^models\//, "");
  if (!priceList || !model) return Number.NaN;
  const own = call.kind === "decision" ? DECISION_PRICES[priceList]?.get(model) : undefined;
  return own ? chargeInTier(own, call, undefined, at) : listCharge(priceList, model, call, at);
}

/** What a tier multiplies a price by differs from model to model, so the list is asked where it has the model. */
function chargeInTier(price: Price, call: PricedCall, priceList: string | undefined, at: number): number {
  const tier = call.service_tier;
  const standard = chargeAt(price, call);
  if (tier === undefined || standard === 0) return standard;
  const listedStandard = listed(priceList, { ...call, service_tier: undefined }, at);
  const usual = listedStandard > 0 ? listed(priceList, call, at) / listedStandard : SERVICE_TIERS[tier];
  return standard * Number(price.service_tiers?.[tier] ?? usual);
}

function known(usd: number | undefined, source: CostSource): Cost | undefined {
  return usd === undefined || Number.isNaN(usd) ? undefined : { usd, source };
}
