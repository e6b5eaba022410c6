import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openDatabase } from "../../src/store/connection/open.js";
import { distribute } from "../../src/store/schema/distribute.js";
import { migrate } from "../../src/store/schema/migrate.js";
import { createCitusDatabase } from "./citus.js";
import { createDatabaseOn } from "./cluster.js";
import { copyEmptyDatabase } from "./embedded-template.js";

export { hasPostgres, query, startPostgres } from "./cluster.js";

/** An empty database on the run's shared cluster: `{ url, superuserUrl, name, drop() }`. */
export function createDatabase() {
  return createDatabaseOn(process.env.DECILOG_TEST_CLUSTER);
}

/** A migrated Database, with the `url` or `dataDir` that reaches it. Closing it removes it. */
export async function openTestDatabase(kind) {
  const onCitus = kind === "citus" || (kind === "postgres" && process.env.DECILOG_TEST_DISTRIBUTED);
  const created = onCitus ? await createCitusDatabase() : kind === "postgres" ? await createDatabase() : undefined;
  const dataDir = mkdtempSync(join(tmpdir(), "decilog-"));
  if (!created) copyEmptyDatabase(dataDir);
  const database = openDatabase({ databaseUrl: created?.url, dataDir });
  await migrate(database);
  if (onCitus) await distribute(database);
  return {
    url: created?.url,
    dataDir,
    transaction: database.transaction,
    async close() {
      await database.close();
      await created?.drop();
      rmSync(dataDir, { recursive: true, force: true });
    },
  };
}
