import { desc } from "drizzle-orm";
import type { Database } from "../../store/connection/database.js";
import { modelChanges } from "../../store/schema/tables.js";

/** The 100 latest. */
export function readModelChanges(database: Database): Promise<(typeof modelChanges.$inferSelect)[]> {
  return database.transaction(
    async (tx) => await tx.select().from(modelChanges).orderBy(desc(modelChanges.ts)).limit(100),
    {
      readOnly: true,
    },
  );
}
