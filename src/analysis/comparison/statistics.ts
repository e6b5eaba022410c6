import type { Period } from "../scope.js";

export interface ComparisonScope extends Period {
  question: string;
  /** How much less accurate a candidate may be and still be no worse. */
  margin?: number;
  /** The limit at which each model's share automated is given. */
  max_error?: number;
  /** Only this candidate. */
  against?: string;
  /** Keeps a page quick, by seeking equal states only among a busy model's latest decisions. */
  latest_only?: boolean;
}

/** One model's own figures. Those from `accuracy` on need random labels. */
export interface Side {
  cost_per_thousand_usd: number | null;
  /** Of the calls, those that the cost leaves out. */
  unpriced_share: number | null;
  latency_p50_ms: number | null;
  latency_p95_ms: number | null;
  refusals: number;
  /** Null for the app's model: a call that fails has no shadow. */
  failures: number | null;
  accuracy?: number | null;
  accuracy_low?: number;
  accuracy_high?: number;
  threshold_verdict?: string;
  threshold?: number | null;
  automated_share?: number | null;
}

interface Disagreement {
  decision_id: string;
  ts: string;
  external_ref: string | null;
  model_answer: string | null;
  candidate_answer: string | null;
  label: string | null;
}

export interface ComparisonRow {
  /** One sentence: what to do, and why. */
  summary: string;
  project: string;
  question_name: string | null;
  question_id: string;
  model: string | null;
  candidate: string;
  /** Those that both models answered. */
  pairs: number;
  agreement: number | null;
  verdict: "better" | "worse" | "no_worse" | "needs_labels";
  /** Bounds on the candidate's accuracy minus the model's. */
  difference_low: number;
  difference_high: number;
  /** The random labels of disagreements, and who was right in them. */
  labels: number;
  candidate_right: number;
  model_right: number;
  /** Disagreements that were drawn, and then passed over. */
  gaps: number;
  labels_needed: number | null;
  unlabelled_disagreements: number;
  /** The pairs in a plain random sample, from which each side's accuracy comes. */
  random_labels: number;
  decisions_a_day: number;
  /** What the candidate would cost more in 30 days. Negative is a saving. */
  monthly_difference_usd: number | null;
  last_pair: string;
  sides: { model: Side; candidate: Side };
  answers: { model_answer: string | null; candidate_answer: string | null; pairs: number }[];
  disagreements: Disagreement[];
}

export interface ComparisonStatistics {
  compare: [ComparisonScope, ComparisonRow];
}
