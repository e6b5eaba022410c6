import { hash } from "node:crypto";
import { asc, eq, sql } from "drizzle-orm";
import { isRequestId } from "../../record/ids.js";
import type { Database } from "../connection/database.js";
import { reasonOfRefusal } from "../connection/error-kinds.js";
import { writeBatch } from "../ingest/write-batch.js";
import { setAside } from "../schema/tables.js";
import { erasedAmong, readLeniently } from "./purge.js";

export type SetAsideEntry = Pick<typeof setAside.$inferSelect, "request_id" | "set_aside_at" | "error">;

/** Keeps a refused record as it was spooled, and gives the number of decisions that newly wait there. */
export function putAside(database: Database, record: string, definitions: string[], error: string): Promise<number> {
  const call = readLeniently(record);
  // Text that is no record still needs a key, and the same one at every replay of its segment.
  const request_id = isRequestId(String(call.request_id))
    ? String(call.request_id)
    : hash("sha256", record).slice(0, 32);
  return database.transaction(async (tx) => {
    await tx.execute(sql`select lock_records(exclusive => false)`);
    const refused = { request_id, error, record, definitions: definitions.join("\n") };
    if ((await erasedAmong(tx, [refused])).length > 0) return 0;
    const kept = await tx.insert(setAside).values(refused).onConflictDoNothing().returning({ id: setAside.request_id });
    return kept.length * (decisionsIn(call) || 1);
  });
}

/** A wide record has them as one text, with a `{` for each and one more. */
function decisionsIn({ decisions }: { decisions?: unknown }): number {
  if (typeof decisions === "string") return Math.max(0, decisions.split("{").length - 2);
  return Array.isArray(decisions) ? decisions.length : 0;
}

export function listSetAside(database: Database): Promise<SetAsideEntry[]> {
  const { request_id, set_aside_at, error } = setAside;
  return database.transaction(
    (tx) => tx.select({ request_id, set_aside_at, error }).from(setAside).orderBy(asc(request_id)),
    { readOnly: true },
  );
}

/** Offers a record to the database again. Gives the reason if it is still refused; if not, it leaves the table. */
export async function replay(database: Database, requestId: string): Promise<string | undefined> {
  const itself = eq(setAside.request_id, requestId);
  const [row] = await database.transaction((tx) => tx.select().from(setAside).where(itself));
  if (!row) return undefined;
  try {
    await writeBatch(database, {
      records: [row.record],
      definitions: row.definitions ? row.definitions.split("\n") : [],
    });
  } catch (thrown) {
    const error = reasonOfRefusal(thrown);
    if (!error) throw thrown;
    await database.transaction((tx) => tx.update(setAside).set({ error }).where(itself));
    return error;
  }
  await database.transaction((tx) => tx.delete(setAside).where(itself));
  return undefined;
}
