import type { KeysOf } from "../body/key-order.js";
import type { Question, WireFormat } from "../format.js";
import { isFilled, isObject, type Json, type JsonObject, member, textOf } from "../json.js";
import {
  choiceQuestion,
  keyOf,
  type Level,
  namedOptions,
  noulQuestion,
  otherQuestion,
  probabilitiesAt,
  scoreQuestion,
} from "./questions.js";

/** TypeSafe, Ollaya, Ollama and OpenRouter: questions and answers are objects keyed by name. */
export const systemone: WireFormat = {
  idHeaders: ["x-typesafe-request-id", "x-generation-id", "x-request-id"],
  appSetting: "TYPESAFE_BASE_URL={url}",
  shadowRoute: { path: "/v1/systemone", format: "systemone" },

  readRequest({ model, state, questions, images, assets, messages }, keysOf) {
    if (questions != null && !isObject(questions)) return undefined;
    const listed = readQuestions(questions ?? {}, keysOf);
    if (!listed && (state === undefined || messages !== undefined)) return undefined;
    return { model: textOf(model), questions: listed, state, hasImages: isFilled(images) || isFilled(assets) };
  },

  readReply({ answers }, _request, keysOf) {
    if (!isObject(answers)) return undefined;
    return {
      rebuildQuestions: () => keysOf(answers).map((name) => rebuildQuestion(name, answers[name], keysOf)),
      answerTo({ name, type, keys }) {
        const answer = member(answers, name as string);
        if (!isObject(answer)) return "unanswered";
        if ((answer.type ?? type) === type) {
          return type === "noul" ? [answer.noul ?? answer.probability] : probabilitiesAt(keys, answer.probabilities);
        }
        // Vercel's name for a noul.
        if (answer.type === "boolean" && type === "noul") return [answer.probability];
        return answer.type === "refusal" ? "refusal" : "wrong_type";
      },
      choiceIn: ({ name }) => keyOf(member(answers[name as string], "choice")),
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

/** Undefined where there are none. A dialect that spells a question its own way gives `respell`. */
export function readQuestions(
  questions: JsonObject,
  keysOf: KeysOf,
  respell?: (question: JsonObject) => JsonObject,
): Question[] | undefined {
  const listed = keysOf(questions).map((name): Question => {
    const question = questions[name];
    return isObject(question)
      ? readQuestion(name, respell?.(question) ?? question, keysOf)
      : { name, rejected: "unreadable" };
  });
  return listed.length > 0 ? listed : undefined;
}

function readQuestion(name: string, { type, instructions, criteria }: JsonObject, keysOf: KeysOf): Question {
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
