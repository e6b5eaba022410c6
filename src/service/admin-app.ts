import { Hono } from "hono";
import type { Registry } from "prom-client";
import { type AdminEnv, authenticate, requireScope } from "../api/auth.js";
import { ApiError, errorReply } from "../api/errors.js";
import { exchangesRoutes } from "../api/exchanges.js";
import { openApiDocument } from "../api/openapi.js";
import { outcomesRoutes } from "../api/outcomes.js";
import type { Capture } from "../capture/capture.js";
import type { Config } from "../config/types.js";
import type { Log } from "../log.js";
import { pageRoutes } from "../page/routes.js";
import type { Database } from "../store/connection/database.js";

export interface AdminParts {
  currentConfig(): Config;
  isReady(): boolean;
  proxyUrl: string;
  registry: Registry;
  capture: Capture;
  database: Database;
  log: Log;
}

export function adminApp(parts: AdminParts): Hono<AdminEnv> {
  const { database, registry, capture, proxyUrl, log } = parts;
  const app = new Hono<AdminEnv>();
  // Probes come with no key and under any host name.
  app.get("/healthz", (context) => context.json({ status: "ok" }));
  app.get("/readyz", (context) =>
    parts.isReady() ? context.json({ status: "ready" }) : context.json({ status: "stopping" }, 503),
  );

  app.use(authenticate(parts.currentConfig));
  app.get("/metrics", requireScope("metrics"), async (context) =>
    context.body(await registry.metrics(), 200, { "Content-Type": registry.contentType }),
  );
  app.get("/openapi.json", (context) => context.json(openApiDocument));
  app.route("/", exchangesRoutes(capture));
  app.route("/", outcomesRoutes(database));
  app.route("/", pageRoutes(parts));

  app.onError((error, context) => errorReply(error, context, log));
  app.notFound((context) => {
    const message = `no such route on the admin port; calls to a model go to the proxy port, ${proxyUrl}`;
    return errorReply(new ApiError(404, "not_found", message), context, log);
  });
  return app;
}
