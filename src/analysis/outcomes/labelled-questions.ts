import { and, eq, inArray, sql } from "drizzle-orm";
import type { Definition } from "../../formats/types.js";
import { spellingsOf } from "../../record/names.js";
import type { Database } from "../../store/connection/database.js";
import { questionNames } from "../questions/tables.js";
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
  const targets = outcomes.map((fields, index) => {
    const outcome = readOutcome({ ...fields, label: true });
    return typeof outcome === "string" ? { index } : { ...outcome, index };
  });
  const groups = await database.transaction(
    (tx) =>
      tx.execute<{ places: number[]; matched: boolean; definition: Definition | null }>(sql`
        select to_json(places) as places, matched, definition
        from labelled_questions(${project}, ${JSON.stringify(targets)}::json)`),
    { readOnly: true },
  );
  const found = new Array<LabelledQuestion>(outcomes.length);
  for (const { matched, places, definition } of groups) {
    for (const place of places) found[place] = { matched, definition: definition ?? undefined };
  }
  return found;
}

/** An editor may compose a name's accents otherwise than the app did. This gives the app's spelling of each such name. */
export async function recordedSpellings(
  database: Database,
  project: string,
  names: unknown[],
): Promise<Map<unknown, string>> {
  const accented = [...new Set(names)]
    .filter((name) => typeof name === "string")
    .filter((name) => spellingsOf(name).length > 1);
  if (accented.length === 0) return new Map();
  const { question_name: name } = questionNames;
  const wanted = and(eq(questionNames.project, project), inArray(name, accented.flatMap(spellingsOf)));
  const rows = await database.transaction((tx) => tx.select({ name }).from(questionNames).where(wanted), {
    readOnly: true,
  });
  const recorded = new Set(rows.map((row) => row.name));
  return new Map(accented.map((typed) => [typed, spellingsOf(typed).find((one) => recorded.has(one)) ?? typed]));
}
