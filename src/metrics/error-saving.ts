import { messageOf } from "../errors.js";
import type { ThrottledLog } from "../log.js";
import type { Database } from "../store/connection/database.js";
import { DatabaseUnavailable } from "../store/connection/unavailable.js";
import { storeErrorCounts } from "../store/ingest/store-error-counts.js";
import type { ErrorCounts } from "./error-counts.js";

const EVERY_MS = 1000;

/** Saves the counts as they change. Gives the function that saves them a last time; it never rejects. */
export function keepSavingErrors(counts: ErrorCounts, database: Database, warn: ThrottledLog): () => Promise<void> {
  let isSaving = false;
  async function save(): Promise<void> {
    isSaving = true;
    try {
      await counts.save((changed) => storeErrorCounts(database, changed));
    } catch (error) {
      // The writer already reports a database that is down.
      if (error instanceof DatabaseUnavailable) return;
      warn("error counts", {}, `Cannot store the counts of upstream errors: ${messageOf(error)}`);
    } finally {
      isSaving = false;
    }
  }
  const timer = setInterval(() => isSaving || save(), EVERY_MS);
  return () => {
    clearInterval(timer);
    return save();
  };
}
