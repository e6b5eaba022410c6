import { sql } from "drizzle-orm";
import type { Definition } from "../../formats/types.js";
import { shortHash } from "../../record/hidden-wording.js";
import { clipped } from "../../record/text.js";
import type { Database } from "../../store/connection/database.js";
import { type Outcome, readOutcome, type StoredOutcomes } from "./read-outcome.js";

export interface StoreOptions {
  /** The project has `wording: hash`, so a label's text is not to be stored. */
  hidesWording?: boolean;
  /** A label that was first sent before this moment stays a duplicate, even where it differs from the present one. */
  repeatsSince?: string;
}

type Verdict = { index: number } & ({ verdict: "duplicate" | "clash" } | { verdict: "misfit"; definition: Definition });

/** Stores the good ones of a project's outcomes, in order and in one transaction, and says why each other was not. */
export async function storeOutcomes(
  database: Database,
  project: string,
  sent: unknown[],
  options: StoreOptions = {},
): Promise<StoredOutcomes> {
  return (await storeOutcomeLists(database, project, [sent], options))[0] as StoredOutcomes;
}

/** The same for the lists of several senders at once, each of which gets its own reply. */
export async function storeOutcomeLists(
  database: Database,
  project: string,
  lists: unknown[][],
  { hidesWording, repeatsSince = "-infinity" }: StoreOptions,
): Promise<StoredOutcomes[]> {
  const outcomes: Outcome[] = [];
  const senders: { reply: StoredOutcomes; index: number }[] = [];
  const replies = lists.map((sent) => {
    const reply: StoredOutcomes = { stored: 0, duplicates: 0, rejected: [] };
    for (const [index, outcome] of sent.map(readOutcome).entries()) {
      if (typeof outcome === "string") {
        reply.rejected.push({ index, message: outcome });
        continue;
      }
      if (hidesWording && typeof outcome.label === "string") outcome.label = shortHash(outcome.label);
      outcomes.push(outcome);
      senders.push({ reply, index });
    }
    return reply;
  });
  if (outcomes.length === 0) return replies;

  const notStored = await database.transaction((tx) =>
    tx.execute<Verdict>(sql`
      select index, verdict, definition
      from store_outcomes(${project}, ${JSON.stringify(outcomes)}::jsonb, ${repeatsSince}::text::timestamptz)`),
  );
  const verdicts = new Map(notStored.map((verdict) => [verdict.index, verdict]));
  for (const [place, { reply, index }] of senders.entries()) {
    const verdict = verdicts.get(place);
    if (!verdict) reply.stored++;
    else if (verdict.verdict === "duplicate") reply.duplicates++;
    else reply.rejected.push({ index, message: whyRejected(verdict) });
  }
  for (const { rejected } of replies) rejected.sort((one, other) => one.index - other.index);
  return replies;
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
      if ("hidden" in definition) return "label must be one of the question's options, or its position from 0";
      const options = definition.options.map(({ value }) => JSON.stringify(value)).join(", ");
      const shown = clipped(options, 200);
      return `label must be one of the question's options: ${shown}${shown === options ? "" : "…"}`;
    }
  }
}
