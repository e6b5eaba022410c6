import { sql } from "drizzle-orm";
import type { Definition } from "../../formats/types.js";
import { shortHash } from "../../record/hidden-wording.js";
import { clipped } from "../../record/text.js";
import type { Database } from "../../store/connection/database.js";
import { readOutcome, type StoredOutcomes } from "./read-outcome.js";

export interface StoreOptions {
  /** The project has `wording: hash`, so a label's text is not to be stored. */
  hidesWording?: boolean;
  /** A label that was first sent before this moment stays a duplicate, even where it differs from the present one. */
  repeatsSince?: string;
}

/** What became of one outcome. */
export type Verdict = "stored" | "duplicate" | { rejected: string };

type VerdictRow = { index: number } & (
  | { verdict: "stored" | "duplicate" | "clash" }
  | { verdict: "misfit"; definition: Definition }
);

/** Stores the good ones of a project's outcomes, in order and in one transaction, and says why each other was not. */
export async function storeOutcomes(...args: Parameters<typeof storeEach>): Promise<StoredOutcomes> {
  return summaryOf(await storeEach(...args));
}

/** The same, with a verdict for each. */
export async function storeEach(
  database: Database,
  project: string,
  sent: unknown[],
  { hidesWording, repeatsSince }: StoreOptions = {},
): Promise<Verdict[]> {
  const read = sent.map(readOutcome);
  // The database passes over an outcome that an erasure has reached, which is answered as stored.
  const verdicts = read.map((outcome): Verdict => (typeof outcome === "string" ? { rejected: outcome } : "stored"));
  const outcomes = read.flatMap((outcome, index) => {
    if (typeof outcome === "string") return [];
    const { label } = outcome;
    return { ...outcome, index, label: hidesWording && typeof label === "string" ? shortHash(label) : label };
  });
  if (outcomes.length === 0) return verdicts;

  const notStored = await database.transaction((tx) =>
    tx.execute<VerdictRow>(sql`
      select index, verdict, definition
      from store_outcomes(${project}, ${JSON.stringify(outcomes)}::json, ${repeatsSince ?? null}::text::timestamptz)
      where verdict <> 'stored'`),
  );
  for (const row of notStored)
    verdicts[row.index] = row.verdict === "duplicate" ? "duplicate" : { rejected: whyRejected(row) };
  return verdicts;
}

export function summaryOf(verdicts: Verdict[]): StoredOutcomes {
  return {
    stored: verdicts.filter((verdict) => verdict === "stored").length,
    duplicates: verdicts.filter((verdict) => verdict === "duplicate").length,
    rejected: verdicts.flatMap((verdict, index) =>
      typeof verdict === "string" ? [] : { index, message: verdict.rejected },
    ),
  };
}

function whyRejected(row: VerdictRow): string {
  if (row.verdict !== "misfit") return "this outcome_id is already stored, with other content";
  const { definition } = row;
  switch (definition.type) {
    case "noul":
      return "label must be true or false: the question is a noul";
    case "score":
      return `label must be a level's index, from 0 to ${definition.levels.length - 1}: the question is a score`;
    case "choice": {
      if ("hidden" in definition) return "label must be one of the question's options, or its position from 0";
      const options = definition.options.map(({ value }) => JSON.stringify(value)).join(", ");
      const shown = clipped(options, 200);
      return `label must be one of the question's options: ${shown}${shown === options ? "" : "…"}`;
    }
  }
}
