import { sql } from "drizzle-orm";
import { codeOf } from "../../errors.js";
import type { Database } from "../connection/database.js";

const NO_PARTITION = "23514";

export interface Records {
  /** JSON texts, or one JSON array of them in bytes, which the driver sends as they are. */
  records: string[] | Buffer;
  definitions: string[];
}

/** Stores the records that are not stored yet, and returns how many decisions those hold. */
export async function writeBatch(database: Database, batch: Records): Promise<number> {
  const records = Array.isArray(batch.records) ? `[${batch.records.join(",")}]` : batch.records;
  const definitions = `[${batch.definitions.join(",")}]`;
  const write = async (): Promise<number> => {
    const [row] = await database.transaction((tx) =>
      tx.execute<{ stored: number }>(sql`select write_batch(${records}::json, ${definitions}::json) as stored`),
    );
    return row?.stored ?? 0;
  };

  try {
    return await write();
  } catch (error) {
    if (codeOf(error) !== NO_PARTITION) throw error;
    await createPartitions(database, records);
    return write();
  }
}

async function createPartitions(database: Database, records: string | Buffer): Promise<void> {
  const weeks = await database.transaction((tx) =>
    tx.execute<{ week: string }>(sql`
      select distinct date_trunc('week', ts_of(request_id))::text as week
      from json_to_recordset(${records}::json) as (request_id uuid) where request_id is not null`),
  );
  // One transaction a week, since each new table holds locks until commit. Old logs and wrong clocks get wide partitions.
  for (const { week } of weeks) {
    const widen = sql`${week}::timestamptz not between now() - interval '8 weeks' and now() + interval '1 week'`;
    await database.transaction((tx) => tx.execute(sql`select ensure_week(${week}, widen => ${widen})`));
  }
}
