import type { Transaction } from "../../store/connection/database.js";
import type { OfQuestion, Section } from "../scope.js";
import { type StatisticRow, statistic } from "../statistics.js";
import { bySection, sectionOf, sectionsIn } from "./by-section.js";
import { type ClassOutcome, classOutcomes } from "./class-outcomes.js";
import { ruleInWords } from "./words.js";

export type CurvePoint = StatisticRow<"thresholds"> & { rule: string[]; classes: ClassOutcome[] };

/** What each of the 20 thresholds would do, from the lowest up. */
export async function thresholdCurve(
  tx: Transaction,
  scope: OfQuestion,
): Promise<(Section & { points: CurvePoint[] })[]> {
  const rows = await statistic(tx, "thresholds", scope);
  const rowsOf = bySection(rows);
  const sampleOf = bySection(await statistic(tx, "weighted_labels", scope));
  return sectionsIn(rows).map((section) => ({
    ...sectionOf(section),
    points: rowsOf(section).map((row) => ({
      ...row,
      rule: ruleInWords(row.type, row.threshold),
      classes: classOutcomes(sampleOf(section), () => row.threshold),
    })),
  }));
}
