import type { RequestListener } from "node:http";
import { getRequestListener } from "@hono/node-server";
import type { Log } from "../../log.js";
import { keepReading } from "../../metrics/database-gauges.js";
import { SIGNAL_GAUGES } from "../../metrics/signal-gauges.js";
import type { FeatureParts } from "../features.js";
import { adminApp } from "./app.js";
import { AdminThread } from "./thread.js";

export interface Admin {
  listener: RequestListener;
  close(): Promise<void>;
}

/** All that forwarding does not need: the admin port's routes, and the gauges read from the database. */
export function startAdmin(parts: FeatureParts, proxyUrl: string, log: Log): Admin {
  for (const gauge of SIGNAL_GAUGES) void keepReading(gauge, parts);
  const thread = new AdminThread(parts.currentConfig, proxyUrl, log);
  const app = adminApp({ ...parts, proxyUrl, log, thread, registry: parts.metrics.registry });
  return { listener: getRequestListener(app.fetch), close: () => thread.close() };
}
