import type { KeysOf } from "./body/key-order.js";
import type { Question, WireFormat } from "./format.js";
import { isObject, type Json, member, textOf } from "./json.js";
import { choiceQuestion, type Level, namedOptions, noulQuestion, otherQuestion, scoreQuestion } from "./questions.js";
import { countOf, decisionUsage } from "./usage.js";

/** TypeSafe, Ollaya, Ollama and OpenRouter: questions and answers are objects keyed by name. */
export const systemone: WireFormat = {
  idHeaders: ["x-typesafe-request-id", "x-generation-id", "x-request-id"],
  bulkField: "state",
  appSetting: "TYPESAFE_BASE_URL={url}",

  readRequest({ model, state, questions, images, assets }, keysOf) {
    if (questions != null && !isObject(questions)) return undefined;
    const listed = questions ? keysOf(questions).map((name) => readQuestion(name, questions[name], keysOf)) : [];
    if (listed.length === 0 && state === undefined) return undefined;
    return {
      model: textOf(model),
      questions: listed.length > 0 ? listed : undefined,
      state,
      hasImages: isFilled(images) || isFilled(assets),
    };
  },

  readReply({ model, answers, usage, prompt_eval_cached_count }, request, keysOf) {
    if (!isObject(answers)) return undefined;
    const counts = decisionUsage(usage);
    counts.cached_tokens ??= countOf(prompt_eval_cached_count);
    const isPreset = request.questionCount === undefined;
    return {
      model: textOf(model),
      usage: counts,
      questions: isPreset ? keysOf(answers).map((name) => rebuildQuestion(name, answers[name], keysOf)) : undefined,
      answerTo({ name, type, keys }) {
        const answer = member(answers, name as string);
        if (!isObject(answer)) return "unanswered";
        if ((answer.type ?? type) !== type) return "wrong_type";
        return type === "noul" ? [answer.noul] : keys.map((key) => member(answer.probabilities, key));
      },
    };
  },

  errorBody: ({ message }) => ({ detail: message }),
};

/** A model in the app's own process may give its answers alone. A question may itself be named `answers`. */
export function areBareAnswers(response: Json): boolean {
  if (!isObject(response)) return false;
  const isAnswer = (value: Json): boolean => textOf(member(value, "type")) !== undefined;
  return isObject(response.answers) ? isAnswer(response.answers) : Object.values(response).some(isAnswer);
}

function readQuestion(name: string, question: Json | undefined, keysOf: KeysOf): Question {
  if (!isObject(question)) return { name, rejected: "unreadable" };
  const { type, instructions, criteria } = question;
  if (type === "noul") return noulQuestion(name, instructions, criteria);
  if (type === "choice") return choiceQuestion(name, instructions, namedOptions(criteria, keysOf));
  if (type === "score") return scoreQuestion(name, instructions, Array.isArray(criteria) ? criteria.map(level) : []);
  return otherQuestion(name, type);
}

/** A preset's wording stays on the server; its answer shows the rest. */
function rebuildQuestion(name: string, answer: Json | undefined, keysOf: KeysOf): Question {
  if (!isObject(answer)) return { name, rejected: "unreadable" };
  const { type = null, probabilities, legend } = answer;
  const keys = isObject(probabilities) ? keysOf(probabilities) : [];
  const descriptions = Array.isArray(legend) ? legend : keys.map((_, index) => member(legend, String(index)) ?? null);
  const criteria = type === "choice" ? keys : type === "score" ? descriptions : null;
  return readQuestion(name, { type, criteria }, keysOf);
}

function level(description: Json, index: number): Level {
  return { key: String(index), label: null, description };
}

function isFilled(value: Json | undefined): boolean {
  return typeof value === "object" && value !== null ? Object.keys(value).length > 0 : Boolean(value);
}
