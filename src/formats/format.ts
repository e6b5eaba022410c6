import type { KeysOf } from "./body/key-order.js";
import type { Json, JsonObject } from "./json.js";
import type { Definition, QuestionType } from "./types.js";

/** Why a question got no row: the closed list that logs, metrics and docs share. */
export const REJECTIONS = {
  unreadable: "the question is malformed or nested too deep",
  unknown_type: "its type is none of noul, choice and score",
  unanswered: "the reply has no answer that is surely its own",
  wrong_type: "it was answered as another type",
  bad_probability: "a probability is missing or is not a number from 0 to 1",
  bad_sum: "its probabilities miss 1 by more than rounding explains",
} as const;
export type Rejection = keyof typeof REJECTIONS;

/** What a question must keep for its answer to be found. */
export interface Asked {
  name: string | null;
  type: QuestionType;
  /** The key of each option or level in the answer, in the question's order. Empty for a noul. */
  keys: string[];
  /** A choice's options as text. */
  options?: string[];
}

export interface Rejected {
  name: string | null;
  rejected: Rejection;
}

export type Question = (Asked & { definition: Definition }) | Rejected;

export interface RequestReading {
  model?: string;
  /** Absent when the request leaves them to a preset. */
  questions?: Question[];
  state?: Json;
  /** Images travel in a field of their own. */
  hasImages?: boolean;
}

export interface ReplyReading {
  /** The served model, where that is more than the reply's `model`. */
  model?: string;
  /** The questions as their answers show them, for a request that left them to a preset. */
  rebuildQuestions?(): Question[];
  /** The probabilities in the question's order, not yet checked. */
  answerTo(question: Asked, position: number): unknown[] | "refusal" | Rejection;
  /** The key of the option that the reply names as its choice. */
  choiceIn?(question: Asked, position: number): string | undefined;
}

export interface RequestContext {
  model?: string;
  questionCount?: number;
}

interface OwnError {
  code: string;
  message: string;
}

/** One vendor's way of asking for decisions. Its readers give undefined for a body of another shape. */
export interface WireFormat {
  /** Reply headers that may hold the upstream's id for the call, best first, in lower case. */
  idHeaders: readonly string[];
  /** Request headers with this prefix are also stored as tags. */
  tagHeaderPrefix?: string;
  /** What an app sets to point this format's usual client at the base URL, `{url}`. */
  appSetting: string;
  /** Where an upstream of this format takes a shadow, and in which format. */
  shadowRoute?: { path: string; format: string };
  readRequest(body: JsonObject, keysOf: KeysOf): RequestReading | undefined;
  readReply(body: JsonObject, request: RequestContext, keysOf: KeysOf): ReplyReading | undefined;
  /** For a dialect that also takes systemone's requests: whether the reply to one shows that it was this dialect. */
  marksReply?(body: JsonObject): boolean;
  /** decilog's own error, in the shape this format's clients read. */
  errorBody(error: OwnError): JsonObject;
}
