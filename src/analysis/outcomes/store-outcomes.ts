import { sql } from "drizzle-orm";
import type { Definition } from "../../formats/types.js";
import { clipped } from "../../record/text.js";
import type { Database } from "../../store/connection/database.js";
import { type Outcome, readOutcome } from "./read-outcome.js";

export interface StoredOutcomes {
  stored: number;
  duplicates: number;
  rejected: { index: number; message: string }[];
}

type Verdict = { index: number } & (
  | { verdict: "stored" | "duplicate" | "clash" }
  | { verdict: "misfit"; definition: Definition }
);

/** Stores the good ones of a project's outcomes, in order and in one transaction, and says why each other was not. */
export async function storeOutcomes(database: Database, project: string, sent: unknown[]): Promise<StoredOutcomes> {
  const result: StoredOutcomes = { stored: 0, duplicates: 0, rejected: [] };
  const outcomes: (Outcome & { index: number })[] = [];
  for (const [index, outcome] of sent.map(readOutcome).entries()) {
    if (typeof outcome === "string") result.rejected.push({ index, message: outcome });
    else outcomes.push({ ...outcome, index });
  }
  if (outcomes.length === 0) return result;

  const verdicts = await database.transaction((tx) =>
    tx.execute<Verdict>(sql`select * from store_outcomes(${project}, ${JSON.stringify(outcomes)}::json)`),
  );
  for (const verdict of verdicts) {
    if (verdict.verdict === "stored") result.stored++;
    else if (verdict.verdict === "duplicate") result.duplicates++;
    else result.rejected.push({ index: verdict.index, message: whyRejected(verdict) });
  }
  result.rejected.sort((one, other) => one.index - other.index);
  return result;
}

function whyRejected(verdict: Verdict): string {
  if (verdict.verdict !== "misfit") return "this outcome_id is already stored, with other content";
  const { definition } = verdict;
  switch (definition.type) {
    case "noul":
      return "label must be true or false: the question is a noul";
    case "score":
      return `label must be a level's index, from 0 to ${definition.levels.length - 1}: the question is a score`;
    case "choice": {
      const options = definition.options.map(({ value }) => JSON.stringify(value)).join(", ");
      const shown = clipped(options, 200);
      return `label must be one of the question's options: ${shown}${shown === options ? "" : "…"}`;
    }
  }
}
