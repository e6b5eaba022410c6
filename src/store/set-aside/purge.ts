import { type SQL, sql } from "drizzle-orm";
import type { CallRecord } from "../../record/types.js";
import type { Transaction } from "../connection/database.js";
import { setAside } from "../schema/tables.js";

/**
 * Deletes the set-aside records that meet a condition on `ts`, `project`, `external_ref` and `tags`, and counts them.
 * They are read here, because Postgres may have refused their very JSON.
 */
export async function purgeSetAside(tx: Transaction, condition: SQL): Promise<number> {
  const rows = await tx.select({ request_id: setAside.request_id, record: setAside.record }).from(setAside);
  if (rows.length === 0) return 0;
  const calls = rows.map(({ request_id, record }) => {
    const { project, external_ref, tags } = readLeniently(record);
    return {
      request_id,
      project,
      external_ref,
      tags: typeof tags === "object" && !Array.isArray(tags) ? tags : undefined,
    };
  });
  const deleted = await tx.execute(sql`
    delete from set_aside kept
    using json_to_recordset(${JSON.stringify(calls)}::json) as call (request_id uuid, project text, external_ref text, tags jsonb),
      -- Text that was no record at all has a hash for an id.
      least(ts_of(call.request_id), (select set_aside_at from set_aside where request_id = call.request_id)) as ts
    where kept.request_id = call.request_id and ${condition} returning 1`);
  return deleted.length;
}

/** As much of a refused record as can be read, in text that Postgres takes. */
export function readLeniently(record: string): Partial<CallRecord> {
  try {
    return JSON.parse(record.replace(/\\u(0000|d[89a-f]\w\w)/gi, "\\ufffd")) ?? {};
  } catch {
    return {};
  }
}
