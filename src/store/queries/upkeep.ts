import { sql } from "drizzle-orm";
import type { Database } from "../database.js";

export async function runUpkeep(database: Database, _options: { retentionDays?: number }): Promise<void> {
  await database.transaction((tx) =>
    tx.execute(sql`select ensure_week(now()), ensure_week(now() + interval '7 days')`),
  );
}
