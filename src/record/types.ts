import type { Json } from "../formats/json.js";

export type QuestionType = "noul" | "choice" | "score";

/** `question/1`: what a question's id is the hash of. */
export type Definition = { schema: "question/1"; instructions: Json } & (
  | { type: "noul"; noul: { true: Json; false: Json } }
  | { type: "choice"; options: { value: Json; description: Json }[] }
  | { type: "score"; levels: { label: Json; description: Json }[] }
);

/** One answered question. The last three fields are null for a refusal. */
export type DecisionEntry = [
  position: number,
  questionId: string,
  name: string | null,
  type: QuestionType,
  probabilities: number[] | null,
  /** The likeliest option or level, the first on a tie. A noul is `[p, 1 - p]`, so 0 is true. */
  answerIndex: number | null,
  /** That answer's share after renormalising, to 12 decimals. */
  probability: number | null,
];

export type CostSource = "project" | "reported" | "upstream";

/** One recorded call, as spooled and as handed to Postgres. An absent field is null there. */
export interface CallRecord {
  /** A UUIDv7 whose millisecond is the call's `ts`. */
  request_id: string;
  project: string;
  upstream: string;
  format: string;
  model_requested?: string;
  model_served?: string;
  /** The name the caller sent, where that is not `model_requested`: empty if none, the repository if in-process. */
  model_alias?: string;
  key_name?: string;
  /** Every question asked, with or without a row. 0 for a chat call. */
  question_count: number;
  input_tokens?: number;
  cached_tokens?: number;
  cache_write_tokens?: number;
  output_tokens?: number;
  billed_decisions?: number;
  reported_cost_usd?: number;
  cost_usd?: number;
  cost_source?: CostSource;
  latency_ms?: number;
  delivered: boolean;
  tags?: Record<string, string>;
  external_ref?: string;
  upstream_request_id?: string;
  /** 64 hex digits. */
  state_hash?: string;
  decisions: DecisionEntry[];
}

export type Usage = Pick<
  CallRecord,
  "input_tokens" | "cached_tokens" | "cache_write_tokens" | "output_tokens" | "billed_decisions" | "reported_cost_usd"
>;

/** USD per million tokens, except `per_decision`. */
export interface Price {
  input?: number;
  cached_input?: number;
  cache_write?: number;
  output?: number;
  per_decision?: number;
  long_context?: { above_tokens: number; multiplier: number };
}

export type PriceTable = ReadonlyMap<string, Price>;
