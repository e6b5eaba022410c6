import type { Volume } from "../questions/statistics.js";
import type { Bin, OfQuestion, Section } from "../scope.js";

interface Quality extends Volume {
  labelled: number;
  label_coverage: number | null;
  accuracy: number | null;
  brier: number | null;
  log_loss: number | null;
  ece: number | null;
}

interface Threshold extends Section {
  threshold: number;
  automated: number;
  automated_share: number | null;
  labelled: number;
  errors: number;
  error_rate: number | null;
  error_bound: number;
}

type BestThreshold = Section &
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

export interface ThresholdStatistics {
  question_quality: [OfQuestion, Quality];
  reliability: [OfQuestion, Bin & { labelled: number; mean_probability: number; accuracy: number }];
  thresholds: [OfQuestion, Threshold];
  best_threshold: [OfQuestion & { max_error: number }, BestThreshold];
}
