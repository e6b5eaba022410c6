import { type SQL, sql } from "drizzle-orm";
import type { Database } from "../connection/database.js";
import { purgeSetAside } from "../set-aside/purge.js";

/** A call is erased if it meets every condition given. */
export interface ErasureFilter {
  project?: string;
  externalRef?: string;
  tag?: { key: string; value: string };
  /** RFC 3339. */
  before?: string;
}

export type Erased = { calls: number; decisions: number };

// Writers wait for one chunk at a time, not for the whole erasure.
const CHUNK_CALLS = 2000;
const NO_LIMIT = { timeoutMs: 0 };

/** Erasing one item leaves what its calls cost, so that totals still match the vendor's bill. */
export function keepsAmounts({ externalRef, tag }: ErasureFilter): boolean {
  return externalRef !== undefined || tag !== undefined;
}

export async function countErasable(database: Database, filter: ErasureFilter): Promise<Erased> {
  const [found] = await database.transaction(
    async (tx) => {
      await tx.execute(sql`set local jit = off`);
      return tx.execute<Erased>(sql`
        select count(*)::float8 as calls, coalesce(sum(decisions), 0)::float8 as decisions
        from calls_to_erase(${asRow(filter)}) c cross join lateral (
          select count(*) as decisions from decisions_between(c.request_id, last_id_of(c.request_id), c.ts)
        ) d`);
    },
    { ...NO_LIMIT, readOnly: true },
  );
  return found as Erased;
}

/** The tombstone is committed first, so nothing that matches is written afterwards. Safe to run again if cut short. */
export async function erase(database: Database, filter: ErasureFilter): Promise<Erased & { setAside: number }> {
  const { before, setAside } = await database.transaction(async (tx) => {
    const [row] = await tx.execute<{ before: string }>(sql`select begin_erasure(${asRow(filter)})::text as before`);
    const purged = await purgeSetAside(tx, sql`erased_part(ts, project, external_ref, tags) is not null`);
    return { before: row?.before, setAside: purged };
  }, NO_LIMIT);
  const fixed = asRow({ ...filter, before });

  const erased = { calls: 0, decisions: 0, setAside };
  let chunk: Chunk | undefined;
  do {
    chunk = await eraseChunk(database, fixed, chunk?.reached ?? "-infinity", keepsAmounts(filter));
    erased.calls += chunk.calls;
    erased.decisions += chunk.decisions;
  } while (chunk.calls === CHUNK_CALLS);
  await database.transaction((tx) => tx.execute(sql`select finish_erasure(${fixed})`), NO_LIMIT);
  return erased;
}

type Chunk = Erased & { reached: string };

function eraseChunk(database: Database, filter: SQL, since: string, keepAmounts: boolean): Promise<Chunk> {
  return database.transaction(async (tx) => {
    await tx.execute(sql`select lock_records(exclusive => true)`);
    const [chunk] = await tx.execute<Chunk>(sql`
      select count(*)::integer as calls, max(ts)::text as reached,
        erase_calls(coalesce(array_agg(call), '{}'), ${keepAmounts}) as decisions
      from (
        select ts, c as call from calls_to_erase(${filter}) c where ts >= ${since} order by ts limit ${CHUNK_CALLS}
      ) chunk`);
    return chunk as Chunk;
  }, NO_LIMIT);
}

function asRow({ project, externalRef, tag, before }: ErasureFilter): SQL {
  return sql`row(${project ?? null}::text, ${externalRef ?? null}::text, ${tag?.key ?? null}::text,
    ${tag?.value ?? null}::text, ${before ?? null}::timestamptz)::erasure_filter`;
}
