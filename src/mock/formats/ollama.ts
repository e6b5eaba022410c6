import { requestedModel, tokensIn } from "../answers.js";
import { TEXT, WORDS } from "../chat.js";
import type { MockFormat, MockReply } from "../types.js";
import { ollama } from "./systemone.js";

export function ndjson(lines: object[]): MockReply {
  return { events: lines.map((line) => `${JSON.stringify(line)}\n`), contentType: "application/x-ndjson" };
}

/** `/api/chat` and `/api/generate`, which stream unless told not to. With nothing to answer, they load the model. */
export const ollamaChat: MockFormat = {
  answer({ path, body }) {
    const model = requestedModel(body, "llama");
    const saying = (content: string): object =>
      path.endsWith("/chat") ? { model, message: { role: "assistant", content } } : { model, response: content };
    const prompt = body.messages ?? body.prompt;
    if (!prompt || String(prompt) === "") return { body: { ...saying(""), done: true, done_reason: "load" } };
    const bill = { inputTokens: tokensIn(prompt), outputTokens: WORDS.length };
    const end = { done: true, done_reason: "stop", prompt_eval_count: bill.inputTokens, eval_count: bill.outputTokens };
    if (body.stream === false) return { body: { ...saying(TEXT), ...end }, bill };
    return { ...ndjson([...WORDS.map((word) => ({ ...saying(word), done: false })), { ...saying(""), ...end }]), bill };
  },
  errorBody: ollama.errorBody,
};

export const ollamaEmbed: MockFormat = {
  answer({ body }) {
    const inputs = [body.input ?? ""].flat();
    const inputTokens = tokensIn(inputs);
    const embeddings = inputs.map(() => [0.6, 0.8]);
    return {
      body: { model: requestedModel(body, "embed"), embeddings, prompt_eval_count: inputTokens },
      bill: { inputTokens },
    };
  },
  errorBody: ollama.errorBody,
};
