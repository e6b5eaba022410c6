import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { storeOutcomes } from "../analysis/outcomes/store-outcomes.js";
import { messageOf } from "../errors.js";
import type { Database } from "../store/connection/database.js";
import { type AdminEnv, requireScope } from "./auth.js";
import { ApiError } from "./errors.js";

const MAX_OUTCOMES = 1000;
const MAX_BODY_MIB = 4;

export function outcomesRoutes(database: Database): Hono<AdminEnv> {
  const withinLimit = bodyLimit({
    maxSize: MAX_BODY_MIB * 1024 * 1024,
    onError: () => {
      throw new ApiError(413, "body_too_large", `the body is past the limit of ${MAX_BODY_MIB} MiB`);
    },
  });
  return new Hono<AdminEnv>().post("/v1/outcomes", requireScope("write"), withinLimit, async (context) => {
    const body = await context.req.json<unknown>().catch((error) => {
      throw invalid(`the body is not JSON: ${messageOf(error)}`);
    });
    const result = await storeOutcomes(database, context.get("project"), outcomesIn(body));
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
