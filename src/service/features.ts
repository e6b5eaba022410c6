import type { Capture } from "../capture/capture.js";
import type { Config } from "../config/types.js";
import { gateBreachedGauge } from "../gate/breached-gauge.js";
import { Gatekeeper } from "../gate/gatekeeper.js";
import type { ThrottledLog } from "../log.js";
import { keepReading } from "../metrics/database-gauges.js";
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
  void keepReading(gateBreachedGauge(parts.currentConfig), parts);
  parts.capture.calls.subscribe(shadows);
  return shadows;
}
