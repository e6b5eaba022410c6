import type { JsonDocument } from "../formats/body/document.js";
import type { Asked, Question, Rejected } from "../formats/format.js";
import type { FormatName } from "../formats/index.js";
import { isObject, type Json, textOf } from "../formats/json.js";
import { kindOfRequest, modelInPath, readDecisionRequest } from "../formats/recognise.js";
import type { CallKind } from "../formats/types.js";
import type { UnrecordedReason } from "../formats/unrecorded.js";
import { type IdentifiedQuestion, identify } from "./definition.js";
import { withHiddenWording } from "./hidden-wording.js";
import { MAX_QUESTIONS } from "./ids.js";
import { questionName } from "./names.js";

const MAX_DEFINITION_CHARACTERS = 16 * 1024 * 1024;

export type ParsedBody = Pick<JsonDocument, "root" | "keysOf">;
export type IdentifiedAsked = Asked & { identity: IdentifiedQuestion; storedName: string | null };
export type KnownQuestion = IdentifiedAsked | Rejected;

/** All that is kept of a request while its reply is awaited. It holds none of the state. */
export interface RequestSummary {
  /** Absent where only the reply can tell. */
  kind?: CallKind;
  /** The dialect of a decision. */
  format?: FormatName;
  model?: string;
  /** Absent when the request does not list them: a chat call, or a preset. */
  questions?: KnownQuestion[];
  stateHash?: string;
  hidesWording?: boolean;
  unread?: UnrecordedReason;
}

export interface RequestSource {
  /** The upstream's. */
  format: FormatName;
  document: ParsedBody;
  path?: string;
  headerModel?: string;
  hidesWording?: boolean;
  hashState(state: Json): string | undefined;
}

/** Recognises a request by its body, whatever the upstream's format. */
export function summariseRequest(source: RequestSource): RequestSummary {
  const { document, path = "", hidesWording } = source;
  const body = isObject(document.root) ? document.root : {};
  const [dialect, request] = readDecisionRequest(body, document.keysOf) ?? [];
  const model = request?.model ?? textOf(body.model) ?? source.headerModel ?? modelInPath(path);
  if (!request) return { kind: kindOfRequest(body, path), model };

  const { state, hasImages } = request;
  // Without its envelope, a REAX request is a systemone one.
  const format = dialect === "systemone" && source.format === "reax" ? "reax" : dialect;
  const stateHash = state != null && !hasImages ? source.hashState(state) : undefined;
  const questions = request.questions && identifyAll(request.questions, hidesWording);
  if (typeof questions === "string") return { kind: "decision", format, model, stateHash, unread: questions };
  return { kind: "decision", format, model, questions, stateHash, hidesWording };
}

/** Gives the limit that they are past, if they are. */
export function identifyAll(
  questions: Question[],
  hidesWording: boolean | undefined,
): KnownQuestion[] | UnrecordedReason {
  if (questions.length > MAX_QUESTIONS) return "too_many_questions";
  const known: KnownQuestion[] = [];
  let characters = 0;
  for (const question of questions) {
    if ("rejected" in question) {
      known.push(question);
      continue;
    }
    const { name, type, keys, options } = question;
    const inClear = identify(question.definition);
    characters += inClear?.json.length ?? 0;
    if (characters > MAX_DEFINITION_CHARACTERS) return "too_large";
    const identity = inClear && hidesWording ? withHiddenWording(inClear) : inClear;
    const storedName = name && questionName(name);
    known.push(identity ? { name, storedName, type, keys, options, identity } : { name, rejected: "unreadable" });
  }
  return known;
}
