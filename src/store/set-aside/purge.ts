import { inArray, sql } from "drizzle-orm";
import { storable } from "../../record/text.js";
import type { CallRecord } from "../../record/types.js";
import type { Transaction } from "../connection/database.js";
import { setAside } from "../schema/tables.js";

type Refused = Pick<typeof setAside.$inferSelect, "request_id" | "record" | "definitions">;

const PAGE_ROWS = 1000;
/** Of JSON text, which need not be valid or shallow. */
const STRINGS = /"[^"\\]*(?:\\.[^"\\]*)*"/g;

/** Deletes the set-aside records that a tombstone reaches, and counts them. */
export async function purgeSetAside(tx: Transaction): Promise<number> {
  let purged = 0;
  for (let page: Refused[] = []; ; ) {
    const last = page.at(-1);
    page = await tx
      .select()
      .from(setAside)
      .where(last && sql`${setAside.request_id} > ${last.request_id}`)
      .orderBy(setAside.request_id)
      .limit(PAGE_ROWS);
    if (page.length === 0) return purged;
    const ids = await erasedAmong(tx, page);
    await tx.delete(setAside).where(inArray(setAside.request_id, ids));
    purged += ids.length;
  }
}

/** The ids of the refused records that a tombstone reaches. They are read here, as Postgres may refuse their very JSON. */
export async function erasedAmong(tx: Transaction, refused: Refused[]): Promise<string[]> {
  const calls = refused.map(({ request_id, record, definitions }) => {
    const { project, external_ref, tags, received_at } = readLeniently(record);
    return {
      request_id,
      project: asText(project),
      external_ref: asText(external_ref),
      tags: Object.fromEntries(Object.entries(tags ?? {}).map((pair) => pair.map(asText))),
      received_at: new Date(received_at ?? Number.NaN),
      wording: (definitions?.match(STRINGS) ?? []).map(readLeniently).map(asText).join("\x1f"),
    };
  });
  const erased = await tx.execute<{ request_id: string }>(sql`
    select request_id
    from json_to_recordset(${JSON.stringify(calls)}::json) as call (
      request_id uuid, project text, external_ref text, tags jsonb, received_at timestamptz, wording text
    ),
      -- Text that was no record at all has a hash for an id.
      least(ts_of(request_id), (select set_aside_at from set_aside where request_id = call.request_id), now()) as ts
    where exists (select from tombstones_reaching(ts, received_at, project, external_ref, tags, erased_wordings_in(wording, ts)))`);
  return erased.map(({ request_id }) => request_id);
}

function asText(value: unknown): string | undefined {
  return typeof value === "string" ? storable(value) : undefined;
}

/** As much of a refused record as can be read. */
export function readLeniently(record: string): Partial<CallRecord> {
  try {
    return JSON.parse(record) ?? {};
  } catch {
    return {};
  }
}
