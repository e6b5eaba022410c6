import { requestedModel, tokensIn } from "../answers.js";
import { chatOf, sse, TEXT, WORDS } from "../chat.js";
import type { MockFormat } from "../types.js";
import { openai } from "./openai.js";

const USD_PER_EMBEDDED_TOKEN = 0.02 / 1e6;
const DIMENSIONS = 8;

export const responses: MockFormat = {
  answer(call) {
    const { instructions, input, stream, service_tier = "default" } = call.body;
    const { model, fresh, cached, bill } = chatOf(call, instructions, input);
    const head = { id: `resp_${call.id}`, object: "response", model, error: null, service_tier };
    const content = [{ type: "output_text", text: TEXT, annotations: [] }];
    const usage = {
      input_tokens: fresh + cached,
      input_tokens_details: { cached_tokens: cached },
      output_tokens: WORDS.length,
      total_tokens: fresh + cached + WORDS.length,
    };
    const response = { ...head, status: "completed", output: [{ type: "message", role: "assistant", content }], usage };
    const headers = { "x-request-id": `req_${call.id}` };
    if (stream !== true) return { headers, body: response, bill };
    const events = [
      { type: "response.created", response: { ...head, status: "in_progress", output: [], usage: null } },
      ...WORDS.map((delta) => ({ type: "response.output_text.delta", delta })),
      { type: "response.completed", response },
    ];
    return { headers, events: events.map(sse), bill };
  },
  errorBody: openai.errorBody,
};

export const embeddings: MockFormat = {
  answer({ body, id }) {
    const inputs = [body.input ?? ""].flat();
    const vector = Float32Array.from({ length: Number(body.dimensions ?? DIMENSIONS) }, (_, index) => Math.sin(index));
    const embedding = body.encoding_format === "base64" ? Buffer.from(vector.buffer).toString("base64") : [...vector];
    const inputTokens = tokensIn(inputs);
    return {
      headers: { "x-request-id": `req_${id}` },
      body: {
        object: "list",
        data: inputs.map((_, index) => ({ object: "embedding", index, embedding })),
        model: requestedModel(body, "text-embedding-3-small"),
        usage: { prompt_tokens: inputTokens, total_tokens: inputTokens },
      },
      bill: { inputTokens, usd: inputTokens * USD_PER_EMBEDDED_TOKEN },
    };
  },
  errorBody: openai.errorBody,
};
