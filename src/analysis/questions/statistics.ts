import type { Definition, QuestionType } from "../../formats/types.js";
import type { OutcomeStatistics } from "../outcomes/statistics.js";
import type { Bin, Latency, OfQuestion, Period, Section, Step, Stepped } from "../scope.js";

export interface Volume extends Section {
  type: QuestionType;
  decisions: number;
  delivered: number;
  refusals: number;
  unpriced_decisions: number;
  cost_usd: number | null;
}

interface Asked {
  project: string;
  question_name: string | null;
  question_id: string;
  type: QuestionType;
  /** Its instructions; null if they are hidden, or it was sent as a name alone. */
  wording: string | null;
  dynamic: boolean;
  /** 0 unless it is a family. */
  members: number;
  wordings: number;
  decisions: number;
}

interface ListedQuestion extends Asked, Pick<Volume, "refusals" | "unpriced_decisions" | "cost_usd"> {
  /** What selects it: its name, or its id if it has none. */
  question: string;
  models: (string | null)[];
  /** These two count the questions past `max_rows` too. */
  all_questions: number;
  all_decisions: number;
}

interface Version extends Asked {
  /** Of pooled wordings, the first member's newest. */
  definition: Definition | null;
  example_id: string;
  first_seen: string;
  last_seen: string;
  changes: string | null;
}

export interface QuestionStatistics extends OutcomeStatistics {
  question_list: [Period & { max_rows?: number }, ListedQuestion];
  question_wordings: [Pick<OfQuestion, "question" | "projects">, Version];
  question_totals: [Partial<OfQuestion> & Stepped, Step & Volume];
  question_latency: [OfQuestion, Section & Latency & { latency_sample: number }];
  answer_mix: [
    OfQuestion & Stepped,
    Step & Section & { answer_index: number; answer: string | null; decisions: number; share: number },
  ];
  probability_histogram: [OfQuestion, Bin & { decisions: number }];
}
