import { sql } from "drizzle-orm";
import type { Database } from "../connection/database.js";

/** One process's count of one kind of failure within one hour. */
export interface ErrorCount {
  count_id: string;
  /** The first of them, in RFC 3339. */
  ts: string;
  project: string;
  upstream: string;
  reason: string;
  code: number;
  calls: number;
}

/** Each count replaces its earlier value, so sending one again is harmless. */
export async function storeErrorCounts(database: Database, counts: ErrorCount[]): Promise<void> {
  const rows = sql`json_populate_recordset(null::error_counts, ${JSON.stringify(counts)}::json)`;
  await database.transaction((tx) =>
    tx.execute(sql`select store_error_counts(array_agg(counted)) from ${rows} counted`),
  );
}
