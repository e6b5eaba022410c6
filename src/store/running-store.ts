import { Link } from "./link.js";
import { openDatabase } from "./open.js";
import type { Store, StoreOptions } from "./store.js";
import { startUpkeep } from "./upkeep-timer.js";
import { Writer } from "./writer.js";

/** Someone else's query on our embedded database delays the exit by this much at most. */
const CLOSE_WITHIN_MS = 3000;

export function runStore(options: StoreOptions): Store {
  const database = openDatabase(options.config, CLOSE_WITHIN_MS);
  const link = new Link(database, options);
  const writer = new Writer(link, options);
  const stopUpkeep = startUpkeep(link, options);
  return {
    database: link,
    rejected: link.rejected,
    drain: (deadlineMs) => writer.drain(deadlineMs),
    async close() {
      stopUpkeep();
      await Promise.all([writer.stop(), link.close()]);
    },
  };
}
