import { sql } from "drizzle-orm";
import { type DatabasePlace, databaseName, isMissingEmbedded, openDatabase } from "../connection/open.js";
import { DatabaseUnusable } from "../connection/unavailable.js";
import { pendingMigrations } from "./migrate.js";

/** Tries the database, changing nothing, and describes it in one line. */
export async function checkDatabase(place: DatabasePlace): Promise<string> {
  const name = databaseName(place);
  if (isMissingEmbedded(place)) return `${name}, to be created at the first start`;
  const database = openDatabase(place);
  try {
    const pending = await pendingMigrations(database);
    const [server] = await database.transaction((tx) =>
      tx.execute(sql`
        select split_part(current_setting('server_version'), ' ', 1) as version,
          current_setting('transaction_read_only')::boolean as read_only,
          coalesce(
            (select has_schema_privilege(oid, 'create') from pg_namespace where nspname = 'decilog'),
            has_database_privilege(current_database(), 'create')) as may_create`),
    );
    if (server?.read_only) throw new DatabaseUnusable(`the ${name} is read-only`);
    if (!server?.may_create) {
      throw new DatabaseUnusable(`in the ${name}, the role must own the schema "decilog" or be allowed to create it`);
    }
    const state = pending.length === 0 ? "up to date" : `migrations to apply: ${pending.length}`;
    return `${name}, Postgres ${server.version}, ${state}`;
  } finally {
    await database.close();
  }
}
