import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../errors.js";
import type { ThrottledLog } from "../log.js";
import type { Database } from "../store/connection/database.js";
import { DatabaseUnavailable } from "../store/connection/unavailable.js";
import type { Instruments } from "./instruments.js";

const RETRY_MS = 2000;

/** A gauge read from the database, so that every replica shows the same and a scrape never waits for it. */
export interface DatabaseGauge {
  name: string;
  help: string;
  labelNames: string[];
  everyMs: number;
  read(database: Database): Promise<[labels: Record<string, string>, value: number][]>;
}

interface Surroundings {
  database: Database;
  metrics: Instruments;
  warn: ThrottledLog;
  stopping: AbortSignal;
}

export async function keepReading(
  source: DatabaseGauge,
  { database, metrics, warn, stopping }: Surroundings,
): Promise<void> {
  const gauge = metrics.gauge(source.name, source.help, source.labelNames);
  for (let waitMs = RETRY_MS; await sleep(waitMs, true, { signal: stopping }).catch(() => false); ) {
    try {
      const samples = await source.read(database);
      gauge.reset();
      for (const [labels, value] of samples) gauge.set(labels, value);
    } catch (error) {
      // The writer already reports a database that is down.
      if (error instanceof DatabaseUnavailable || stopping.aborted) continue;
      warn(source.name, {}, `Cannot read ${source.name}: ${messageOf(error)}`);
    }
    waitMs = source.everyMs;
  }
}
