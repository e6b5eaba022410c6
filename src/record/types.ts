import type { CallKind, QuestionType, Usage } from "../formats/types.js";
import type { UnrecordedReason } from "../formats/unrecorded.js";
import type { CostSource } from "../pricing/types.js";

/** One answered question. The last three fields are null for a refusal. */
export type DecisionEntry = [
  position: number,
  questionId: string,
  name: string | null,
  type: QuestionType,
  probabilities: number[] | null,
  /** The likeliest option or level; on a tie the reply's choice, else the first. A noul is `[p, 1 - p]`, so 0 is true. */
  answerIndex: number | null,
  /** That answer's share after renormalising, to 12 decimals. */
  probability: number | null,
];

export type Action = "auto" | "audit" | "review";

/** The gate's thresholds when it drew a decision for audit. The highest is null unless every answer has one. */
export type AuditEntry = [position: number, ownThreshold: number, highestThreshold: number | null, gate: string];

/** `in_body` is an error inside a 200. */
export type FailureReason = "status" | "timeout" | "connect" | "reset" | "in_body";

/** One recorded call, as spooled and as handed to Postgres. An absent field is null there. */
export interface CallRecord extends Usage {
  /** A UUIDv7 whose millisecond is the call's `ts`. */
  request_id: string;
  project: string;
  upstream: string;
  /** The dialect that the call was read in, else its upstream's. */
  format: string;
  /** Absent for a call that failed with no 2xx, which has no row in `requests`. */
  kind?: CallKind;
  /** Why part of the call is missing. */
  unread?: UnrecordedReason;
  /** For a shadow call, the `request_id` of the app's call. */
  shadow_of?: string;
  /** For a shadow call, the positions in the app's call of the questions that it asked. */
  asked?: number[];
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
  /** When an exchange arrived, where its id gives an earlier time. */
  received_at?: string;
  failure_reason?: FailureReason;
  /** The HTTP status, or the one that an error inside a 200 names. */
  failure_code?: number;
  retry_after_s?: number;
  /** What the gate said of each gated decision. */
  actions?: [position: number, action: Action][];
  audits?: AuditEntry[];
  decisions: DecisionEntry[];
}
