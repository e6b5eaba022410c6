import { servedModel } from "../answers.js";
import { chatOf, TEXT, WORDS } from "../chat.js";
import type { MockFormat } from "../types.js";
import { decide } from "./systemone.js";

export const gemini: MockFormat = {
  answer(call) {
    const { input: state, questions } = call.body;
    const model = servedModel(call, "gemini-decision-1");
    const { answers, bill } = decide(call, { state, model, questions }, { decimals: 4, usdPerMillion: 0.1 });
    const usage = { total_input_tokens: bill.inputTokens, total_output_tokens: 0, total_tokens: bill.inputTokens };
    return { body: { answers, usage }, bill };
  },
  errorBody: (message, code) => ({ error: { code, message, status: code >= 500 ? "INTERNAL" : "INVALID_ARGUMENT" } }),
};

/** `generateContent`, whose every streamed chunk has the usage so far. Half of its output is thought. */
export const geminiChat: MockFormat = {
  answer(call) {
    const requested = /\/models\/([^:]+):/.exec(call.path)?.[1];
    const { model, fresh, cached, bill } = chatOf(call, call.body.systemInstruction, call.body.contents, requested);
    const chunk = (text: string, output: number): object => ({
      candidates: [
        { content: { role: "model", parts: [{ text }] }, finishReason: output === WORDS.length ? "STOP" : undefined },
      ],
      modelVersion: model,
      usageMetadata: {
        promptTokenCount: fresh + cached,
        cachedContentTokenCount: cached,
        candidatesTokenCount: Math.ceil(output / 2),
        thoughtsTokenCount: Math.floor(output / 2),
      },
    });
    if (!call.path.endsWith(":streamGenerateContent")) return { body: chunk(TEXT, WORDS.length), bill };
    return { events: WORDS.map((word, index) => `data: ${JSON.stringify(chunk(word, index + 1))}\r\n\r\n`), bill };
  },
  errorBody: gemini.errorBody,
};
