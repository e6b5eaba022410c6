import type { Json, JsonObject } from "../../formats/json.js";
import { type Answer, answerer, keyed, labelsOf, listAt, objectAt, requestedModel, tokensIn } from "../answers.js";
import { type MockCall, type MockFormat, type MockQuestion, Refusal } from "../types.js";

const USD_PER_TOKEN = 0.042 / 1e6;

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
      const asked = objectAt(questions ?? PRESET_QUESTIONS, "questions");
      const answers = answerQuestions(call, { state, model }, asked, dialect.decimals);
      const inputTokens = tokensIn([state ?? null, asked]);
      const usd = dialect.local ? 0 : inputTokens * USD_PER_TOKEN;
      const usage = { input_tokens: inputTokens, output_tokens: 0, cost: dialect.reportsCost ? usd : undefined };
      return {
        headers: dialect.idHeader ? { [dialect.idHeader]: `req_${call.id}` } : {},
        body: { model, answers, usage },
        bill: { decisions: Object.keys(asked).length, inputTokens, usd },
      };
    },
    errorBody: (message) => (dialect.local ? { error: message } : { detail: message }),
  };
}

/** The `answers` object for a `questions` object. */
export function answerQuestions(
  call: MockCall,
  about: { state: Json | undefined; model: string },
  questions: JsonObject,
  decimals: number,
): JsonObject {
  const answer = answerer(call, about, decimals);
  const entries = Object.entries(questions).flatMap(([name, question]): [string, Json][] => {
    const reply = answerOne(name, objectAt(question, `questions.${name}`), answer);
    return reply ? [[name, reply]] : [];
  });
  return Object.fromEntries(entries);
}

function answerOne(
  name: string,
  { type, instructions, criteria }: JsonObject,
  answer: (question: MockQuestion) => Answer | undefined,
): JsonObject | undefined {
  const field = `questions.${name}.criteria`;
  switch (type) {
    case "noul": {
      const given = answer({ name, type, instructions, size: 2 });
      return given && { type, noul: given.probabilities[0] ?? null };
    }
    case "choice": {
      const labels = labelsOf(criteria, field);
      const given = answer({ name, type, instructions, size: labels.length });
      if (!given) return undefined;
      const probabilities = keyed(labels, given.probabilities);
      return { type, choice: labels[given.best] ?? null, confidence: given.confidence, probabilities };
    }
    case "score": {
      const levels = listAt(criteria, field);
      const given = answer({ name, type, instructions, size: levels.length });
      if (!given) return undefined;
      const indexes = Object.keys(levels);
      const probabilities = keyed(indexes, given.probabilities);
      return { type, score: given.score, confidence: given.confidence, probabilities, legend: keyed(indexes, levels) };
    }
    case "box":
      return { type, box: { top: 0.25, bottom: 0.75, left: 0.25, right: 0.75 }, confidence: null };
    default:
      throw new Refusal(422, `questions.${name}.type must be noul, choice, score or box`);
  }
}
