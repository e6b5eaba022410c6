import { DatabaseUnusable } from "./connection/unavailable.js";
import type { Store, StoreOptions } from "./types.js";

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
