import { isObject, type Json, type JsonObject, member, someWithin } from "../json.js";
import { dollarsOf } from "./counts.js";

const XAI_TICKS_A_DOLLAR = 1e10;
/** Gateways that say in these headers that they answered from their own cache, and so called no model. */
const CACHE_STATUS_HEADERS = ["cf-aig-cache-status", "helicone-cache", "x-portkey-cache-status"];

export const CHARGE_HEADERS = ["x-litellm-response-cost", "x-litellm-cache-key", ...CACHE_STATUS_HEADERS];

/** What Vercel's gateway adds to a reply. */
export function gatewayNoteIn({ provider_metadata, providerMetadata, choices }: JsonObject): Json | undefined {
  const inChoice = Array.isArray(choices) ? member(member(choices[0], "message"), "provider_metadata") : undefined;
  return member(provider_metadata ?? providerMetadata ?? inChoice, "gateway");
}

/**
 * What the body says that the call cost in all. With a customer's own key a gateway charges only its fee, so the cost is
 * known only where it also gives the provider's.
 */
export function chargeInBody(body: JsonObject): number | undefined {
  const { usage } = body;
  if (isObject(usage)) {
    const fee = dollarsOf(member(usage.cost, "total_cost") ?? usage.cost);
    if (usage.is_byok === true) return withProvider(fee, member(usage.cost_details, "upstream_inference_cost"));
    if (fee !== undefined) return fee;
    if (typeof usage.cost_in_usd_ticks === "number") return dollarsOf(usage.cost_in_usd_ticks / XAI_TICKS_A_DOLLAR);
  }
  const gateway = gatewayNoteIn(body);
  if (!isObject(gateway)) return undefined;
  const fee = dollarsOf(gateway.cost);
  return someWithin(gateway, isOwnKeyAttempt) ? withProvider(fee, gateway.marketCost) : fee;
}

function withProvider(fee: number | undefined, providerCost: Json | undefined): number | undefined {
  const billed = dollarsOf(providerCost);
  return billed === undefined ? undefined : billed + (fee ?? 0);
}

function isOwnKeyAttempt(attempt: Json): boolean {
  return member(attempt, "credentialType") === "byok" && member(attempt, "success") !== false;
}

/** What a gateway's headers say that the call cost. They beat the body, which a cache repeats from an earlier call. */
export function chargeInHeaders(headers: Record<string, string | undefined>, isStream: boolean): number | undefined {
  if (CACHE_STATUS_HEADERS.some((name) => /\bhit$/i.test(headers[name] ?? ""))) return 0;
  const cost = dollarsOf(headers["x-litellm-response-cost"]);
  // A stream's headers leave before its cost is known, unless it came from the cache.
  return cost === 0 && isStream && headers["x-litellm-cache-key"] === undefined ? undefined : cost;
}
