import { objectAt, requestedModel, tokensIn } from "../answers.js";
import { chatOf, TEXT, WORDS } from "../chat.js";
import type { MockFormat } from "../types.js";
import { answerQuestions } from "./systemone.js";

const USD_PER_TOKEN = 0.1 / 1e6;

export const gemini: MockFormat = {
  answer(call) {
    const { input } = call.body;
    const questions = objectAt(call.body.questions, "questions");
    const model = call.settings.model ?? requestedModel(call.body, "gemini-decision-1");
    const inputTokens = tokensIn([input ?? null, questions]);
    const usage = { total_input_tokens: inputTokens, total_output_tokens: 0, total_tokens: inputTokens };
    return {
      body: { answers: answerQuestions(call, { state: input, model }, questions, 4), usage },
      bill: { decisions: Object.keys(questions).length, inputTokens, usd: inputTokens * USD_PER_TOKEN },
    };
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
