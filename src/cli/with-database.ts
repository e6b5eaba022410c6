import type { Command } from "commander";
import type { Config } from "../config/types.js";
import type { Database } from "../store/database.js";
import { configFor } from "./settings.js";

type Work<T> = (database: Database, config: Config, applied: string[]) => Promise<T>;

/** Runs `work` on the command's database, migrated first if need be. `applied` names the migrations that took. */
export async function withDatabase<T>(command: Command, work: Work<T>): Promise<T> {
  const [config, { openDatabase }, { migrate }] = await Promise.all([
    configFor(command),
    import("../store/open.js"),
    import("../store/migrate.js"),
  ]);
  const database = openDatabase(config);
  try {
    return await work(database, config, await migrate(database));
  } finally {
    await database.close();
  }
}
