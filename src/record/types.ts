import type { QuestionType, Usage } from "../formats/types.js";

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
export interface CallRecord extends Usage {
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
