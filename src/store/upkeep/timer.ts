import { messageOf } from "../../errors.js";
import { DatabaseUnavailable } from "../connection/unavailable.js";
import type { StoreOptions } from "../types.js";
import type { WatchedDatabase } from "../watched-database.js";
import { runUpkeep } from "./chores.js";

const EVERY_MS = 60_000;
/** At the start, and while the database is down. */
const SOON_MS = 3000;

/** Runs upkeep beside the writer, so that neither holds up the other. Returns the function that stops it. */
export function startUpkeep(
  watched: WatchedDatabase,
  { currentConfig, log }: Pick<StoreOptions, "currentConfig" | "log">,
): () => void {
  const { retentionDays } = currentConfig();
  let trouble: string | undefined;
  let stopped = false;
  let timer = setTimeout(tick, SOON_MS);

  async function tick(): Promise<void> {
    const wasUp = watched.isUp;
    try {
      if (wasUp) {
        const worked = await runUpkeep(watched, { retentionDays });
        log.debug(worked ? "did the upkeep" : "no upkeep was due");
      }
      trouble = undefined;
    } catch (error) {
      // The writer reports outages.
      const isNews = !stopped && !(error instanceof DatabaseUnavailable) && messageOf(error) !== trouble;
      trouble = messageOf(error);
      if (isNews) log.warn(`upkeep failed and will be tried again: ${trouble}`);
    }
    if (!stopped) timer = setTimeout(tick, wasUp ? EVERY_MS : SOON_MS);
  }

  return () => {
    stopped = true;
    clearTimeout(timer);
  };
}
