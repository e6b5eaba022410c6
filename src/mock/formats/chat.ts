import { objectAt } from "../answers.js";
import { readChat, sse, TEXT, WORDS } from "../chat.js";
import type { Bill, MockCall, MockFormat, MockReply } from "../types.js";
import { openai } from "./openai.js";

/** OpenAI's chat completions, with Reef's receipt. */
export const chatCompletions: MockFormat = {
  answer(call) {
    const { model, fresh, cached, bill } = readChat(call);
    const head = {
      id: `chatcmpl-${call.id}`,
      created: Math.floor(Date.now() / 1000),
      model,
      service_tier: call.body.service_tier,
    };
    const usage = {
      prompt_tokens: fresh + cached,
      prompt_tokens_details: { cached_tokens: cached },
      completion_tokens: WORDS.length,
      total_tokens: fresh + cached + WORDS.length,
    };
    if (call.body.stream !== true) {
      const choices = [{ index: 0, message: { role: "assistant", content: TEXT }, finish_reason: "stop" }];
      return plainReply(call, { ...head, object: "chat.completion", choices, usage }, bill);
    }
    const wantsUsage = objectAt(call.body.stream_options ?? {}, "stream_options").include_usage === true;
    const chunks = [
      ...WORDS.map((content) => ({
        choices: [{ index: 0, delta: { role: "assistant", content }, finish_reason: null }],
      })),
      { choices: [{ index: 0, delta: {}, finish_reason: "stop" }] },
      ...(wantsUsage ? [{ choices: [], usage }] : []),
      { choices: [], reef: { agent_record_id: call.id } },
    ];
    const data = chunks.map((chunk) => JSON.stringify({ ...head, object: "chat.completion.chunk", ...chunk }));
    return { events: [...data, "[DONE]"].map((text) => `data: ${text}\n\n`), bill };
  },
  errorBody: openai.errorBody,
};

/** Anthropic's messages, with Reef's receipt. */
export const messages: MockFormat = {
  answer(call) {
    const { model, fresh, cached, bill } = readChat(call);
    const usage = { input_tokens: fresh, cache_read_input_tokens: cached, cache_creation_input_tokens: 0 };
    const head = { id: `msg_${call.id}`, type: "message", role: "assistant", model, stop_sequence: null };
    const end = { stop_reason: "end_turn", stop_sequence: null };
    const output = { output_tokens: WORDS.length };
    if (call.body.stream !== true) {
      const content = [{ type: "text", text: TEXT }];
      return plainReply(call, { ...head, ...end, content, usage: { ...usage, ...output } }, bill);
    }
    const events = [
      { type: "message_start", message: { ...head, content: [], usage: { ...usage, output_tokens: 1 } } },
      { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
      ...WORDS.map((text) => ({ type: "content_block_delta", index: 0, delta: { type: "text_delta", text } })),
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: end, usage: output },
      { type: "message_stop", reef: { agent_record_id: call.id } },
    ];
    return { events: events.map(sse), bill };
  },
  errorBody: (message) => ({ type: "error", error: { type: "api_error", message } }),
};

export const countTokens: MockFormat = {
  answer: (call) => ({ body: { input_tokens: readChat(call).bill.inputTokens } }),
  errorBody: messages.errorBody,
  isFree: true,
};

function plainReply(call: MockCall, body: unknown, bill: Partial<Bill>): MockReply {
  return { headers: { "x-reef-agent-record-id": call.id }, body, bill };
}
