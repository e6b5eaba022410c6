import { hash } from "node:crypto";
import { and, sql } from "drizzle-orm";
import { spellingsOf } from "../../record/names.js";
import type { Database, Transaction } from "../connection/database.js";
import { textArray } from "../connection/text-array.js";
import { failureRows, requestRows, settings } from "../schema/tables.js";
import { waitForWorkersToCommit } from "../schema/worker-commits.js";
import { purgeSetAside } from "../set-aside/purge.js";
import { type ErasureFilter, matches, needlesOf, partErasedBy, valuesOf } from "./filter.js";
import { type Counts, countMatches, findMatches } from "./find.js";
import type { KeptTags } from "./kept-tags.js";

export type Erased = Counts & { setAside: number };

// Writers wait for one chunk at a time, not for the whole erasure.
export const CHUNK_ENTRIES = 1000;
const NO_LIMIT = { timeoutMs: 0 };

/** The tombstone is committed first, so nothing that matches is written afterwards. Safe to run again if cut short. */
export async function erase(database: Database, filter: ErasureFilter, kept: KeptTags = new Map()): Promise<Erased> {
  const started = new Date().toISOString();
  const setAside = await database.transaction(async (tx) => {
    await leaveTombstones(tx, filter, kept);
    return purgeSetAside(tx);
  }, NO_LIMIT);
  const before = filter.before ?? (await database.transaction((tx) => momentAfterAll(tx, filter), NO_LIMIT));
  await waitForWorkersToCommit(database);
  const erased = await eraseMatches(database, { ...filter, before }, kept);
  await database.transaction(async (tx) => {
    await eraseWhatHasNoCall(tx, { ...filter, before });
    // For the embedded database, which then wipes its files.
    await tx.insert(settings).values({ name: "erased_since", value: started }).onConflictDoNothing();
  }, NO_LIMIT);
  return { ...erased, setAside };
}

async function leaveTombstones(tx: Transaction, filter: ErasureFilter, kept: KeptTags): Promise<void> {
  const { project = null, externalRef, tag, before = null } = filter;
  const references = textArray(externalRef === undefined ? undefined : spellingsOf(externalRef));
  const keptByHash = Object.fromEntries([...kept].map(([name, keys]) => [hash("sha256", name), keys]));
  await tx.execute(sql`
    select leave_tombstones(${project}, ${references}, ${tag?.key ?? null}, ${textArray(tag && valuesOf(tag))},
      ${needlesOf(filter)}, ${before}, ${JSON.stringify(keptByHash)})`);
}

/** A call stored from a clock that ran ahead has arrived all the same. */
async function momentAfterAll(tx: Transaction, filter: ErasureFilter): Promise<string> {
  const latest = [requestRows, failureRows].map((rows) =>
    tx
      .select({ ts: sql`max(${rows.ts}) + '1 ms'` })
      .from(rows)
      .where(and(matches(rows, filter), sql`${rows.ts} >= now()`)),
  );
  const [row] = await tx.execute(sql`select greatest(clock_timestamp(), ${sql.join(latest, sql`, `)})::text as moment`);
  return String(row?.moment);
}

async function eraseMatches(database: Database, filter: ErasureFilter, kept: KeptTags): Promise<Counts> {
  const part = partErasedBy(filter);
  // Decisions come in no order, so their calls are counted beforehand.
  const calls = part === "decision" ? (await countMatches(database, filter)).calls : 0;
  const erased = { calls, decisions: 0 };
  for await (const page of findMatches(database, filter)) {
    const entries = page.map(({ id, project, external_ref }) => {
      if (part === "decision") return { id, part };
      const kept_tags = part === "item" ? kept.get(project)?.filter((key) => key !== filter.tag?.key) : undefined;
      return { id, part, kept_tags, project, external_ref };
    });
    for (let start = 0; start < entries.length; start += CHUNK_ENTRIES) {
      erased.decisions += await eraseEntries(database, JSON.stringify(entries.slice(start, start + CHUNK_ENTRIES)));
    }
    if (part !== "decision") erased.calls += page.length;
  }
  return erased;
}

/** `entries` is a JSON array of rows for `erased_ids`. Gives the number of decisions that went. */
async function eraseEntries(database: Database, entries: string): Promise<number> {
  const [row] = await database.transaction(
    (tx) => tx.execute<{ decisions: number }>(sql`select erase_entries(${entries}::json) as decisions`),
    NO_LIMIT,
  );
  return row?.decisions ?? 0;
}

async function eraseWhatHasNoCall(tx: Transaction, filter: ErasureFilter): Promise<void> {
  const { project = null, externalRef, containing, before } = filter;
  await tx.execute(sql`select lock_records(exclusive => true)`);
  if (partErasedBy(filter) === "all") {
    await tx.execute(sql`
      select expire_outcomes(${project}, ${before}), erase_error_counts(), forget_models_of(array[${project}::text])`);
  } else if (containing !== undefined) {
    await tx.execute(sql`select purge_labels_holding(${needlesOf(filter)})`);
  } else if (externalRef !== undefined) {
    await tx.execute(sql`select erase_outcomes_of('{}', ${textArray(spellingsOf(externalRef))})`);
  }
  await tx.execute(sql`select resample_text()`);
}
