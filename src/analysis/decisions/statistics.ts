import type { QuestionType } from "../../formats/types.js";
import type { Section } from "../scope.js";

interface DecisionFilter {
  question?: string;
  model?: string;
  with_tags?: Record<string, string>;
  reference?: string;
  min_probability?: number;
  max_probability?: number;
  projects?: readonly string[];
  /** The last id of the page before. */
  before_id?: string;
  max_rows?: number;
}

interface DecisionDetails extends Section {
  decision_id: string;
  request_id: string;
  ts: string;
  upstream: string;
  format: string;
  question_name: string | null;
  type: QuestionType;
  model_requested: string | null;
  probabilities: number[] | null;
  refusal: boolean;
  latency_ms: number | null;
  cost_usd: number | null;
  tags: Record<string, string>;
  external_ref: string | null;
  state_hash: string | null;
  delivered: boolean;
  answer: string | null;
  answer_index: number | null;
  probability: number | null;
  outcome: string | null;
  outcome_index: number | null;
  correct: boolean | null;
}

export interface DecisionStatistics {
  latest_decisions: [DecisionFilter, DecisionDetails];
}
