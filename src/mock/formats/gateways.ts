import type { Json, JsonObject } from "../../formats/json.js";
import { objectAt, requestedModel, tokensIn } from "../answers.js";
import type { MockFormat } from "../types.js";
import { openai } from "./openai.js";
import { answerQuestions } from "./systemone.js";

const USD_PER_TOKEN = { vercel: 0.042 / 1e6, cloudflare: 0.24 / 1e6 };

/** Vercel's own dialect, in which a noul is a `boolean`. */
export const vercel: MockFormat = {
  answer(call) {
    const state = call.body.stateParts ?? call.body.state;
    const model =
      call.settings.model ?? requestedModel(call.body, String(call.headers["ai-model-id"] ?? "typesafe-ai/jev"));
    const asked = objectAt(call.body.questions, "questions");
    const questions = mapValues(asked, (question) =>
      question.type === "boolean" ? { ...question, type: "noul" } : question,
    );
    const given = answerQuestions(call, { state, model }, questions, 2);
    const refusals = mapValues(asked, () => ({ type: "refusal" }));
    const answers = mapValues(given, (answer) =>
      answer.type === "noul" ? { type: "boolean", probability: answer.noul ?? null } : answer,
    );
    const inputTokens = tokensIn([state ?? null, asked]);
    const cost = (inputTokens * USD_PER_TOKEN.vercel).toFixed(12);
    return {
      body: {
        model,
        answers: { ...refusals, ...answers },
        usage: { inputTokens, outputTokens: 0 },
        providerMetadata: { gateway: { cost, generationId: `gen_${call.id}` } },
      },
      bill: { decisions: Object.keys(asked).length, inputTokens, usd: Number(cost) },
    };
  },
  errorBody: openai.errorBody,
};

function mapValues(byName: JsonObject, change: (value: JsonObject) => Json): JsonObject {
  return Object.fromEntries(
    Object.entries(byName).map(([name, value]) => [name, change(objectAt(value, `questions.${name}`))]),
  );
}

/** Cloudflare's own models are named in the path. A partner's request is under `input`, and its reply one level deeper. */
export const cloudflare: MockFormat = {
  answer(call) {
    const inPath = /\/ai\/run\/(.+)/.exec(call.path)?.[1];
    const { state, questions } = inPath ? call.body : objectAt(call.body.input, "input");
    const asked = objectAt(questions, "questions");
    const model =
      call.settings.model ?? (inPath ? decodeURIComponent(inPath) : requestedModel(call.body, "typesafe/jev"));
    const inputTokens = tokensIn([state ?? null, asked]);
    const result = {
      model,
      answers: answerQuestions(call, { state, model }, asked, 4),
      usage: { input_tokens: inputTokens, output_tokens: 0 },
    };
    return {
      headers: { "cf-ray": `${call.id.slice(0, 16)}-AMS` },
      body: { result: inPath ? result : { state: "Completed", result }, success: true, errors: [], messages: [] },
      bill: { decisions: Object.keys(asked).length, inputTokens, usd: inputTokens * USD_PER_TOKEN.cloudflare },
    };
  },
  errorBody: (message, code) => ({ result: null, success: false, errors: [{ code, message }], messages: [] }),
};
