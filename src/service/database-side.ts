import type { RequestListener } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import type { ThrottledLog } from "../log.js";
import { watchDatabaseSignals } from "../metrics/database-signals.js";
import { keepSavingErrors } from "../metrics/error-saving.js";
import type { Metrics } from "../metrics/metrics.js";
import { startStore } from "../store/store.js";
import type { Store } from "../store/types.js";
import { type AdminParts, adminApp } from "./admin-app.js";
import type { DataFolder } from "./data-folder.js";
import { fingerprintOf } from "./secret.js";

interface Parts extends Omit<AdminParts, "database" | "registry"> {
  folder: DataFolder;
  metrics: Metrics;
  warn: ThrottledLog;
  stopping: AbortSignal;
}

/** All that forwarding does not need: the store and the admin port's routes. */
export function startDatabaseSide({ folder, metrics, warn, stopping, ...parts }: Parts): {
  store: Store;
  adminListener: RequestListener;
  /** Resolves when all that waits is in the database, or at the deadline. */
  drain(deadlineMs: number): Promise<unknown>;
} {
  const store = startStore({
    config: parts.currentConfig(),
    backlog: folder.spool,
    secretFingerprint: fingerprintOf(folder.secret),
    log: parts.log,
    events: {
      databaseUp: (up) => metrics.databaseUp.set(Number(up)),
      secretMismatch: (is) => metrics.secretMismatch.set(Number(is)),
      stored: (decisions) => {
        metrics.stored.value += decisions;
      },
      setAside: (decisions) => {
        metrics.setAside.value += decisions;
      },
    },
  });
  watchDatabaseSignals(store.database, metrics, warn, stopping);
  const app = adminApp({ ...parts, database: store.database, registry: metrics.registry });
  const saveLastErrors = keepSavingErrors(metrics.errorCounts, store.database, warn);
  const drain = (deadlineMs: number): Promise<unknown> =>
    Promise.all([store.drain(deadlineMs), Promise.race([saveLastErrors(), sleep(deadlineMs, null, { ref: false })])]);
  return { store, adminListener: getRequestListener(app.fetch), drain };
}
