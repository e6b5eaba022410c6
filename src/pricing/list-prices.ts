import type { ModelPrice, PriceOptions } from "@pydantic/genai-prices";
import { catalogue } from "../formats/billing/catalogue.js";
import { type BilledCall, chargeAt, extrasOf, tokenCharge } from "./charge.js";
import { decisionPrice } from "./decision-prices.js";
import type { Rates } from "./types.js";

/** List prices change at midnight, and a few with the half hour. */
const PERIOD_MS = 1_800_000;
const MAX_REMEMBERED = 4096;
/** The library keeps an alias at the version that it knew. */
const ALIAS = /-(latest|preview)$/i;
/** These always search the web, for a fee that the library lacks. */
const SEARCH_MODEL = /-search-(preview|api)/i;
/** Parts of a price for which decilog keeps no count. */
const UNCOUNTED = [
  "output_reasoning_mtok",
  "output_citation_mtok",
  "requests_kcount",
  "input_image_mtok",
  "input_video_mtok",
  "output_video_mtok",
];

interface Listing {
  model: string;
  options: PriceOptions;
  price: ModelPrice;
}

const remembered = new Map<string, { period: number; listing: Listing | undefined }>();

/** The vendor whose API is at a URL. Every one that the library knows is behind HTTPS, so no other URL loads it. */
export function priceListAt(url: string): string | undefined {
  return url.startsWith("https:") ? catalogue().findProvider({ providerApiUrl: url })?.id : undefined;
}

/** What a call cost at the vendor's list price on its date. NaN where that is not sure. */
export function listCharge(priceList: string, servedModel: string, call: BilledCall, at: number): number {
  const model = servedModel.replace(/^models\//, "");
  if (call.kind === "decision") {
    const own = decisionPrice(priceList, model);
    if (own) return chargeAt(own, call);
    if (ALIAS.test(model)) return Number.NaN;
  }
  // Images and speech are billed by much that their replies do not say.
  if (call.kind === "other" || call.input_tokens === undefined) return Number.NaN;
  const vendor = call.kind === "decision" && priceList === "openai" ? "openai-decisions" : priceList;
  const key = `${vendor} ${call.service_tier} ${model}`;
  const period = Math.floor(at / PERIOD_MS);
  let known = remembered.get(key);
  if (known?.period !== period) {
    if (remembered.size >= MAX_REMEMBERED) remembered.clear();
    known = { period, listing: lookUp(vendor, model, call.service_tier, at) };
    remembered.set(key, known);
  }
  const { listing } = known;
  if (!listing) return Number.NaN;
  const forText = tokenCharge(call, (inputTokens) => ratesIn(listing.price, inputTokens));
  return Number.isNaN(forText) || extrasOf(call).length === 0 ? forText : chargeWithExtras(listing, call);
}

function lookUp(vendor: string, model: string, tier: string | undefined, at: number): Listing | undefined {
  const { calcPrice } = catalogue();
  const standard = { providerId: vendor, timestamp: new Date(at) };
  const options = tier === undefined ? standard : { ...standard, priceContext: { service_tier: tier } };
  const price = calcPrice({}, model, options)?.model_price;
  if (!price || SEARCH_MODEL.test(model) || UNCOUNTED.some((part) => part in price)) return undefined;
  // The library gives the standard price for a tier that it does not know.
  if (tier !== undefined && price.input_mtok === calcPrice({}, model, standard)?.model_price.input_mtok)
    return undefined;
  return { model, options, price };
}

function ratesIn(price: ModelPrice, inputTokens: number): Rates {
  const rate = (part: string): number | undefined => {
    const listed = price[part];
    if (typeof listed !== "object") return listed;
    return listed.tiers.findLast(({ start }) => inputTokens > start)?.price ?? listed.base;
  };
  // A model that is free has a price with no parts.
  const input = rate("input_mtok") ?? (Object.keys(price).length === 0 ? 0 : Number.NaN);
  return {
    input,
    cached: rate("cache_read_mtok") ?? input,
    written: rate("cache_write_mtok") ?? input,
    writtenForAnHour: rate("cache_write_1h_mtok") ?? Number.NaN,
    output: rate("output_mtok") ?? 0,
  };
}

/** Such calls are few, so the library does the sum. It would bill at nothing, or as text, what it has no rate for. */
function chargeWithExtras({ model, options, price }: Listing, call: BilledCall): number {
  const extras = extrasOf(call);
  const isListed = (extra: string): boolean => `${extra}_kcount` in price || extra.replace(/tokens$/, "mtok") in price;
  if (call.extra_usage?.largest_pass_tokens || !extras.every(([extra]) => isListed(extra))) return Number.NaN;
  const {
    input_tokens,
    output_tokens,
    cached_tokens: cache_read_tokens,
    cache_write_tokens,
    cache_write_1h_tokens,
  } = call;
  const usage = { input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cache_write_1h_tokens };
  try {
    return (
      catalogue().calcPrice({ ...usage, ...Object.fromEntries(extras) }, model, options)?.total_price ?? Number.NaN
    );
  } catch {
    // The counts do not add up, or leave open how many of the cached tokens were audio.
    return Number.NaN;
  }
}
