import { Hono } from "hono";
import { type AdminEnv, authenticate } from "../../api/auth.js";
import { answerErrors } from "../../api/errors.js";
import { openApiDocument } from "../../api/openapi.js";
import { outcomesRoutes } from "../../api/outcomes.js";
import { samplesRoutes } from "../../api/samples.js";
import type { Config } from "../../config/types.js";
import type { Log } from "../../log.js";
import { pageRoutes } from "../../page/routes.js";
import type { Database } from "../../store/connection/database.js";

interface DatabaseAppParts {
  currentConfig(): Config;
  proxyUrl: string;
  database: Database;
  log: Log;
}

/** The routes that run on the admin thread: all that need the database and nothing of the proxy. */
export function databaseApp(parts: DatabaseAppParts): Hono<AdminEnv> {
  const app = new Hono<AdminEnv>();
  // First, since it checks keys for itself.
  app.route("/", pageRoutes(parts));
  app.use(authenticate(parts.currentConfig));
  app.get("/openapi.json", (context) => context.json(openApiDocument));
  app.route("/", outcomesRoutes(parts.database, parts.currentConfig));
  app.route("/", samplesRoutes(parts.database));
  return answerErrors(app, parts);
}
