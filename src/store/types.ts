import type { Config } from "../config/types.js";
import type { UserError } from "../errors.js";
import type { Log } from "../log.js";
import type { Backlog } from "../spool/types.js";
import type { Database } from "./connection/database.js";

interface StoreEvents {
  databaseUp(up: boolean): void;
  stored(decisions: number): void;
  setAside(decisions: number): void;
  secretMismatch(is: boolean): void;
}

export interface StoreOptions {
  currentConfig(): Pick<Config, "databaseUrl" | "dataDir" | "retentionDays" | "projects">;
  backlog: Backlog;
  secretFingerprint: string;
  log: Log;
  events: StoreEvents;
}

export interface Store {
  /** Waits for the first contact, and is unavailable until the migrations are applied. */
  database: Database;
  /** Resolves only if the first contact fails in a way that no retry mends. */
  rejected: Promise<UserError>;
  /** Resolves when the backlog is empty, or after `deadlineMs` from now. */
  drain(deadlineMs: number): Promise<void>;
  close(): Promise<void>;
}
