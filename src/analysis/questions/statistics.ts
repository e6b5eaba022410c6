import type { QuestionType } from "../../formats/types.js";
import type { Bin, Latency, OfQuestion, Section, Step, Stepped } from "../scope.js";

export interface Volume extends Section {
  question_name: string | null;
  type: QuestionType;
  decisions: number;
  delivered: number;
  refusals: number;
  unpriced_decisions: number;
  cost_usd: number | null;
}

export interface QuestionStatistics {
  question_totals: [Partial<OfQuestion> & Stepped, Step & Volume];
  question_latency: [OfQuestion, Section & Latency & { latency_sample: number }];
  answer_mix: [
    OfQuestion & Stepped,
    Step & Section & { answer_index: number; answer: string | null; decisions: number; share: number },
  ];
  probability_histogram: [OfQuestion, Bin & { decisions: number }];
}
