import type { KeyObject } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import type { Json, JsonObject } from "../formats/json.js";
import type { QuestionType } from "../formats/types.js";

export interface MockQuestion {
  name: string | null;
  type: QuestionType;
  instructions: Json | undefined;
  /** How many options or levels it has; 2 for a noul. */
  size: number;
}

/**
 * One probability per option or level (a noul uses the first alone), sent without a check. OpenAI's and Vercel's
 * formats refuse: the others leave the question unanswered. `undefined` takes the seeded answer.
 */
type AnswerHook = (
  question: MockQuestion,
  call: { state: Json | undefined; model: string },
) => number[] | "refusal" | undefined;

export interface ModelQuality {
  /** The share of its answers that are true. It is never worse than a blind guess. */
  accuracy: number;
  /** The share of questions that it answers afresh, so that it may disagree with itself. */
  noise?: number;
}

export interface MockSettings {
  /** With one seed, the same state and question always get the same answer. */
  seed: number;
  latencyMs: number;
  /** The pause between the events of a chat stream. */
  eventGapMs: number;
  /** The share of model calls that fail with `errorStatus`. A status of 200 puts the error inside a 200. */
  errorRate: number;
  errorStatus: number;
  /** The served model. Absent: what the vendor would answer with. */
  model?: string;
  answer?: AnswerHook;
  /** By served or requested name. Any other model answers at random. */
  models?: Record<string, ModelQuality>;
  /** The index of the true answer. For a noul, 0 is true. */
  truthOf?(question: MockQuestion, state: Json | undefined): number;
  reaxVersion: 1 | 2;
  /** When set, a REAX call must carry both of this caller's signatures. */
  reaxCallerKey?: KeyObject;
}

export interface MockCall {
  path: string;
  headers: IncomingHttpHeaders;
  /** The body as it was on the wire. */
  bytes: Buffer;
  body: JsonObject;
  /** 24 hex digits, for the vendor's id header. */
  id: string;
  settings: MockSettings;
  signingKey: KeyObject;
  /** The next of this call's random numbers. */
  chance(): number;
}

export interface Bill {
  /** Those answered 2xx, but for the free ones. */
  calls: number;
  /** The POSTs that it failed, with a status or inside a 200. */
  failures: number;
  decisions: number;
  inputTokens: number;
  outputTokens: number;
  usd: number;
}

export type MockReply = { status?: number; headers?: Record<string, string>; bill?: Partial<Bill> } & (
  | { body: unknown }
  | { events: string[]; contentType?: string }
);

export interface MockFormat {
  /** May throw a `Refusal`. */
  answer(call: MockCall): MockReply;
  errorBody(message: string, status: number, id: string): unknown;
  /** Not even an error inside a 200 is billed. */
  isFree?: boolean;
}

/** A call that the vendor would turn down. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}
