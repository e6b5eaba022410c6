import type { ByAnswer } from "../../config/types.js";
import type { QuestionType } from "../../formats/types.js";
import type { Section } from "../scope.js";
import type { Verdict } from "./statistics.js";

/** A threshold for all answers (`answer` is null) or for one. */
export interface Choice {
  answer: string | null;
  answer_index: number | null;
  threshold: number | null;
  /** Undefined where it was chosen by cost. */
  max_error?: number;
}

/** What a goal comes to in one section. */
export interface Advice extends Section {
  type: QuestionType;
  verdict: Verdict;
  /** The thresholds to act on. Where answers have their own limits, some may be proven before the others. */
  choices: Choice[];
  automated_share: number | null;
  error_bound: number | null;
  more_labels: number | null;
  summary: string;
}

/** One field of the choices, in the form that a gate takes. */
export function settingOf(choices: Choice[], field: "threshold" | "max_error"): ByAnswer | undefined {
  const [first] = choices;
  if (first?.[field] == null) return undefined;
  return first.answer === null
    ? first[field]
    : Object.fromEntries(choices.map((choice) => [choice.answer, choice[field]]));
}
