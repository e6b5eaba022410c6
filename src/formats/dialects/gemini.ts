import type { WireFormat } from "../format.js";
import { isObject, type JsonObject, member, textOf } from "../json.js";
import { readQuestions, systemone } from "./systemone.js";

/** Gemini: systemone with `input` for `state`. */
export const gemini: WireFormat = {
  idHeaders: ["x-request-id"],
  appSetting: "GOOGLE_GEMINI_BASE_URL={url}",
  shadowRoute: { path: "/v1beta/decisions", format: "gemini" },

  readRequest({ model, input, state, questions }, keysOf) {
    if (input === undefined || state !== undefined || !isObject(questions)) return undefined;
    const listed = readQuestions(questions, keysOf, respell);
    return listed && { model: textOf(model), questions: listed, state: input };
  },

  // A blocked input has feedback in place of answers.
  readReply: (body, request, keysOf) =>
    systemone.readReply(body.prompt_feedback ? { answers: body.answers ?? {} } : body, request, keysOf),

  errorBody: ({ code, message }) => ({ error: { message, status: code } }),
};

function respell(question: JsonObject): JsonObject {
  if (question.type !== "noul") return question;
  const described = (side: string) =>
    member(question.criteria, `${side}_description`) ?? member(question.criteria, side) ?? null;
  return { ...question, criteria: { true: described("true"), false: described("false") } };
}
