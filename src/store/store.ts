import type { Config } from "../config/types.js";
import type { UserError } from "../errors.js";
import type { Log } from "../log.js";
import type { Backlog } from "../spool/types.js";
import type { Database } from "./database.js";
import { DatabaseUnusable } from "./unavailable.js";

interface StoreEvents {
  databaseUp(up: boolean): void;
  stored(decisions: number): void;
  setAside(decisions: number): void;
  secretMismatch(is: boolean): void;
}

export interface StoreOptions {
  config: Pick<Config, "databaseUrl" | "dataDir" | "retentionDays">;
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

/** Moves the backlog into the database. Returns at once: the proxy does not wait even for the driver to load. */
export function startStore(options: StoreOptions): Store {
  const running = import("./running-store.js").then(({ runStore }) => runStore(options));
  const close = (): Promise<void> =>
    running.then(
      (store) => store.close(),
      () => {},
    );
  return {
    database: {
      transaction: async (work, limits) => (await running).database.transaction(work, limits),
      close,
    },
    rejected: running.then(
      (store) => store.rejected,
      (error) => (error instanceof DatabaseUnusable ? error : Promise.reject(error)),
    ),
    drain: async (deadlineMs) => (await running).drain(deadlineMs),
    close,
  };
}
