import { setTimeout as sleep } from "node:timers/promises";
import type { Gauge } from "prom-client";
import { readDrift } from "../analysis/drift/gauge.js";
import { readSignals } from "../analysis/model-changes/latest.js";
import { messageOf } from "../errors.js";
import type { ThrottledLog } from "../log.js";
import type { Database } from "../store/connection/database.js";
import { DatabaseUnavailable } from "../store/connection/unavailable.js";
import type { Metrics } from "./metrics.js";

const MODEL_CHANGES_EVERY_MS = 4000;
const DRIFT_EVERY_MS = 30_000;
const RETRY_MS = 2000;

type Sample = [labels: Record<string, string>, value: number];

/** Gauges read from the database, so that every replica shows the same and a scrape never waits for it. */
export function watchDatabaseSignals(
  database: Database,
  metrics: Metrics,
  warn: ThrottledLog,
  signal: AbortSignal,
): void {
  const refresh = async (gauge: Gauge, everyMs: number, read: () => Promise<Sample[]>): Promise<void> => {
    for (let waitMs = RETRY_MS; await sleep(waitMs, true, { signal }).catch(() => false); ) {
      try {
        const samples = await read();
        gauge.reset();
        for (const [labels, value] of samples) gauge.set(labels, value);
        waitMs = everyMs;
      } catch (error) {
        // The writer already reports a database that is down.
        if (error instanceof DatabaseUnavailable || signal.aborted) continue;
        warn("signals", {}, `Cannot read model changes or drift: ${messageOf(error)}`);
        waitMs = everyMs;
      }
    }
  };

  const changeLabels = ["project", "upstream", "model_requested", "model_served"];
  const changes = metrics.gauge(
    "model_change_timestamp_seconds",
    "When a new model first answered a name.",
    changeLabels,
  );
  void refresh(changes, MODEL_CHANGES_EVERY_MS, async () =>
    (await readSignals(database)).modelChanges.map(({ project, upstream, model_requested, model_served, ts }) => [
      { project, upstream, model_requested, model_served },
      ts.getTime() / 1000,
    ]),
  );

  const driftLabels = ["project", "question", "model_requested"];
  const drift = metrics.gauge("drift_psi", "The last 24 hours of a question against the 7 days before.", driftLabels);
  void refresh(drift, DRIFT_EVERY_MS, async () =>
    (await readDrift(database)).map(({ psi, ...labels }) => [labels, psi]),
  );
}
