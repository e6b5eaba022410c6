import type { Capture } from "../capture/capture.js";
import type { Config } from "../config/types.js";
import type { ThrottledLog } from "../log.js";
import type { Metrics } from "../metrics/metrics.js";
import type { Database } from "../store/connection/database.js";

export interface FeatureParts {
  capture: Capture;
  metrics: Metrics;
  currentConfig(): Config;
  database: Database;
  warn: ThrottledLog;
  stopping: AbortSignal;
}

/** The optional features. `stop` comes after the last call has ended, and before the spool drains. */
export function startFeatures(_parts: FeatureParts): { stop(): Promise<void> } {
  return { stop: async () => {} };
}
