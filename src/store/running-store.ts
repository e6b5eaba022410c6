import { openDatabase } from "./connection/open.js";
import { Writer } from "./ingest/writer.js";
import type { Store, StoreOptions } from "./types.js";
import { startUpkeep } from "./upkeep/timer.js";
import { WatchedDatabase } from "./watched-database.js";

/** Someone else's query on our embedded database delays the exit by this much at most. */
const CLOSE_WITHIN_MS = 3000;

export function runStore(options: StoreOptions): Store {
  const database = openDatabase(options.config, CLOSE_WITHIN_MS);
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
