import type { ByAnswer } from "../../config/types.js";
import type { QuestionType } from "../../formats/types.js";
import type { OfQuestion, Section } from "../scope.js";

export type Verdict = "found" | "needs_labels" | "needs_sample" | "limit_too_loose" | "out_of_reach";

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
  error_rate: number | null;
  /** The threshold that labels would help most, the share that it would automate, and about how many it needs. */
  next_threshold: number | null;
  next_share: number | null;
  next_labels: number | null;
  /** How many more labels, drawn from all decisions, would show whether the limit is too loose. */
  plain_labels: number | null;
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
  thresholds: [OfQuestion, Threshold];
  best_thresholds: [OfQuestion & { limits: ByAnswer }, BestThreshold];
  answer_volumes: [OfQuestion, { section: string; answer_index: number; low: number; decisions: number }];
  named_answers: [OverAllTime & { names: string[] }, { section: string; answer: string; answer_index: number | null }];
  serving_section: [OverAllTime & { candidate?: string }, Section & { type: QuestionType }];
  gate_alarm: [
    WatchedGate,
    { answer: string | null; breached: boolean; labelled: number; errors: number; since: string | null },
  ];
}
