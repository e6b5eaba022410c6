import { type Json, type JsonObject, member } from "../../formats/json.js";
import { type Answerer, answerer, listAt, objectAt, servedModel, tokensIn } from "../answers.js";
import { type MockFormat, Refusal } from "../types.js";

const USD_PER_TOKEN = 0.1 / 1e6;
const USD_PER_CACHED_TOKEN = 0.01 / 1e6;

export const openai: MockFormat = {
  answer(call) {
    const { input, prompt_cache_key } = call.body;
    const questions = listAt(call.body.questions, "questions");
    const model = servedModel(call, "gpt-6-luna");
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

function answerOne(sent: Json, field: string, answer: Answerer): JsonObject {
  const question = objectAt(sent, field);
  const { type, instructions } = question;
  const name = typeof question.name === "string" ? question.name : null;
  if (type !== "predicate" && type !== "choice" && type !== "score") {
    throw new Refusal(400, `${field}.type must be predicate, choice or score`);
  }
  const list = type === "choice" ? "choices" : "levels";
  const items = type === "predicate" ? [{}, {}] : listAt(question[list], `${field}.${list}`);
  const given = answer({ name, type: type === "predicate" ? "noul" : type, instructions, size: items.length });
  if (!given) return { type: "refusal", name };
  const { best, confidence, score } = given;
  if (type === "predicate") return { type, name, probability: given.probabilities[0] ?? null };
  const probabilities = items.map((item, index): JsonObject => {
    const { value = null, label = null } = objectAt(item, `${field}.${list}[${index}]`);
    const probability = given.probabilities[index] ?? null;
    return type === "choice" ? { value, probability } : { value: index, label, probability };
  });
  if (type === "score") return { type, name, score, confidence, probabilities };
  return { type, name, choice: probabilities[best]?.value ?? null, confidence, probabilities };
}

/** Where the input is one JSON part, that is the state, as systemone would have it. */
function dataIn(input: Json | undefined): Json | undefined {
  const only = (list: Json | undefined): Json | undefined =>
    Array.isArray(list) && list.length === 1 ? list[0] : undefined;
  return member(only(member(only(input), "content")), "data");
}
