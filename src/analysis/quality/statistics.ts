import type { Volume } from "../questions/statistics.js";
import type { Bin, OfQuestion, Section } from "../scope.js";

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

export interface QualityStatistics {
  question_quality: [OfQuestion, Quality];
  reliability: [OfQuestion, Reliability];
  confusion: [OfQuestion, Confusion & { share: number }];
  class_quality: [OfQuestion, ClassQuality];
  weighted_labels: [OfQuestion, Confusion & { low: number; weight: number }];
  share_interval: [{ hits: number; total: number }, { low: number; high: number }];
}
