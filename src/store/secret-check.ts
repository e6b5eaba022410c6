import { eq } from "drizzle-orm";
import type { Database } from "./connection/database.js";
import { settings } from "./schema/tables.js";

const NAME = "secret_fingerprint";

export const SECRET_MISMATCH =
  "THIS SECRET IS NOT THE ONE THIS DATABASE WAS FILLED WITH, so equal states get different state_hash values. " +
  "Give every replica the same DECILOG_SECRET; to change it on purpose, run: " +
  `decilog sql "delete from settings where name = '${NAME}'" and restart`;

/** The first fingerprint that a database sees becomes its own. */
export function isDatabasesSecret(database: Database, fingerprint: string): Promise<boolean> {
  return database.transaction(
    async (tx) => {
      await tx.insert(settings).values({ name: NAME, value: fingerprint }).onConflictDoNothing();
      const [row] = await tx.select().from(settings).where(eq(settings.name, NAME));
      return row?.value === fingerprint;
    },
    { timeoutMs: 10_000 },
  );
}
