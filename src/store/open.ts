import type { Config } from "../config/types.js";
import { connectTo, type Database } from "./database.js";
import { serverAt } from "./server.js";

/** Connects on first use. */
export function openDatabase(config: Pick<Config, "databaseUrl" | "dataDir">): Database {
  return connectTo(serverAt(config.databaseUrl ?? ""));
}
