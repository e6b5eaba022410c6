import { mapValues, objectAt, servedModel } from "../answers.js";
import type { MockFormat } from "../types.js";
import { openai } from "./openai.js";
import { decide } from "./systemone.js";

/** Vercel's own dialect, in which a noul is a `boolean`. */
export const vercel: MockFormat = {
  answer(call) {
    const state = call.body.stateParts ?? call.body.state;
    const model = servedModel(call, String(call.headers["ai-model-id"] ?? "typesafe-ai/jev"));
    const questions = mapValues(call.body.questions, "questions", (question) =>
      question.type === "boolean" ? { ...question, type: "noul" } : question,
    );
    const { answers, bill } = decide(call, { state, model, questions }, { decimals: 2, usdPerMillion: 0.042 });
    const respelled = mapValues(answers, "answers", (answer) =>
      answer.type === "noul" ? { type: "boolean", probability: answer.noul ?? null } : answer,
    );
    const body = {
      model,
      answers: { ...mapValues(questions, "questions", () => ({ type: "refusal" })), ...respelled },
      usage: { inputTokens: bill.inputTokens, outputTokens: 0 },
      providerMetadata: { gateway: { cost: bill.usd.toFixed(12), generationId: `gen_${call.id}` } },
    };
    return { body, bill };
  },
  errorBody: openai.errorBody,
};

/** Cloudflare's own models are named in the path. A partner's request is under `input`, and its reply one level deeper. */
export const cloudflare: MockFormat = {
  answer(call) {
    const inPath = /\/ai\/run\/(.+)/.exec(call.path)?.[1];
    const { state, questions } = inPath ? call.body : objectAt(call.body.input, "input");
    const model = inPath ? (call.settings.model ?? decodeURIComponent(inPath)) : servedModel(call, "typesafe/jev");
    const { answers, bill } = decide(call, { state, model, questions }, { decimals: 4, usdPerMillion: 0.24 });
    const result = { model, answers, usage: { input_tokens: bill.inputTokens, output_tokens: 0 } };
    return {
      headers: { "cf-ray": `${call.id.slice(0, 16)}-AMS` },
      body: { result: inPath ? result : { state: "Completed", result }, success: true, errors: [], messages: [] },
      bill,
    };
  },
  errorBody: (message, code) => ({ result: null, success: false, errors: [{ code, message }], messages: [] }),
};
