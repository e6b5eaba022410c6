import { sql } from "drizzle-orm";
import type { Database } from "./database.js";

export const SECRET_MISMATCH =
  "THIS SECRET IS NOT THE ONE THIS DATABASE WAS FILLED WITH, so equal states get different state_hash values. " +
  "Give every replica the same DECILOG_SECRET; to change it on purpose, run: " +
  `decilog sql "delete from settings where name = 'secret_fingerprint'" and restart`;

/** The first fingerprint that a database sees becomes its own. */
export function isDatabasesSecret(database: Database, fingerprint: string): Promise<boolean> {
  return database.transaction(
    async (tx) => {
      await tx.execute(sql`
        insert into settings (name, value) values ('secret_fingerprint', ${fingerprint}) on conflict do nothing`);
      const [row] = await tx.execute(sql`select value from settings where name = 'secret_fingerprint'`);
      return row?.value === fingerprint;
    },
    { timeoutMs: 10_000 },
  );
}
