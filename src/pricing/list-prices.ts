import type { ModelPrice, PriceOptions } from "@pydantic/genai-prices";
import { catalogue } from "../formats/billing/catalogue.js";
import { type BilledCall, chargeAt, extrasOf } from "./charge.js";
import type { Price } from "./types.js";

/** List prices change at midnight, and a few with the half hour. */
const PERIOD_MS = 1_800_000;
const MAX_REMEMBERED = 4096;
/** The library keeps an alias at the version that it knew. */
const ALIAS = /-(latest|preview)$/i;
/** These always search the web, for a fee that the library lacks. */
const SEARCH_MODEL = /-search-(preview|api)/i;
/** Parts of a price for which decilog keeps no count. */
const UNCOUNTED = /^(output_(reasoning|citation|video)|input_(image|video))_mtok$|^requests_kcount$/;

interface Listing {
  parts: ModelPrice;
  options: PriceOptions;
  /** The rates of text, for a call with up to `flatUpTo` input tokens. */
  rates: Price;
  flatUpTo: number;
}

const remembered = new Map<string, { period: number; listing: Listing | undefined }>();

/** The vendor whose API is at a URL. Every one that the library knows is behind HTTPS, so no other URL loads it. */
export function priceListAt(url: string): string | undefined {
  return url.startsWith("https:") ? catalogue().findProvider({ providerApiUrl: url })?.id : undefined;
}

/** What a call cost, in its tier, at the library's price on its date. NaN where that is not sure. */
export function listCharge(priceList: string, model: string, call: BilledCall, at: number): number {
  const isDecision = call.kind === "decision";
  // Images and speech are billed by much that their replies do not say.
  if (call.kind === "other" || call.input_tokens === undefined || (isDecision && ALIAS.test(model))) return Number.NaN;
  const vendor = isDecision && priceList === "openai" ? "openai-decisions" : priceList;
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
  const isFlat = (call.extra_usage?.largest_pass_tokens ?? call.input_tokens) <= listing.flatUpTo;
  return isFlat && extrasOf(call).length === 0 ? chargeAt(listing.rates, call) : chargeByLibrary(listing, model, call);
}

function lookUp(providerId: string, model: string, tier: string | undefined, at: number): Listing | undefined {
  const { calcPrice } = catalogue();
  const standard = { providerId, timestamp: new Date(at) };
  const options = tier === undefined ? standard : { ...standard, priceContext: { service_tier: tier } };
  const parts = calcPrice({}, model, options)?.model_price;
  if (!parts || SEARCH_MODEL.test(model) || Object.keys(parts).some((part) => UNCOUNTED.test(part))) return undefined;
  // The library gives the standard price for a tier that it does not know.
  if (tier && parts.input_mtok === calcPrice({}, model, standard)?.model_price.input_mtok) return undefined;

  const base = (rate: ModelPrice[string]): number | undefined => (typeof rate === "object" ? rate.base : rate);
  const rates = {
    // A model that is free has a price with no parts.
    input: Object.keys(parts).length === 0 ? 0 : base(parts.input_mtok),
    cached_input: base(parts.cache_read_mtok),
    cache_write: base(parts.cache_write_mtok),
    cache_write_1h: base(parts.cache_write_1h_mtok),
    output: base(parts.output_mtok),
  };
  const steps = Object.values(parts).flatMap((rate) => (typeof rate === "object" ? rate.tiers : []));
  const flatUpTo = Math.min(...steps.map(({ start }) => start));
  return rates.input === undefined ? undefined : { parts, options, rates, flatUpTo };
}

/** For the few calls that are long or use more than text. It would bill at nothing what it has no rate or count for. */
function chargeByLibrary({ parts, options, rates }: Listing, model: string, call: BilledCall): number {
  const { input_tokens, output_tokens, cached_tokens, cache_write_tokens, cache_write_1h_tokens, extra_usage } = call;
  const hasRate = (count: string): boolean => `${count}_kcount` in parts || count.replace(/tokens$/, "mtok") in parts;
  const special = Object.keys({ ...extra_usage, ...(cache_write_1h_tokens && { cache_write_1h_tokens }) });
  if (!special.every(hasRate) || Number.isNaN(chargeAt(rates, { ...call, extra_usage: undefined }))) return Number.NaN;
  const usage = {
    input_tokens,
    output_tokens,
    cache_read_tokens: cached_tokens,
    cache_write_tokens,
    cache_write_1h_tokens,
  };
  try {
    return catalogue().calcPrice({ ...usage, ...extra_usage }, model, options)?.total_price ?? Number.NaN;
  } catch {
    // The counts leave open how many of the cached tokens were audio.
    return Number.NaN;
  }
}
