import type { ByAnswer } from "../../config/types.js";
import type { QuestionType } from "../../formats/types.js";
import type { StatisticRow } from "../statistics.js";

/** As many digits as matter: 2%, 0.5%, 61.7%. A share short of all or none is never rounded to it. */
export function inPercent(share: number): string {
  const digits = share > 0.999 ? 6 : 3;
  return `${Number((100 * share).toPrecision(digits))}%`;
}

function labels(count: number, kind = ""): string {
  return `${count.toLocaleString("en")} ${kind}label${count === 1 ? "" : "s"}`;
}

/** A threshold as the conditions that an app would test in the model's reply. */
export function ruleInWords(type: QuestionType, threshold: ByAnswer): string[] {
  const rest = "send everything else to a person";
  if (type === "noul") {
    const byAnswer = typeof threshold === "number" ? { true: threshold, false: threshold } : threshold;
    return [...Object.entries(byAnswer).map(([answer, least]) => noulRule(answer, least)), rest];
  }
  const accept = (what: string, least: number): string =>
    least > 0 ? `accept ${what} when its probability ≥ ${least}` : `always accept ${what}`;
  if (typeof threshold === "number")
    return [accept(type === "score" ? "the likeliest level" : "the choice", threshold), rest];
  const named = (answer: string): string => (type === "score" ? `level ${answer}` : `the choice "${answer}"`);
  return [...Object.entries(threshold).map(([answer, least]) => accept(named(answer), least)), rest];
}

function noulRule(answer: string, least: number): string {
  if (answer === "true") return `act on true when noul ≥ ${Math.max(least, 0.5)}`;
  return `act on false when noul ${least > 0.5 ? `≤ ${Number((1 - least).toFixed(12))}` : "< 0.5"}`;
}

export const NEEDS_SAMPLE = "There are no random labels yet, and other labels cannot show an error rate.";

const MANY_LABELS = 5000;

export function verdictInWords(best: StatisticRow<"best_thresholds">): string {
  const { answer, max_error, threshold, automated_share, more_labels, gaps, next_threshold, next_share, next_labels } =
    best;
  const goal = `an error rate of at most ${inPercent(max_error)}${answer === null ? "" : ` on the answer "${answer}"`}`;
  const choice = `${threshold}, which automates ${inPercent(automated_share ?? 0)} of the decisions`;
  switch (best.verdict) {
    case "found": {
      const lower =
        next_labels === null
          ? ""
          : ` With about ${labels(next_labels, "more ")}, ${next_threshold} may be proven, which automates ${inPercent(next_share ?? 0)}.`;
      return `For ${goal}, use the threshold ${choice}.${lower}`;
    }
    case "needs_sample":
      return more_labels ? `Showing ${goal} needs a sample of about ${labels(more_labels, "random ")}.` : NEEDS_SAMPLE;
    case "limit_too_loose":
      return (
        `The limit of ${inPercent(max_error)} is too loose: always giving ` +
        `${answer === null ? "the commonest answer" : `the answer "${answer}"`} would meet it, and miss every other case. ` +
        "Set a lower limit, or one for each answer."
      );
    case "out_of_reach":
      return `Out of reach: the random labels show that no useful threshold has ${goal}.`;
    case "needs_labels": {
      if (more_labels === null) return `No decision can yet show ${goal}.`;
      if (more_labels > MANY_LABELS && (best.error_rate ?? 0) >= max_error) {
        const seen = `${inPercent(best.error_rate ?? 0)} of the random labels at the threshold ${threshold} are errors`;
        return `So far ${seen}, so ${goal} may be out of reach. More labels would settle it.`;
      }
      const amount =
        more_labels > 100_000 ? `over ${labels(100_000, "more ")}` : `about ${labels(more_labels, "more ")}`;
      const needs = `${goal} needs ${amount}. The first threshold to prove is ${choice}.`;
      if (gaps === 0) return `Showing ${needs}`;
      return (
        `The sample lacks ${labels(gaps)}, and each counts as an error until it is given. ` +
        `If none can be given, showing ${needs}`
      );
    }
  }
}
