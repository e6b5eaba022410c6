import type { ByAnswer } from "../../config/types.js";
import type { QuestionType } from "../../formats/types.js";
import type { Volume } from "../questions/statistics.js";
import type { Bin, OfQuestion, Section } from "../scope.js";

export type Verdict = "found" | "needs_labels" | "needs_sample" | "limit_too_loose" | "out_of_reach";

interface Quality extends Volume {
  /** These three count every label received. The other figures come from random labels alone. */
  labelled: number;
  labelled_wrong: number;
  label_coverage: number | null;
  random_labels: number;
  gaps: number;
  accuracy: number | null;
  accuracy_low: number | null;
  accuracy_high: number | null;
  brier: number | null;
  log_loss: number | null;
  ece: number | null;
}

interface Reliability extends Bin {
  labelled: number;
  mean_probability: number;
  accuracy: number;
  accuracy_low: number;
  accuracy_high: number;
}

interface Threshold extends Section {
  type: QuestionType;
  threshold: number;
  automated: number;
  automated_share: number | null;
  labelled: number;
  errors: number;
  gaps: number;
  error_rate: number | null;
  error_bound: number;
}

interface BestThreshold extends Section {
  type: QuestionType;
  /** Null for a limit on all answers together. */
  answer: string | null;
  answer_index: number | null;
  max_error: number;
  verdict: Verdict;
  threshold: number | null;
  automated_share: number | null;
  error_bound: number | null;
  more_labels: number | null;
  gaps: number;
}

interface ThresholdTest extends BestThreshold {
  labelled: number | null;
  is_next: boolean;
  overruled_by: Verdict | null;
  /** How many more plain random labels would show whether the limit is too loose. */
  plain_labels: number | null;
}

interface Confusion extends Section {
  answer_index: number;
  answer: string;
  outcome_index: number;
  outcome: string;
  labelled: number;
}

interface ClassQuality extends Section {
  class_index: number;
  class: string;
  labelled: number;
  share: number;
  precision: number | null;
  precision_low: number;
  precision_high: number;
  recall: number | null;
  recall_low: number;
  recall_high: number;
}

interface WatchedGate {
  project: string;
  question: string;
  model: string;
  question_id?: string;
  threshold: ByAnswer;
  max_error: ByAnswer;
}

type OverAllTime = Omit<OfQuestion, "since" | "until">;

export interface ThresholdStatistics {
  question_quality: [OfQuestion, Quality];
  reliability: [OfQuestion, Reliability];
  confusion: [OfQuestion, Confusion & { share: number }];
  class_quality: [OfQuestion, ClassQuality];
  weighted_labels: [OfQuestion, Confusion & { low: number; weight: number }];
  share_interval: [{ hits: number; total: number }, { low: number; high: number }];
  thresholds: [OfQuestion, Threshold];
  best_thresholds: [OfQuestion & { limits: ByAnswer }, BestThreshold];
  threshold_tests: [OfQuestion & { limits: ByAnswer }, ThresholdTest];
  answer_volumes: [OfQuestion, { section: string; answer_index: number; low: number; decisions: number }];
  named_answers: [OverAllTime & { names: string[] }, { section: string; answer: string; answer_index: number | null }];
  serving_section: [OverAllTime & { candidate?: string }, Section & { type: QuestionType }];
  gate_alarm: [
    WatchedGate,
    { answer: string | null; breached: boolean; labelled: number; errors: number; since: string | null },
  ];
}
