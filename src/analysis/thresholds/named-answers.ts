import { UserError } from "../../errors.js";
import type { Transaction } from "../../store/connection/database.js";
import type { OfQuestion } from "../scope.js";
import { type StatisticRow, statistic } from "../statistics.js";

/** Where each named answer stands in each section. A name that none of them has is a mistake. */
export async function findAnswers(
  tx: Transaction,
  { question, projects, model }: OfQuestion,
  names: string[],
): Promise<StatisticRow<"named_answers">[]> {
  const rows = await statistic(tx, "named_answers", { question, projects, model, names });
  const known = new Set(rows.filter((row) => row.answer_index !== null).map((row) => row.answer));
  const unknown = rows.find((row) => !known.has(row.answer));
  if (unknown) {
    throw new UserError(
      `"${unknown.answer}" is not an answer of ${question}; name true or false, a level's index, ` +
        "or an option that keeps its place in the question",
    );
  }
  return rows;
}
