import { sql } from "drizzle-orm";
import type { Definition } from "../../formats/types.js";
import type { Database } from "../../store/connection/database.js";
import { readOutcome } from "./read-outcome.js";

export interface LabelledQuestion {
  /** Whether the outcome's decision is stored. */
  matched: boolean;
  /** That decision's, or else the newest under the question's name. */
  definition?: Definition;
}

/** For each outcome, which need not be valid, the question that it is about. */
export async function labelledQuestions(
  database: Database,
  project: string,
  outcomes: Record<string, unknown>[],
): Promise<LabelledQuestion[]> {
  const targets = outcomes.map((fields) => {
    const outcome = readOutcome({ ...fields, label: true });
    return typeof outcome === "string" ? {} : outcome;
  });
  const groups = await database.transaction(
    (tx) =>
      tx.execute<{ places: number[]; matched: boolean; definition: Definition | null }>(sql`
        select to_json(places) as places, matched, definition
        from labelled_questions(${project}, ${JSON.stringify(targets)}::jsonb)`),
    { readOnly: true },
  );
  const found = new Array<LabelledQuestion>(outcomes.length);
  for (const { matched, places, definition } of groups) {
    for (const place of places) found[place] = { matched, definition: definition ?? undefined };
  }
  return found;
}
