import { existsSync } from "node:fs";
import type { Config } from "../../config/types.js";
import { embeddedFolder } from "../embedded/host.js";
import { embeddedServer } from "../embedded/server.js";
import { connectWriterFirst } from "../embedded/writer-first.js";
import { connectTo, type Database } from "./database.js";
import { type Server, serverAt } from "./server.js";

export type DatabasePlace = Pick<Config, "databaseUrl" | "dataDir">;

/** Someone else's query on our embedded database delays the exit of `serve` by this much at most. */
const CLOSE_WITHIN_MS = 3000;

/** Connects on first use. `closeWithinMs` bounds how long closing waits for others who use our embedded database. */
export function openDatabase(place: DatabasePlace, closeWithinMs?: number): Database {
  return connectTo(serverOf(place, closeWithinMs));
}

/** For `serve`, whose read-only transactions must not hold up its records. */
export function openDatabaseToServe({ databaseUrl, dataDir }: DatabasePlace): Database {
  return databaseUrl ? connectTo(serverAt(databaseUrl)) : connectWriterFirst(embeddedServer(dataDir, CLOSE_WITHIN_MS));
}

/** For messages, so never with a password. */
export function databaseName(place: DatabasePlace): string {
  return serverOf(place).name;
}

/** Whether using it would create an embedded database. */
export function isMissingEmbedded({ databaseUrl, dataDir }: DatabasePlace): boolean {
  return !databaseUrl && !existsSync(embeddedFolder(dataDir));
}

function serverOf({ databaseUrl, dataDir }: DatabasePlace, closeWithinMs?: number): Server {
  return databaseUrl ? serverAt(databaseUrl) : embeddedServer(dataDir, closeWithinMs);
}
