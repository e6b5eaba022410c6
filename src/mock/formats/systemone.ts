import type { Json, JsonObject } from "../../formats/json.js";
import {
  type Answerer,
  answerer,
  keyed,
  labelsOf,
  listAt,
  mapValues,
  objectAt,
  requestedModel,
  tokensIn,
} from "../answers.js";
import { type Bill, type MockCall, type MockFormat, Refusal } from "../types.js";

/** How one vendor of this format differs from the others. */
interface Dialect {
  decimals: number;
  served(requested: string, state: Json | undefined): string;
  idHeader?: string;
  /** It runs on the user's machine: it bills nothing and reports errors under `error`. */
  local?: boolean;
  reportsCost?: boolean;
}

/** What a call that leaves its questions to an Ollaya preset is asked. */
const PRESET_QUESTIONS: JsonObject = {
  topic: { type: "choice", criteria: ["billing", "technical", "other"] },
  urgent: { type: "noul" },
  frustration: { type: "score", criteria: ["calm", "annoyed", "angry"] },
};

export const typesafe = systemone({
  decimals: 2,
  served: (requested) => (requested === "jev-latest" ? "jev-1.14.0" : requested),
  idHeader: "x-typesafe-request-id",
});

export const openrouter = systemone({
  decimals: 2,
  served: () => "typesafe/jev-1.13-20260917",
  idHeader: "x-generation-id",
  reportsCost: true,
});

export const ollama = systemone({ decimals: 15, served: (requested) => requested, local: true });

export const ollaya = systemone({
  decimals: 4,
  served(requested, state) {
    if (requested !== "laya") return requested;
    return /\P{ASCII}/u.test(JSON.stringify(state ?? "")) ? "laya:multilingual" : "laya:en";
  },
  local: true,
});

function systemone(dialect: Dialect): MockFormat {
  return {
    answer(call) {
      const { state, questions } = call.body;
      const model = call.settings.model ?? dialect.served(requestedModel(call.body, "jev-latest"), state);
      if (state === undefined && questions === undefined) {
        return { body: { model, answers: {}, usage: { input_tokens: 0, output_tokens: 0 }, done_reason: "load" } };
      }
      const tariff = { decimals: dialect.decimals, usdPerMillion: dialect.local ? 0 : 0.042 };
      const { answers, bill } = decide(call, { state, model, questions: questions ?? PRESET_QUESTIONS }, tariff);
      const usage = {
        input_tokens: bill.inputTokens,
        output_tokens: 0,
        cost: dialect.reportsCost ? bill.usd : undefined,
      };
      return {
        headers: dialect.idHeader ? { [dialect.idHeader]: `req_${call.id}` } : {},
        body: { model, answers, usage },
        bill,
      };
    },
    errorBody: (message) => (dialect.local ? { error: message } : { detail: message }),
  };
}

/** The answers to systemone's questions, which most other dialects only wrap, and the bill for them. */
export function decide(
  call: MockCall,
  { state, model, questions }: { state: Json | undefined; model: string; questions: Json | undefined },
  { decimals, usdPerMillion }: { decimals: number; usdPerMillion: number },
): { answers: JsonObject; bill: Pick<Bill, "decisions" | "inputTokens" | "usd"> } {
  const answer = answerer(call, { state, model }, decimals);
  const asked = objectAt(questions, "questions");
  const answers = mapValues(asked, "questions", (question, name) => answerOne(name, question, answer));
  const inputTokens = tokensIn([state ?? null, asked]);
  return {
    answers,
    bill: { decisions: Object.keys(asked).length, inputTokens, usd: (inputTokens * usdPerMillion) / 1e6 },
  };
}

function answerOne(
  name: string,
  { type, instructions, criteria }: JsonObject,
  answer: Answerer,
): JsonObject | undefined {
  if (type === "box") return { type, box: { top: 0.25, bottom: 0.75, left: 0.25, right: 0.75 }, confidence: null };
  if (type !== "noul" && type !== "choice" && type !== "score") {
    throw new Refusal(422, `questions.${name}.type must be noul, choice, score or box`);
  }
  const field = `questions.${name}.criteria`;
  const levels = type === "score" ? listAt(criteria, field) : [];
  const keys = type === "choice" ? labelsOf(criteria, field) : Object.keys(levels);
  const given = answer({ name, type, instructions, size: type === "noul" ? 2 : keys.length });
  if (!given) return undefined;
  const { best, confidence, score } = given;
  if (type === "noul") return { type, noul: given.probabilities[0] ?? null };
  const probabilities = keyed(keys, given.probabilities);
  if (type === "choice") return { type, choice: keys[best] ?? null, confidence, probabilities };
  return { type, score, confidence, probabilities, legend: keyed(keys, levels) };
}
