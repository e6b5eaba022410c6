import type { StatisticRow } from "../statistics.js";
import type { WeightedLabel } from "./class-outcomes.js";

type Volume = StatisticRow<"answer_volumes">;

export interface Cheapest {
  /** Undefined if a person is cheaper at every probability. */
  threshold?: number;
  automated: number;
  /** Against sending all of these decisions to a person. */
  saving: number;
}

/** The model's own probability counts as this many labels, so that a bin with few labels is not taken as faultless. */
const PRIOR_LABELS = 2;

/** The threshold with the least expected cost, from the decisions and the random labels of one answer. */
export function cheapestThreshold(volumes: Volume[], sample: WeightedLabel[], wrong: number, review: number): Cheapest {
  let best: Cheapest = { automated: 0, saving: 0 };
  const sum = { automated: 0, errors: 0, labelled: 0 };
  for (const { low, decisions } of volumes.toSorted((one, other) => other.low - one.low)) {
    // Within one bin, every decision had the same chance of being drawn.
    const labels = sample.filter((label) => label.low === low);
    const labelled = countOf(labels);
    const errors = countOf(labels.filter((label) => label.answer_index !== label.outcome_index));
    sum.automated += decisions;
    sum.labelled += labelled;
    sum.errors += (decisions * (errors + PRIOR_LABELS * (1 - low))) / (labelled + PRIOR_LABELS);
    // Half an error is added, since a short run without one says little where errors are dear.
    const errorRate = Math.min(1, sum.errors / sum.automated + 0.5 / (sum.labelled + 1));
    const saving = sum.automated * (review - wrong * errorRate);
    if (saving > best.saving) best = { threshold: low, automated: sum.automated, saving };
  }
  return best;
}

function countOf(labels: WeightedLabel[]): number {
  return labels.reduce((sum, label) => sum + label.labelled, 0);
}
