import { type BilledCall, chargeAt, isFree } from "./charge.js";
import { listCharge } from "./list-prices.js";
import type { Cost, CostSource, Price, Priced } from "./types.js";

export interface PricedCall extends BilledCall {
  model_requested?: string;
  model_served?: string;
}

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
  const tierRate = (ofProject || ofUpstream) && listedTierRate(call, upstream?.priceList, at);
  // In a stream that was cut, a charge is a running total. A cache hit stays free.
  const reported = call.extra_usage?.unfinished && call.reported_cost_usd ? undefined : call.reported_cost_usd;
  const cost =
    known(ofProject && chargeAt(ofProject, call, tierRate), "project") ??
    known(reported, "reported") ??
    known(ofUpstream && chargeAt(ofUpstream, call, tierRate), "upstream");
  // Whoever set a price of their own does not pay the list price.
  if (cost || ofProject || ofUpstream || !upstream?.priceList || !call.model_served) return cost;
  return known(listCharge(upstream.priceList, call.model_served, call, at), "upstream");
}

/** What decisions of a model cost today, before any call to it. */
export function priceFor(upstream: Priced, project: Priced, model: string): Price | undefined {
  const configured = project.prices?.get(model) ?? upstream.prices?.get(model);
  if (configured || !upstream.priceList) return configured;
  const forAThousand = listCharge(upstream.priceList, model, { kind: "decision", input_tokens: 1000 }, Date.now());
  return Number.isNaN(forAThousand) ? undefined : { input: forAThousand * 1000 };
}

/** What the call's tier multiplies the list price by, which differs from model to model. NaN if the list lacks the tier. */
function listedTierRate(call: PricedCall, priceList: string | undefined, at: number): number | undefined {
  if (!call.service_tier || !priceList || !call.model_served) return undefined;
  const standard = listCharge(priceList, call.model_served, { ...call, service_tier: undefined }, at);
  return standard > 0 ? listCharge(priceList, call.model_served, call, at) / standard : undefined;
}

function priceIn(priced: Priced | undefined, call: PricedCall, format: string | undefined): Price | undefined {
  const price = priced?.prices?.get(call.model_served ?? "") ?? priced?.prices?.get(call.model_requested ?? "");
  if (!price || call.kind !== "chat" || !call.output_tokens || format === "chat") return price;
  // One name may serve decisions and chat. A price that leaves out the output was written for the decisions.
  return price.output !== undefined || isFree(price) ? price : undefined;
}

function known(usd: number | undefined, source: CostSource): Cost | undefined {
  return usd === undefined || Number.isNaN(usd) ? undefined : { usd, source };
}
