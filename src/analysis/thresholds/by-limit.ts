import type { ByAnswer } from "../../config/types.js";
import type { Transaction } from "../../store/connection/database.js";
import type { OfQuestion } from "../scope.js";
import { statistic } from "../statistics.js";
import type { Advice } from "./advice.js";
import { bySection, sectionOf } from "./by-section.js";
import { findAnswers } from "./named-answers.js";
import type { Verdict } from "./statistics.js";
import { verdictInWords } from "./words.js";

/** Of several answers' verdicts, the one that asks something of the reader leads. */
const LEADING: Verdict[] = ["needs_sample", "limit_too_loose", "needs_labels", "out_of_reach"];

export async function adviseByLimit(tx: Transaction, scope: OfQuestion, limits: ByAnswer): Promise<Advice[]> {
  if (typeof limits !== "number") await findAnswers(tx, scope, Object.keys(limits));
  const rows = await statistic(tx, "best_thresholds", { ...scope, limits });
  const rowsOf = bySection(rows);
  const firstOfEach = rows.filter((row) => rowsOf(row)[0] === row);
  return firstOfEach.map((first) => {
    const answers = rowsOf(first);
    const choices = answers.filter((row) => row.verdict === "found");
    return {
      ...sectionOf(first),
      type: first.type,
      verdict: LEADING.find((verdict) => answers.some((row) => row.verdict === verdict)) ?? "found",
      choices,
      automated_share: sumOf(choices.map((row) => row.automated_share)),
      error_bound: first.answer === null ? (choices[0]?.error_bound ?? null) : null,
      more_labels: sumOf(answers.map((row) => row.more_labels)),
      summary: [...new Set(answers.map(verdictInWords))].join("\n"),
    };
  });
}

function sumOf(values: (number | null)[]): number | null {
  return values.reduce((sum, value) => (value === null ? sum : (sum ?? 0) + value), null);
}
