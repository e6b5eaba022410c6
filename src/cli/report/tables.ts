import type { SectionReport } from "../../analysis/report/report.js";
import { clipped } from "../../record/text.js";
import { percent } from "../output/figures.js";
import { formatTable } from "../output/table.js";

const MAX_CLASSES = 10;
const MAX_MATRIX_CLASSES = 5;
const MAX_NAME = 40;

/** Cut at its start, since options that share a path differ at their end. */
export function className(name: string): string {
  return clipped(name, MAX_NAME) === name ? name : `…${[...name].slice(1 - MAX_NAME).join("")}`;
}

function between(low: number, high: number): string {
  return `${percent(low)} to ${percent(high)}`;
}

export function reliabilityTable({ reliability }: SectionReport): string {
  const rows = reliability.map((bin) => ({
    probability: `${bin.low.toFixed(1)} to ${bin.high.toFixed(1)}`,
    labels: bin.labelled,
    stated: percent(bin.mean_probability),
    accuracy: percent(bin.accuracy),
    interval: between(bin.accuracy_low, bin.accuracy_high),
  }));
  return `Reliability\n${formatTable(rows)}`;
}

/** A matrix for a few classes; for many, the commonest mistakes. */
export function confusionTable({ confusion, classes }: SectionReport): string {
  if (classes.length > MAX_MATRIX_CLASSES) {
    const mistakes = confusion
      .filter((cell) => cell.answer_index !== cell.outcome_index)
      .sort((one, other) => other.share - one.share)
      .slice(0, MAX_CLASSES)
      .map((cell) => ({
        "true class": className(cell.outcome),
        answered: className(cell.answer),
        labels: cell.labelled,
        share: percent(cell.share),
      }));
    return `Confusion: the commonest mistakes\n${mistakes.length > 0 ? formatTable(mistakes) : "None among the random labels."}`;
  }
  const rows = classes.map((truth) => {
    const cells = classes.map((given) => {
      const cell = confusion.find(
        (one) => one.outcome_index === truth.class_index && one.answer_index === given.class_index,
      );
      return [`answered ${className(given.class)}`, percent(cell?.share ?? 0)];
    });
    return { "true class": className(truth.class), ...Object.fromEntries(cells) };
  });
  return `Confusion, as shares of the answers\n${formatTable(rows)}`;
}

export function classTable({ classes }: SectionReport): string {
  const commonest = classes.toSorted((one, other) => other.share - one.share).slice(0, MAX_CLASSES);
  const rows = commonest.map((one) => ({
    class: className(one.class),
    labels: one.labelled,
    precision:
      one.precision === null ? "" : `${percent(one.precision)} (${between(one.precision_low, one.precision_high)})`,
    recall: one.recall === null ? "" : `${percent(one.recall)} (${between(one.recall_low, one.recall_high)})`,
  }));
  const rest = classes.length - rows.length;
  return `Precision and recall\n${formatTable(rows)}${rest > 0 ? `\n${rest} rarer classes are in --json.` : ""}`;
}

export function thresholdTable({ thresholds }: SectionReport): string {
  const distinct = thresholds.filter((row, index) => row.automated > (thresholds[index + 1]?.automated ?? 0));
  const rows = distinct.map((row) => ({
    threshold: row.threshold.toFixed(3),
    automated: percent(row.automated_share),
    labels: row.labelled,
    errors: row.errors,
    "error rate": percent(row.error_rate),
    "at most": row.labelled > 0 ? percent(row.error_bound) : "",
  }));
  return `Thresholds (--max-error names the best for a limit)\n${formatTable(rows)}`;
}
