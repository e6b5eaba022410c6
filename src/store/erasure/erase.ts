import { hash, randomUUID } from "node:crypto";
import { and, sql } from "drizzle-orm";
import type { Database, Transaction } from "../connection/database.js";
import { failureRows, requestRows } from "../schema/tables.js";
import { purgeSetAside } from "../set-aside/purge.js";
import { type ErasureFilter, matches, partErasedBy, readingsOf } from "./filter.js";
import { type Counts, countMatches, findMatches } from "./find.js";
import type { KeptTags } from "./kept-tags.js";
import { erasures } from "./tables.js";

export type Erased = Counts & { setAside: number };

// Writers wait for one chunk at a time, not for the whole erasure.
export const CHUNK_ENTRIES = 1000;
const NO_LIMIT = { timeoutMs: 0 };

export async function countErasable(database: Database, filter: ErasureFilter): Promise<Counts> {
  const total = { calls: 0, decisions: 0 };
  for (const reading of readingsOf(filter)) {
    const { calls, decisions } = await countMatches(database, reading);
    total.calls += calls;
    total.decisions += decisions;
  }
  return total;
}

/** The tombstone is committed first, so nothing that matches is written afterwards. Safe to run again if cut short. */
export async function erase(database: Database, filter: ErasureFilter, kept: KeptTags = new Map()): Promise<Erased> {
  const erased = { calls: 0, decisions: 0, setAside: 0 };
  for (const reading of readingsOf(filter)) {
    const before = await database.transaction(async (tx) => {
      await writeTombstone(tx, reading, kept);
      erased.setAside += await purgeSetAside(tx);
      return reading.before ?? (await momentAfterAll(tx, reading));
    }, NO_LIMIT);
    const { calls, decisions } = await eraseMatches(database, { ...reading, before }, kept);
    erased.calls += calls;
    erased.decisions += decisions;
    await database.transaction((tx) => eraseWhatHasNoCall(tx, { ...reading, before }), NO_LIMIT);
  }
  return erased;
}

async function writeTombstone(tx: Transaction, filter: ErasureFilter, kept: KeptTags): Promise<void> {
  const { project = null, externalRef = null, tag, containing, before = null } = filter;
  const wording = containing === undefined ? undefined : Buffer.from(containing);
  const keptByHash = Object.fromEntries([...kept].map(([name, keys]) => [hash("sha256", name), keys]));
  await tx.execute(sql`select lock_records(exclusive => true)`);
  const erasure_id = randomUUID();
  await tx.insert(erasures).values({
    erasure_id,
    erased_at: sql`clock_timestamp()`,
    before: sql`least(${before}::timestamptz, clock_timestamp())`,
    project_hash: sql`text_hash(${project})`,
    reference_hash: sql`text_hash(${externalRef})`,
    tag_hash: tag && sql`tag_hash(${tag.key}, ${tag.value})`,
    wording_hash: wording && sql`text_hash(${containing})`,
    wording_bytes: wording?.length,
    wording_first_byte: wording?.[0],
    kept_tags: sql`${JSON.stringify(keptByHash)}::jsonb`,
  });
  await tx.execute(sql`select drop_superseded_tombstones(${erasure_id})`);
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
  const { project = null, externalRef = null, containing = null, before } = filter;
  await tx.execute(sql`select lock_records(exclusive => true)`);
  if (partErasedBy(filter) === "all") {
    await tx.execute(sql`
      select expire_outcomes(${project}, ${before}), erase_error_counts(), forget_models_of(array[${project}::text])`);
  } else {
    await tx.execute(sql`
      select purge_outcomes(json_agg(suspect)) from (
        select project, outcome_id from outcomes
        where external_ref = ${externalRef} or strpos(label #>> '{}', ${containing}) > 0
      ) suspect`);
  }
  await tx.execute(sql`select resample_text()`);
}
