import type { StatisticRow } from "../statistics.js";

export type WeightedLabel = StatisticRow<"weighted_labels">;

/** The threshold of an answer, or undefined if that answer always goes to a person. */
export type ThresholdOf = (answerIndex: number) => number | undefined;

/** What becomes of the decisions of one true class. `right`, `to_person` and `wrong` add up to 1. */
export interface ClassOutcome {
  class: string;
  labelled: number;
  /** The labels that its figures are worth, as a plain random sample. */
  weight: number;
  /** Of all decisions. */
  share: number;
  right: number;
  to_person: number;
  wrong: number;
  /** Of the automatic answers that name this class, the share that is right. */
  precision: number | null;
}

const MAX_CLASSES = 20;

/** The commonest classes, commonest first. */
export function classOutcomes(sample: WeightedLabel[], thresholdOf: ThresholdOf): ClassOutcome[] {
  const classes = new Map<number, { name: string; labelled: number; weight: number; right: number; wrong: number }>();
  const givenAutomatically = new Map<number, number>();
  let total = 0;
  for (const { low, answer_index, outcome_index, outcome, labelled, weight } of sample) {
    const sums = classes.get(outcome_index) ?? { name: outcome, labelled: 0, weight: 0, right: 0, wrong: 0 };
    classes.set(outcome_index, sums);
    sums.labelled += labelled;
    sums.weight += weight;
    total += weight;
    if (low < (thresholdOf(answer_index) ?? Number.POSITIVE_INFINITY)) continue;
    sums[answer_index === outcome_index ? "right" : "wrong"] += weight;
    givenAutomatically.set(answer_index, (givenAutomatically.get(answer_index) ?? 0) + weight);
  }
  return [...classes]
    .sort(([one, its], [other, others]) => others.weight - its.weight || one - other)
    .slice(0, MAX_CLASSES)
    .map(([index, { name, labelled, weight, right, wrong }]) => {
      const given = givenAutomatically.get(index);
      return {
        class: name,
        labelled,
        weight,
        share: weight / total,
        right: right / weight,
        to_person: Math.max(0, weight - right - wrong) / weight,
        wrong: wrong / weight,
        precision: given ? right / given : null,
      };
    });
}
