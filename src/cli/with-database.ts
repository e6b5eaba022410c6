import type { Command } from "commander";
import type { PostgresError } from "postgres";
import type { Config } from "../config/types.js";
import { UserError } from "../errors.js";
import type { Database } from "../store/connection/database.js";
import { terminalSafe } from "./output/text.js";
import { configFor } from "./settings.js";

type Work<T> = (database: Database, config: Config, applied: string[]) => Promise<T>;

/**
 * Runs `work` on the command's database, migrated first if need be. `applied` names the migrations that took.
 * A new embedded database often means a wrong folder or a missing `DATABASE_URL`, so it is never made in silence.
 */
export async function withDatabase<T>(command: Command, work: Work<T>, { mustExist = false } = {}): Promise<T> {
  const [config, { databaseName, isMissingEmbedded, openDatabase }, { migrate }] = await Promise.all([
    configFor(command),
    import("../store/connection/open.js"),
    import("../store/schema/migrate.js"),
  ]);
  if (isMissingEmbedded(config)) {
    if (mustExist) throw new UserError(`there is no ${databaseName(config)}; check --data-dir or DATABASE_URL`);
    console.error(`Creating a new ${databaseName(config)}.`);
  }
  const database = openDatabase(config);
  try {
    return await work(database, config, await migrate(database));
  } catch (error) {
    throw inOneLine(error);
  } finally {
    await database.close();
  }
}

/** Postgres's own complaint, such as a missing right, is the user's to act on. It may quote stored text. */
export function inOneLine(error: unknown): unknown {
  if (!(error instanceof Error) || error.name !== "PostgresError") return error;
  const { message, position, detail, hint } = error as PostgresError;
  const place = position ? ` (at character ${position})` : "";
  return new UserError(terminalSafe([message + place, detail, hint].filter(Boolean).join(". ")));
}
