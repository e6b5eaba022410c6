import { Hono } from "hono";
import { NoSuchQuestion } from "../analysis/report/no-such-question.js";
import { sampleRequest } from "../analysis/samples/request.js";
import { drawSample } from "../analysis/samples/sample.js";
import { UserError } from "../errors.js";
import type { Database } from "../store/connection/database.js";
import { type AdminEnv, requireScope } from "./auth.js";
import { checked, jsonOf } from "./body.js";
import { ApiError, invalidRequest } from "./errors.js";

export function samplesRoutes(database: Database): Hono<AdminEnv> {
  return new Hono<AdminEnv>().post("/v1/samples", requireScope("write"), async (context) => {
    const wanted = { ...checked(sampleRequest, await jsonOf(context.req)), projects: [context.get("project")] };
    try {
      const { decisions } = await drawSample(database, context.get("config"), wanted);
      return context.json({ decisions });
    } catch (error) {
      if (error instanceof NoSuchQuestion) throw new ApiError(404, "not_found", error.message);
      throw error instanceof UserError ? invalidRequest(error.message) : error;
    }
  });
}
