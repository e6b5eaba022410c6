import type { ByAnswer } from "../../config/types.js";
import type { Transaction } from "../../store/connection/database.js";
import type { OfQuestion } from "../scope.js";
import { statistic } from "../statistics.js";
import { type Advice, type Choice, settingOf } from "./advice.js";
import { adviseByCost } from "./by-cost.js";
import { adviseByLimit } from "./by-limit.js";
import { bySection } from "./by-section.js";
import { type ClassOutcome, classOutcomes, type WeightedLabel } from "./class-outcomes.js";
import { gateBlock } from "./gate-block.js";
import type { Goal } from "./goal.js";
import { ruleInWords } from "./words.js";

export type { ClassOutcome };

export interface Recommendation extends Omit<Advice, "choices" | "type"> {
  /** These four are empty until there is a threshold to act on. */
  threshold: ByAnswer | null;
  rule: string[];
  /** Also empty without random labels from all decisions. `wrong_high` ends the 95% interval of `wrong`. */
  classes: (ClassOutcome & { wrong_high: number })[];
  gate: string | null;
}

/** For each section: the thresholds that meet a goal, and what acting on them would do. */
export async function recommend(tx: Transaction, scope: OfQuestion, goal: Goal): Promise<Recommendation[]> {
  const advised = await ("cost" in goal ? adviseByCost(tx, scope, goal) : adviseByLimit(tx, scope, goal.max_error));
  const hasChoices = advised.some(({ choices }) => choices.length > 0);
  const sampleOf = bySection(hasChoices ? await statistic(tx, "weighted_labels", scope) : []);
  const recommendations: Recommendation[] = [];
  for (const { choices, type, ...advice } of advised) {
    const threshold = settingOf(choices, "threshold") ?? null;
    recommendations.push({
      ...advice,
      threshold,
      rule: threshold === null ? [] : ruleInWords(type, threshold),
      classes: threshold === null ? [] : await classesUnder(tx, choices, sampleOf(advice)),
      gate: threshold === null ? null : gateBlock(advice, threshold, settingOf(choices, "max_error")),
    });
  }
  return recommendations;
}

async function classesUnder(
  tx: Transaction,
  choices: Choice[],
  sample: WeightedLabel[],
): Promise<Recommendation["classes"]> {
  const thresholds = new Map(choices.map((choice) => [choice.answer_index, choice.threshold]));
  const classes: Recommendation["classes"] = [];
  for (const outcome of classOutcomes(sample, (index) => thresholds.get(index) ?? thresholds.get(null) ?? undefined)) {
    const [interval] = await statistic(tx, "share_interval", {
      hits: outcome.wrong * outcome.weight,
      total: outcome.weight,
    });
    classes.push({ ...outcome, wrong_high: interval?.high ?? 1 });
  }
  return classes;
}
