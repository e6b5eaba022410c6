import type { RequestListener } from "node:http";
import { getRequestListener } from "@hono/node-server";
import type { Log } from "../log.js";
import { keepReading } from "../metrics/database-gauges.js";
import { keepSavingErrors } from "../metrics/error-saving.js";
import { SIGNAL_GAUGES } from "../metrics/signal-gauges.js";
import { adminApp } from "./admin-app.js";
import type { FeatureParts } from "./features.js";

/** All that forwarding does not need: the admin port's routes, and the gauges read from the database. */
export function startAdminSide(
  parts: FeatureParts,
  proxyUrl: string,
  log: Log,
): { adminListener: RequestListener; saveLastErrors(): Promise<void> } {
  const { metrics, database, warn, stopping } = parts;
  for (const gauge of SIGNAL_GAUGES) void keepReading(gauge, parts);
  const app = adminApp({ ...parts, proxyUrl, log, registry: metrics.registry, isReady: () => !stopping.aborted });
  const saveLastErrors = keepSavingErrors(metrics.errorCounts, database, warn);
  return { adminListener: getRequestListener(app.fetch), saveLastErrors };
}
