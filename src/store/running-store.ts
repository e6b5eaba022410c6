import { openDatabaseToServe } from "./connection/open.js";
import { Writer } from "./ingest/writer.js";
import type { Store, StoreOptions } from "./types.js";
import { startUpkeep } from "./upkeep/timer.js";
import { WatchedDatabase } from "./watched-database.js";

export function runStore(options: StoreOptions): Store {
  const database = openDatabaseToServe(options.currentConfig());
  const watched = new WatchedDatabase(database, options);
  const writer = new Writer(watched, options);
  const stopUpkeep = startUpkeep(watched, options);
  return {
    database: watched,
    rejected: watched.rejected,
    drain: (deadlineMs) => writer.drain(deadlineMs),
    async close() {
      stopUpkeep();
      await Promise.all([writer.stop(), watched.close()]);
    },
  };
}
