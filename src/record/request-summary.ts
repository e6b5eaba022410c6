import type { JsonDocument } from "../formats/body/document.js";
import type { Asked, Question, Rejected } from "../formats/format.js";
import { FORMAT_NAMES, FORMATS, type FormatName } from "../formats/index.js";
import { isObject } from "../formats/json.js";
import { UnreadableBody } from "../formats/unrecorded.js";
import type { IdentifiedQuestion, Identifier } from "./definition.js";
import { MAX_QUESTIONS } from "./ids.js";
import { holdsDataUrl } from "./images.js";
import { hashState } from "./state-hash.js";

const MAX_DEFINITION_CHARACTERS = 16 * 1024 * 1024;

export type IdentifiedAsked = Asked & { identity: IdentifiedQuestion };
export type KnownQuestion = IdentifiedAsked | Rejected;

/** All that is kept of a request while its reply is awaited. It holds none of the state. */
export interface RequestSummary {
  model?: string;
  /** Absent when the request does not list them: a chat call, or a preset. */
  questions?: KnownQuestion[];
  stateHash?: string;
}

export interface RequestSource {
  format: FormatName;
  document: JsonDocument;
  stateKey: Uint8Array;
  /** A file came with it, in multipart. */
  hasFile?: boolean;
}

export function summariseRequest(source: RequestSource, identifier: Identifier): RequestSummary {
  const { root, keysOf, abridged } = source.document;
  const request = isObject(root) ? FORMATS[source.format].readRequest(root, keysOf) : undefined;
  if (!request) throw notThisFormat(source);
  const { model, state } = request;
  const questions = request.questions && identifyAll(request.questions, identifier);
  const hashable =
    state != null && !abridged && !source.hasFile && !request.hasImages && !holdsDataUrl(source.document);
  return { model, questions, stateHash: hashable ? hashState(source.stateKey, state) : undefined };
}

export function identifyAll(questions: Question[], identifier: Identifier): KnownQuestion[] {
  if (questions.length > MAX_QUESTIONS) {
    throw new UnreadableBody("too_many_questions", `the call has more than ${MAX_QUESTIONS} questions`);
  }
  let characters = 0;
  return questions.map((question) => {
    if ("rejected" in question) return question;
    const { name, type, keys, options } = question;
    const identity = identifier(question.definition);
    if (!identity) return { name, rejected: "unreadable" };
    characters += identity.json.length;
    if (characters > MAX_DEFINITION_CHARACTERS) {
      throw new UnreadableBody("too_large", `the questions take over ${MAX_DEFINITION_CHARACTERS} characters`);
    }
    return { name, type, keys, options, identity };
  });
}

function notThisFormat({ format, document: { root, keysOf } }: RequestSource): UnreadableBody {
  const actual = isObject(root) && FORMAT_NAMES.find((name) => FORMATS[name].readRequest(root, keysOf)?.questions);
  return actual
    ? new UnreadableBody("wrong_format", `the body has the shape of ${actual}, but the \`format\` is ${format}`)
    : new UnreadableBody("not_a_decision", `the body does not have the shape of ${format}`);
}
