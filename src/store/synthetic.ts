import { eq } from "drizzle-orm";
import type { Database } from "./connection/database.js";
import { settings } from "./schema/tables.js";

// The mark is kept with the data, so that it holds whichever process shows them.
const NAME = "synthetic";

export async function markSynthetic(database: Database): Promise<void> {
  await database.transaction((tx) => tx.insert(settings).values({ name: NAME, value: "true" }));
}

export async function isSynthetic(database: Database): Promise<boolean> {
  const rows = await database.transaction((tx) => tx.select().from(settings).where(eq(settings.name, NAME)));
  return rows.length > 0;
}
