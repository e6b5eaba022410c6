import { desc } from "drizzle-orm";
import type { Database } from "../../store/connection/database.js";
import { modelChanges } from "../../store/schema/tables.js";

export interface Signals {
  /** The 100 latest. */
  modelChanges: (typeof modelChanges.$inferSelect)[];
}

export async function readSignals(database: Database): Promise<Signals> {
  return database.transaction(
    async (tx) => ({ modelChanges: await tx.select().from(modelChanges).orderBy(desc(modelChanges.ts)).limit(100) }),
    { readOnly: true },
  );
}
