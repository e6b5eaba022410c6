import type { QuestionType } from "../../formats/types.js";

interface Period {
  since?: Date | string;
  /** Not included. */
  until?: Date | string;
  projects?: readonly string[];
}

interface Stepped {
  /** A Postgres interval. Without one, `ts` is null and the period is one step. */
  step?: string;
}

interface OfQuestion extends Period {
  /** A name or an id. */
  question: string;
  /** The served model. */
  model?: string;
}

/** Figures are never pooled across these. */
export interface Wording {
  project: string;
  question_id: string;
  model_served: string | null;
}

interface Step {
  ts: string | null;
}

interface Amounts extends Step {
  calls: number;
  unpriced_calls: number;
  input_tokens: number | null;
  output_tokens: number | null;
  cost_usd: number | null;
}

interface Latency {
  p50_ms: number | null;
  p95_ms: number | null;
  p99_ms: number | null;
}

interface Volume extends Wording {
  question_name: string | null;
  type: QuestionType;
  decisions: number;
  delivered: number;
  refusals: number;
  unpriced_decisions: number;
  cost_usd: number | null;
}

interface Quality extends Volume {
  labelled: number;
  label_coverage: number | null;
  accuracy: number | null;
  brier: number | null;
  log_loss: number | null;
  ece: number | null;
}

interface Bin extends Wording {
  low: number;
  high: number;
}

interface Threshold extends Wording {
  threshold: number;
  automated: number;
  automated_share: number | null;
  labelled: number;
  errors: number;
  error_rate: number | null;
  error_bound: number;
}

type BestThreshold = Wording &
  (
    | {
        verdict: "found" | "needs_labels";
        threshold: number;
        automated_share: number;
        error_bound: number;
        more_labels: number;
      }
    | { verdict: "out_of_reach" }
  );

interface Drift {
  project: string;
  question_id: string;
  question_name: string | null;
  model_requested: string;
  baseline_decisions: number;
  recent_decisions: number;
  probability_psi: number | null;
  answer_psi: number | null;
  psi: number | null;
}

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

interface DecisionDetails extends Wording {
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

/** For each SQL function, its named arguments and its row. */
export interface Statistics {
  request_totals: [
    Period & Stepped,
    Amounts & { project: string; upstream: string; model_served: string | null; key_name: string | null },
  ];
  request_latency: [Period & Stepped, Step & Latency];
  error_totals: [
    Period & Stepped,
    Step & { project: string; upstream: string; reason: string; code: number; calls: number },
  ];
  spend: [Period & Stepped & { split_by?: string }, Amounts & { name: string | null }];
  question_totals: [Partial<OfQuestion> & Stepped, Step & Volume];
  question_latency: [OfQuestion, Wording & Latency & { latency_sample: number }];
  answer_mix: [
    OfQuestion & Stepped,
    Step & Wording & { answer_index: number; answer: string | null; decisions: number; share: number },
  ];
  probability_histogram: [OfQuestion, Bin & { decisions: number }];
  drift: [Omit<Period, "since"> & { question?: string }, Drift];
  question_quality: [OfQuestion, Quality];
  reliability: [OfQuestion, Bin & { labelled: number; mean_probability: number; accuracy: number }];
  thresholds: [OfQuestion, Threshold];
  best_threshold: [OfQuestion & { max_error: number }, BestThreshold];
  latest_decisions: [DecisionFilter, DecisionDetails];
}
