import type { Asked, Question, WireFormat } from "../format.js";
import { isObject, type Json, type JsonObject, member, textOf } from "../json.js";
import { choiceQuestion, noulQuestion, otherQuestion, scoreQuestion } from "./questions.js";

/** OpenAI Decisions: questions and answers are arrays, matched by position. */
export const openaiDecisions: WireFormat = {
  idHeaders: ["x-request-id"],
  appSetting: "OPENAI_BASE_URL={url}/v1",
  shadowRoute: { path: "/v1/decisions", format: "openai-decisions" },

  readRequest({ model, input, questions }) {
    if (!Array.isArray(questions) || questions.length === 0) return undefined;
    return { model: textOf(model), questions: questions.map(readQuestion), state: input };
  },

  readReply({ answers }, request) {
    if (!Array.isArray(answers)) return undefined;
    return {
      answerTo(question, position) {
        const answer = answers[position];
        if (!isObject(answer)) return "unanswered";
        const bothNamed = question.name !== null && typeof answer.name === "string";
        // With an answer missing or added, only a name shows that a position is still right.
        if (bothNamed ? answer.name !== question.name : answers.length !== request.questionCount) return "unanswered";
        if (answer.type === "refusal") return "refusal";
        const expected = question.type === "noul" ? "predicate" : question.type;
        if ((answer.type ?? expected) !== expected) return "wrong_type";
        return question.type === "noul" ? [answer.probability] : probabilitiesFor(question, answer.probabilities);
      },
      choiceIn: (_, position) => keyFor(member(answers[position], "choice") ?? null),
    };
  },

  errorBody: ({ code, message }) => ({ error: { message, type: "trimset_error", code, param: null } }),
};

function readQuestion(question: Json): Question {
  if (!isObject(question)) return { name: null, rejected: "unreadable" };
  const name = typeof question.name === "string" ? question.name : null;
  const { type, instructions } = question;
  if (type === "predicate") return noulQuestion(name, instructions);
  if (type === "choice") {
    const options = objectsIn(question.choices)?.map(({ value = null, description = null }) => ({
      key: keyFor(value),
      value,
      description,
    }));
    return choiceQuestion(name, instructions, options);
  }
  if (type === "score") {
    const levels = objectsIn(question.levels)?.map(({ label = null, description = null }, index) => ({
      key: keyFor(index),
      label,
      description,
    }));
    return scoreQuestion(name, instructions, levels);
  }
  return otherQuestion(name, type);
}

function probabilitiesFor({ keys }: Asked, given: Json | undefined): unknown[] {
  const listed = objectsIn(given) ?? [];
  const byValue = new Map<string, Json | undefined>();
  for (const { value = null, probability } of listed) {
    const key = keyFor(value);
    // A value listed twice has no one probability.
    byValue.set(key, byValue.has(key) ? undefined : probability);
  }
  return keys.map((key) => byValue.get(key));
}

/** Values match by JSON equality: `true` is not `"true"`. */
function keyFor(value: Json): string {
  return typeof value === "string" ? `"${value}` : JSON.stringify(value);
}

function objectsIn(list: Json | undefined): JsonObject[] | undefined {
  return Array.isArray(list) && list.every(isObject) ? list : undefined;
}
