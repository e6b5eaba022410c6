import { type JsonObject, member, textOf } from "../json.js";
import type { Usage } from "../types.js";
import { chargeInBody } from "./charges.js";
import { addToolUse } from "./extras.js";
import { tokensIn } from "./tokens.js";

const STANDARD_TIERS = new Set(["default", "standard", "auto", "on_demand", "unspecified"]);
const TIER_NAME = /^[\w-]{1,32}$/;

/** All that bears on a call's cost, from a reply of any kind and any vendor. */
export function usageIn(body: JsonObject): Usage {
  const usage = tokensIn(body);
  addToolUse(usage, body);
  usage.reported_cost_usd = chargeInBody(body);
  usage.service_tier = tierIn(body);
  return usage;
}

function tierIn({ service_tier, usage, usageMetadata }: JsonObject): string | undefined {
  const tier = unusual(textOf(service_tier ?? member(usageMetadata, "serviceTier")));
  if (tier || !usage) return tier;
  // Anthropic's premiums have other rates than OpenAI's of the same names.
  const region = member(usage, "inference_geo") === "us" ? "us" : undefined;
  const premium = unusual(textOf(member(usage, "speed"))) ?? unusual(textOf(member(usage, "service_tier"))) ?? region;
  return premium && `anthropic-${premium}`;
}

function unusual(name: string | undefined): string | undefined {
  const tier = name?.toLowerCase();
  if (tier === undefined || STANDARD_TIERS.has(tier)) return undefined;
  return TIER_NAME.test(tier) ? tier : "unknown";
}
