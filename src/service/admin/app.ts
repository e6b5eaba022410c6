import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { except } from "hono/combine";
import type { Registry } from "prom-client";
import { type AdminEnv, authenticate, requireScope } from "../../api/auth.js";
import { ApiError, answerErrors } from "../../api/errors.js";
import { exchangesRoutes } from "../../api/exchanges.js";
import { outcomesRoutes } from "../../api/outcomes.js";
import type { Capture } from "../../capture/capture.js";
import type { Config } from "../../config/types.js";
import type { Log } from "../../log.js";
import type { Database } from "../../store/connection/database.js";
import type { AdminThread } from "./thread.js";

const MAX_BODY_MIB = 4;
/** More than this is not read from a caller who has not been let in. */
const MAX_STRANGERS_BYTES = 64 * 1024;
/** An outcome this small costs the proxy's thread less to store than to hand over. */
const SMALL_OUTCOME_BYTES = 512;

interface AdminParts {
  currentConfig(): Config;
  stopping: AbortSignal;
  proxyUrl: string;
  registry: Registry;
  capture: Capture;
  database: Database;
  thread: AdminThread;
  log: Log;
}

/** The admin port. It answers what needs the proxy's own state, and hands every other request to the admin thread. */
export function adminApp(parts: AdminParts): Hono<AdminEnv> {
  const { registry, capture, thread } = parts;
  const app = new Hono<AdminEnv>();
  // Probes come with no key and under any host name.
  app.get("/healthz", (context) => context.json({ status: "ok" }));
  app.get("/readyz", (context) =>
    parts.stopping.aborted ? context.json({ status: "stopping" }, 503) : context.json({ status: "ready" }),
  );

  const letIn = authenticate(parts.currentConfig);
  app.get("/metrics", letIn, requireScope("metrics"), async (context) =>
    context.body(await registry.metrics(), 200, { "Content-Type": registry.contentType }),
  );
  app.use("/v1/exchanges", letIn).route("/", exchangesRoutes(capture));
  const outcomes = new Hono<AdminEnv>().use(letIn).route("/", outcomesRoutes(parts.database, parts.currentConfig));
  answerErrors(outcomes, parts);
  app.post("/v1/outcomes", ({ req, env }, next) =>
    Number(req.header("content-length")) <= SMALL_OUTCOME_BYTES ? outcomes.fetch(req.raw, env) : next(),
  );

  const withinLimit = bodyLimit({
    maxSize: MAX_BODY_MIB * 1024 * 1024,
    onError: () => {
      throw new ApiError(413, "body_too_large", `the body is past the limit of ${MAX_BODY_MIB} MiB`);
    },
  });
  const letInIfLarge = except(({ req }) => Number(req.header("content-length")) <= MAX_STRANGERS_BYTES, letIn);
  app.post("*", letInIfLarge, withinLimit, async ({ req }) => thread.answer(req, await req.arrayBuffer()));
  app.get("*", ({ req }) => thread.answer(req));
  app.use(letIn);
  return answerErrors(app, parts);
}
