import type { WireFormat } from "../format.js";
import { isObject, type Json, type JsonObject, member, textOf } from "../json.js";
import { readQuestions, systemone } from "./systemone.js";

/** Vercel's gateway: systemone with `boolean` for `noul`, and perhaps `stateParts` for `state`. */
export const vercel: WireFormat = {
  idHeaders: ["x-vercel-id", "x-request-id"],
  appSetting: 'createGateway({ baseURL: "{url}/v4/ai" })',
  shadowRoute: { path: "/typesafe/v1/systemone", format: "systemone" },

  readRequest({ model, state, stateParts, questions }, keysOf) {
    if (!isObject(questions) || (stateParts === undefined && !Object.values(questions).some(isBoolean)))
      return undefined;
    const listed = readQuestions(questions, keysOf, respell);
    return listed && { model: textOf(model), questions: listed, state: stateParts ?? state };
  },

  readReply: systemone.readReply,
  marksReply: ({ usage }) => member(usage, "inputTokens") !== undefined,

  // The gateway also serves TypeSafe's clients, which read `detail`.
  errorBody: ({ code, message }) => ({ error: { message, type: "trimset_error", code, param: null }, detail: message }),
};

function isBoolean(question: Json): boolean {
  return isObject(question) && question.type === "boolean";
}

function respell(question: JsonObject): JsonObject {
  return isBoolean(question) ? { ...question, type: "noul" } : question;
}
