import { randomBytes } from "node:crypto";
import type { KeysOf } from "../body/key-order.js";
import type { Question, WireFormat } from "../format.js";
import { isObject, type Json, member, textOf } from "../json.js";
import {
  choiceQuestion,
  isLabel,
  keyOf,
  namedOptions,
  noulQuestion,
  otherQuestion,
  probabilitiesAt,
  scoreQuestion,
} from "./questions.js";

const KINDS = { noul: "check", choice: "pick", score: "scale" } as const;

/** Iryx: `decisions` and `results` by name, each distribution a `spectrum` keyed by option or level name. */
export const iryx: WireFormat = {
  idHeaders: ["x-request-id"],
  appSetting: "IRYX_URL={url}",

  readRequest({ model, context, decisions, questions: others }, keysOf) {
    if (!isObject(decisions) || isObject(others)) return undefined;
    const questions = keysOf(decisions).map((name) => readQuestion(name, decisions[name], keysOf));
    return questions.length > 0 ? { model: textOf(model), questions, state: context } : undefined;
  },

  readReply({ results }) {
    if (!isObject(results)) return undefined;
    return {
      answerTo({ name, type, keys }) {
        const result = member(results, name as string);
        if (!isObject(result)) return "unanswered";
        if ((result.kind ?? KINDS[type]) !== KINDS[type]) return "wrong_type";
        return type === "noul" ? [result.value] : probabilitiesAt(keys, result.spectrum);
      },
      choiceIn: ({ name }) => keyOf(member(results[name as string], "value")),
    };
  },

  errorBody: ({ code, message }) => ({ error: { type: code, message }, id: `req_${randomBytes(12).toString("hex")}` }),
};

function readQuestion(name: string, decision: Json | undefined, keysOf: KeysOf): Question {
  if (!isObject(decision)) return { name, rejected: "unreadable" };
  const { kind, prompt, options, levels } = decision;
  if (kind === KINDS.noul) return noulQuestion(name, prompt);
  if (kind === KINDS.choice) return choiceQuestion(name, prompt, namedOptions(options, keysOf));
  if (kind !== KINDS.score) return otherQuestion(name, kind);
  const labels = Array.isArray(levels) && levels.every(isLabel) ? levels : [];
  return scoreQuestion(
    name,
    prompt,
    labels.map((label) => ({ key: String(label), label, description: null })),
  );
}
