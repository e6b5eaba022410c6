import { UserError } from "../../errors.js";
import type { Transaction } from "../../store/connection/database.js";
import { statistic } from "../statistics.js";

export class NoSuchQuestion extends UserError {}

/** Says why a question gave no decisions, without naming anything outside `projects`. */
export async function noSuchQuestion(
  tx: Transaction,
  question: string,
  projects?: readonly string[],
): Promise<NoSuchQuestion> {
  const [any] = await statistic(tx, "latest_decisions", { question, projects, max_rows: 1 });
  if (any) return new NoSuchQuestion(`no decision of "${question}" meets these filters; its latest is from ${any.ts}`);
  const recent = await statistic(tx, "latest_decisions", { projects, max_rows: 200 });
  // A name with control characters could move a terminal's cursor, so its id stands in for it.
  const shown = recent.map(({ question_name: name, question_id }) =>
    name && !/\p{C}/u.test(name) ? name : question_id,
  );
  const names = [...new Set(shown)].slice(0, 10);
  const hint = names.length > 0 ? `asked lately: ${names.join(", ")}` : "nothing is recorded yet";
  const where = projects ? ` in the project ${projects.join(", ")}` : "";
  return new NoSuchQuestion(`no question${where} has the name or id "${question}"; ${hint}`);
}
