import { Hono } from "hono";
import * as z from "zod";
import { createOutcomeQueue } from "../analysis/outcomes/outcome-queue.js";
import { batchOf } from "../analysis/outcomes/read-outcome.js";
import type { Config } from "../config/types.js";
import { isObject } from "../formats/json.js";
import type { Database } from "../store/connection/database.js";
import { type AdminEnv, requireScope } from "./auth.js";
import { checked, jsonOf } from "./body.js";
import { invalidRequest } from "./errors.js";

/** Each outcome is checked later and alone, so that a bad one spoils no other. */
const uncheckedBatch = batchOf(z.unknown());

export function outcomesRoutes(database: Database, currentConfig: () => Config): Hono<AdminEnv> {
  const store = createOutcomeQueue(database, currentConfig);
  return new Hono<AdminEnv>().post("/v1/outcomes", requireScope("write"), async (context) => {
    const body = await jsonOf(context.req);
    if (!isObject(body)) throw invalidRequest('the body must be one outcome or {"outcomes": [...]}');
    const outcomes = "outcomes" in body ? checked(uncheckedBatch, body).outcomes : [body];
    const result = await store(context.get("project"), outcomes);
    return context.json(result, result.rejected.length > 0 ? 207 : 200);
  });
}
