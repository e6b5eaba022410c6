import { isObject, type Json, type JsonObject, listOf, member, someWithin } from "../json.js";
import { dollarsOf, plus } from "./counts.js";

const XAI_TICKS_A_DOLLAR = 1e10;
/** Gateways that say in these headers that they answered from their own cache, and so called no model. */
const CACHE_STATUS_HEADERS = ["cf-aig-cache-status", "helicone-cache", "x-portkey-cache-status"];

export const CHARGE_HEADERS = ["x-litellm-response-cost", "x-litellm-cache-key", ...CACHE_STATUS_HEADERS];

/** What Vercel's gateway adds to a reply. */
export function gatewayNoteIn({ provider_metadata, providerMetadata, choices }: JsonObject): Json | undefined {
  const inChoice = member(member(listOf(choices)[0], "message"), "provider_metadata");
  return member(provider_metadata ?? providerMetadata ?? inChoice, "gateway");
}

/**
 * What the body says that the call cost in all. With a customer's own key a gateway charges only its fee, so the cost is
 * known only where it also gives the provider's.
 */
export function chargeInBody(body: JsonObject): number | undefined {
  const { usage } = body;
  const gateway = gatewayNoteIn(body);
  const fee = chargeInNote(gateway) ?? chargeInUsage(usage);
  const isOwnKey = member(usage, "is_byok") === true || (isObject(gateway) && someWithin(gateway, isOwnKeyAttempt));
  if (!isOwnKey) return fee;
  // A gateway that does not know the provider's price may give it as 0.
  const ofProvider =
    dollarsOf(member(member(usage, "cost_details"), "upstream_inference_cost")) ||
    dollarsOf(member(gateway, "marketCost") ?? member(usage, "market_cost"));
  return ofProvider ? ofProvider + (fee ?? 0) : undefined;
}

/** Vercel's `cost` leaves out its surcharges, and `gatewayCost` is all that it debited. */
function chargeInNote(gateway: Json | undefined): number | undefined {
  if (!isObject(gateway)) return undefined;
  const cost = dollarsOf(gateway.cost);
  return dollarsOf(gateway.gatewayCost) ?? (cost === undefined ? cost : plus(cost, dollarsOf(gateway.surchargeCost)));
}

function chargeInUsage(usage: Json | undefined): number | undefined {
  if (!isObject(usage)) return undefined;
  // Perplexity gives a total of 0 until a stream's last event.
  if (isObject(usage.cost)) return dollarsOf(usage.cost.total_cost) || undefined;
  const ofVercel = usage.market_cost === undefined ? undefined : usage.gateway_cost;
  const ticks = usage.cost_in_usd_ticks;
  return dollarsOf(ofVercel ?? usage.cost ?? (typeof ticks === "number" ? ticks / XAI_TICKS_A_DOLLAR : undefined));
}

function isOwnKeyAttempt(attempt: Json): boolean {
  return member(attempt, "credentialType") === "byok" && member(attempt, "success") !== false;
}

/** What a gateway's headers say that the call cost. They beat the body, which a cache repeats from an earlier call. */
export function chargeInHeaders(headers: Record<string, string | undefined>): number | undefined {
  if (CACHE_STATUS_HEADERS.some((name) => /\bhit$/i.test(headers[name] ?? ""))) return 0;
  // LiteLLM names the key only on a hit, where some versions leave the cost out or repeat the first call's.
  if (headers["x-litellm-cache-key"]) return 0;
  return dollarsOf(headers["x-litellm-response-cost"]);
}
