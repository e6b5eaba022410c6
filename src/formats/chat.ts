import type { EventReader, ReplyReading, WireFormat } from "./format.js";
import { isObject, type Json, type JsonObject, member, textOf } from "./json.js";
import { openaiDecisions } from "./openai-decisions.js";
import type { Usage } from "./types.js";
import { countOf, dollarsOf } from "./usage.js";

/** OpenAI chat completions and Anthropic messages, plain or streamed. A call has usage and no decisions. */
export const chat: WireFormat = {
  idHeaders: ["x-reef-agent-record-id", "x-request-id", "request-id"],
  bulkField: "messages",
  tagHeaderPrefix: "x-reef-tag-",
  appSetting: "OPENAI_BASE_URL={url}/v1 ANTHROPIC_BASE_URL={url}",

  readRequest({ model, messages }) {
    return Array.isArray(messages) ? { model: textOf(model) } : undefined;
  },

  readReply(body) {
    if (body.choices !== undefined || body.content !== undefined || body.usage !== undefined) {
      return replyOf(textOf(body.model), usageOf(body.usage), receiptIn(body));
    }
    // `count_tokens` gives a bare count of tokens that were never used or billed.
    return countOf(body.input_tokens) === undefined ? undefined : replyOf(undefined, { reported_cost_usd: 0 });
  },

  readEvents,
  errorBody: openaiDecisions.errorBody,
};

function readEvents(): EventReader {
  let model: string | undefined;
  let receipt: string | undefined;
  // Anthropic's closing event may repeat any count of its opening one, and the input is their sum.
  const counts: JsonObject = {};
  return {
    read(data) {
      if (data === "[DONE]") return true;
      const event = parsed(data);
      if (!isObject(event)) return false;
      const message = isObject(event.message) ? event.message : event;
      model = textOf(message.model) ?? model;
      receipt = receiptIn(event) ?? receipt;
      if (isObject(message.usage)) {
        for (const field of USAGE_FIELDS) counts[field] = message.usage[field] ?? counts[field] ?? null;
      }
      return event.type === "message_stop";
    },
    soFar: () => replyOf(model, usageOf(counts), receipt),
  };
}

const USAGE_FIELDS = [
  "prompt_tokens",
  "prompt_tokens_details",
  "completion_tokens",
  "input_tokens",
  "cache_read_input_tokens",
  "cache_creation_input_tokens",
  "output_tokens",
  "cost",
];

function usageOf(usage: Json | undefined): Usage {
  if (!isObject(usage)) return {};
  const read = countOf(usage.cache_read_input_tokens);
  const written = countOf(usage.cache_creation_input_tokens);
  const uncached = countOf(usage.input_tokens);
  // OpenAI counts cached tokens inside its input; Anthropic counts them beside it.
  const anthropicInput = uncached === undefined ? undefined : countOf(uncached + (read ?? 0) + (written ?? 0));
  return {
    input_tokens: countOf(usage.prompt_tokens) ?? anthropicInput,
    cached_tokens: countOf(member(usage.prompt_tokens_details, "cached_tokens")) ?? read,
    cache_write_tokens: countOf(member(usage.prompt_tokens_details, "cache_write_tokens")) ?? written,
    output_tokens: countOf(usage.completion_tokens) ?? countOf(usage.output_tokens),
    reported_cost_usd: dollarsOf(usage.cost),
  };
}

function replyOf(model: string | undefined, usage: Usage, receipt?: string): ReplyReading {
  return { model, usage, receipt, answerTo: () => "unanswered" };
}

function receiptIn(body: JsonObject): string | undefined {
  return textOf(member(body.reef, "agent_record_id"));
}

function parsed(data: string): Json | undefined {
  try {
    return JSON.parse(data);
  } catch {
    return undefined;
  }
}
