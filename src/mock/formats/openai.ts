import { type Json, type JsonObject, member } from "../../formats/json.js";
import { type Answer, answerer, listAt, objectAt, requestedModel, tokensIn } from "../answers.js";
import { type MockFormat, type MockQuestion, Refusal } from "../types.js";

const USD_PER_TOKEN = 0.1 / 1e6;
const USD_PER_CACHED_TOKEN = 0.01 / 1e6;

export const openai: MockFormat = {
  answer(call) {
    const { input, prompt_cache_key } = call.body;
    const questions = listAt(call.body.questions, "questions");
    const model = call.settings.model ?? requestedModel(call.body, "gpt-6-luna");
    const answer = answerer(call, { state: dataIn(input) ?? input, model }, 2);
    const answers = questions.map((question, index) => answerOne(question, `questions[${index}]`, answer));
    // A call that names a cache finds its questions there.
    const cached = prompt_cache_key ? tokensIn(questions) : 0;
    const inputTokens = tokensIn(input) + tokensIn(questions);
    const usage = {
      input_tokens: inputTokens,
      input_tokens_details: { cached_tokens: cached, cache_write_tokens: 0 },
      output_tokens: 0,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: inputTokens,
    };
    const usd = (inputTokens - cached) * USD_PER_TOKEN + cached * USD_PER_CACHED_TOKEN;
    return {
      headers: { "x-request-id": `req_${call.id}` },
      body: { model, answers, usage },
      bill: { decisions: questions.length, inputTokens, usd },
    };
  },
  errorBody: (message, status) => ({
    error: { message, type: status >= 500 ? "server_error" : "invalid_request_error", code: null, param: null },
  }),
};

function answerOne(question: Json, field: string, answer: (question: MockQuestion) => Answer | undefined): JsonObject {
  const { type, instructions, choices, levels, name: sentName } = objectAt(question, field);
  const name = typeof sentName === "string" ? sentName : null;
  const refusal = { type: "refusal", name };
  switch (type) {
    case "predicate": {
      const given = answer({ name, type: "noul", instructions, size: 2 });
      return given ? { type, name, probability: given.probabilities[0] ?? null } : refusal;
    }
    case "choice": {
      const values = pluck(choices, `${field}.choices`, "value");
      const given = answer({ name, type, instructions, size: values.length });
      if (!given) return refusal;
      const probabilities = values.map((value, index) => ({ value, probability: given.probabilities[index] ?? null }));
      return { type, name, choice: values[given.best] ?? null, confidence: given.confidence, probabilities };
    }
    case "score": {
      const labels = pluck(levels, `${field}.levels`, "label");
      const given = answer({ name, type, instructions, size: labels.length });
      if (!given) return refusal;
      const probabilities = labels.map((label, value) => ({
        value,
        label,
        probability: given.probabilities[value] ?? null,
      }));
      return { type, name, score: given.score, confidence: given.confidence, probabilities };
    }
    default:
      throw new Refusal(400, `${field}.type must be predicate, choice or score`);
  }
}

function pluck(list: Json | undefined, field: string, key: string): Json[] {
  return listAt(list, field).map((item, index) => objectAt(item, `${field}[${index}]`)[key] ?? null);
}

/** Where the input is one JSON part, that is the state, as systemone would have it. */
function dataIn(input: Json | undefined): Json | undefined {
  const only = (list: Json | undefined): Json | undefined =>
    Array.isArray(list) && list.length === 1 ? list[0] : undefined;
  return member(only(member(only(input), "content")), "data");
}
