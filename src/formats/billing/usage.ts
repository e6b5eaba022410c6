import { isObject, type JsonObject, member, textOf } from "../json.js";
import type { Usage } from "../types.js";
import { chargeInBody } from "./charges.js";
import { addToolUse } from "./extras.js";
import { tokensIn } from "./tokens.js";

const STANDARD_TIERS = new Set(["default", "standard", "auto", "on_demand", "unspecified", "traffic_type_unspecified"]);
const STANDARD_REGIONS = new Set([undefined, "global", "not_available"]);
const TIER_NAME = /^[\w-]{1,32}$/;

/** All that bears on a call's cost, from a reply of any kind and any vendor. */
export function usageIn(body: JsonObject): Usage {
  const usage = tokensIn(body);
  addToolUse(usage, body);
  usage.reported_cost_usd = chargeInBody(body);
  usage.service_tier = tierIn(body);
  return usage;
}

function tierIn({ service_tier, stop_reason, usage, usageMetadata }: JsonObject): string | undefined {
  const tier =
    unusual(textOf(service_tier ?? member(usageMetadata, "serviceTier"))) ??
    unusual(textOf(member(usageMetadata, "trafficType")));
  if (tier || !isObject(usage)) return tier;
  // Anthropic may waive a refusal that comes before any output, though it still gives the counts.
  if (stop_reason === "refusal" && usage.output_tokens === 0) return "anthropic-refusal";
  // Anthropic's premiums have other rates than OpenAI's of the same names, and one call can have several.
  const region = textOf(usage.inference_geo);
  const premiums = [textOf(usage.speed), textOf(usage.service_tier), STANDARD_REGIONS.has(region) ? undefined : region]
    .map(unusual)
    .filter(Boolean);
  return premiums.length > 0 ? `anthropic-${premiums.join("-")}` : undefined;
}

function unusual(name: string | undefined): string | undefined {
  const tier = name?.toLowerCase();
  if (tier === undefined || STANDARD_TIERS.has(tier)) return undefined;
  return TIER_NAME.test(tier) ? tier : "unknown";
}
