import { Hono } from "hono";
import { createOutcomeQueue } from "../analysis/outcomes/outcome-queue.js";
import { MAX_OUTCOMES } from "../analysis/outcomes/read-outcome.js";
import type { Config } from "../config/types.js";
import { messageOf } from "../errors.js";
import type { Database } from "../store/connection/database.js";
import { type AdminEnv, requireScope } from "./auth.js";
import { ApiError } from "./errors.js";

export function outcomesRoutes(database: Database, currentConfig: () => Config): Hono<AdminEnv> {
  const store = createOutcomeQueue(database, currentConfig);
  return new Hono<AdminEnv>().post("/v1/outcomes", requireScope("write"), async (context) => {
    const body = await context.req.json<unknown>().catch((error) => {
      throw invalid(`the body is not JSON: ${messageOf(error)}`);
    });
    const result = await store(context.get("project"), outcomesIn(body));
    return context.json(result, result.rejected.length > 0 ? 207 : 200);
  });
}

function outcomesIn(body: unknown): unknown[] {
  if (typeof body !== "object" || body === null || Array.isArray(body)) {
    throw invalid('the body must be one outcome or {"outcomes": [...]}');
  }
  if (!("outcomes" in body)) return [body];
  if (!Array.isArray(body.outcomes)) throw invalid("outcomes must be an array");
  if (body.outcomes.length > MAX_OUTCOMES) {
    throw invalid(`outcomes holds ${body.outcomes.length}; send at most ${MAX_OUTCOMES} at a time`);
  }
  return body.outcomes;
}

function invalid(message: string): ApiError {
  return new ApiError(400, "invalid_request", message);
}
