import type { Capture } from "../capture/capture.js";
import type { Config } from "../config/types.js";
import { Gatekeeper } from "../gate/gatekeeper.js";
import type { ThrottledLog } from "../log.js";
import type { Metrics } from "../metrics/metrics.js";
import { Shadows } from "../shadow/shadows.js";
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
export function startFeatures(parts: FeatureParts): { stop(): Promise<void> } {
  const shadows = new Shadows(parts);
  parts.capture.calls.subscribe(new Gatekeeper(parts.metrics));
  parts.capture.calls.subscribe(shadows);
  return shadows;
}
