import type { Config } from "../config/types.js";
import { connectTo, type Database } from "./database.js";
import { embeddedServer } from "./embedded/server.js";
import { serverAt } from "./server.js";

/** Connects on first use. `closeWithinMs` bounds how long closing waits for others who use our embedded database. */
export function openDatabase(config: Pick<Config, "databaseUrl" | "dataDir">, closeWithinMs?: number): Database {
  return connectTo(config.databaseUrl ? serverAt(config.databaseUrl) : embeddedServer(config.dataDir, closeWithinMs));
}
