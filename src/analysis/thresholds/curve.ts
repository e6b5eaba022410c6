import type { Transaction } from "../../store/connection/database.js";
import type { OfQuestion } from "../scope.js";
import { type StatisticRow, statistic } from "../statistics.js";
import { bySection } from "./by-section.js";
import { type ClassOutcome, classOutcomes } from "./class-outcomes.js";
import { ruleInWords } from "./words.js";

export type CurvePoint = StatisticRow<"thresholds"> & {
  rule: string[];
  classes: ClassOutcome[];
  /** The automatic answers, as shares of all decisions. A pair of answer and outcome may stand more than once. */
  cells: { answer: string; outcome: string; share: number }[];
};

/** What each of the 20 thresholds would do in each section, from the lowest up. */
export async function thresholdCurve(tx: Transaction, scope: OfQuestion): Promise<CurvePoint[]> {
  const sampleOf = bySection(await statistic(tx, "weighted_labels", scope));
  return (await statistic(tx, "thresholds", scope)).map((row) => {
    const sample = sampleOf(row);
    const total = sample.reduce((sum, { weight }) => sum + weight, 0);
    return {
      ...row,
      rule: ruleInWords(row.type, row.threshold),
      classes: classOutcomes(sample, () => row.threshold),
      cells: sample
        .filter(({ low }) => low >= row.threshold)
        .map(({ answer, outcome, weight }) => ({ answer, outcome, share: weight / total })),
    };
  });
}
