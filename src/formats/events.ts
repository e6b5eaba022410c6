import { mayBeGrounded } from "./billing/extras.js";
import { isObject, type Json, type JsonObject, listOf, member } from "./json.js";

/** The members of an event that say what a call was and what it cost. */
const KEPT = new Set(
  `model modelVersion object status success error done done_reason finishReason choices candidates content output tools
   usageMetadata prompt_eval_count prompt_eval_cached_count eval_count service_tier provider_metadata providerMetadata
   reef answers results stop_reason container`.split(/\s+/),
);
const LAST_TYPES = new Set(["message_stop", "response.completed", "response.incomplete", "response.failed", "error"]);
const TELLING =
  /"(?:usage|usageMetadata|error|reef|provider_?[mM]etadata|finish_?[rR]eason|answers|results|groundingMetadata)"\s*:\s*[^n\s]|"done"\s*:\s*true|"(?:message_stop|error|response\.(?:completed|incomplete|failed))"\s*[,}]/;

/** False for an event that holds only more of the reply's text. */
export function worthParsing(eventText: string): boolean {
  return TELLING.test(eventText);
}

/** Folds a stream's events, in constant memory, into the reply that the same call would have had without streaming. */
export class FoldedEvents {
  readonly reply: JsonObject = {};
  /** The model has said that it is done, so the usage is no running count. */
  hasEnded = false;
  /** The usage is still the estimate that opens an Anthropic stream. */
  isOpeningUsage = false;

  /** True if it is the last event. */
  add(event: Json): boolean {
    if (!isObject(event)) return false;
    const { type } = event;
    const inner = type === "message_start" ? event.message : (event.response ?? event.interaction);
    const body = isObject(inner) ? inner : event;
    const { candidates } = this.reply;
    this.keep(event);
    if (body !== event) this.keep(body);
    if (type === "message_delta" && isObject(event.delta)) this.keep(event.delta);
    // Gemini may show its grounding in any event.
    if (listOf(candidates).some(mayBeGrounded)) this.reply.candidates = candidates as Json;
    if (type === "error" || member(body.x_groq, "error")) this.reply.error ??= true;

    const choice = listOf(body.choices)[0];
    const gateway = member(member(choice, "delta"), "provider_metadata");
    if (gateway) this.reply.provider_metadata = gateway;
    // Groq and Moonshot have their own places for it.
    const usage = body.usage ?? member(body.x_groq, "usage") ?? member(choice, "usage");
    if (isObject(usage)) {
      this.addUsage(usage);
      this.isOpeningUsage = type === "message_start";
    }

    const isLast = LAST_TYPES.has(type as string) || event.done === true || typeof event.error === "string";
    const finish =
      member(choice, "finish_reason") ?? member(listOf(body.candidates)[0], "finishReason") ?? body.finishReason;
    const isUsageChunk = isObject(usage) && Array.isArray(body.choices) && choice === undefined;
    this.hasEnded ||= (isLast && !event.error) || type === "message_delta" || isUsageChunk || Boolean(finish);
    return isLast;
  }

  private keep(members: JsonObject): void {
    for (const key in members) {
      const value = members[key];
      if (value != null && value !== "" && KEPT.has(key)) this.reply[key] = value;
    }
  }

  /** A later event may give only some of the counts, with null for the rest, or nothing but zeros. */
  private addUsage(usage: JsonObject): void {
    if (usage.prompt_tokens === 0 && !usage.completion_tokens && member(this.reply.usage, "prompt_tokens")) return;
    const given = Object.entries(usage).filter(([, count]) => count !== null);
    this.reply.usage = { ...(this.reply.usage as JsonObject), ...Object.fromEntries(given) };
  }
}

/** Unless it is asked for server-sent events, Gemini streams its events as one JSON array. */
export function foldedArray(events: readonly Json[]): JsonObject {
  const folded = new FoldedEvents();
  for (const event of events) folded.add(event);
  return folded.reply;
}
