import { Hono } from "hono";
import { NoSuchQuestion } from "../analysis/report/no-such-question.js";
import { sampleRequest } from "../analysis/samples/request.js";
import { drawSample } from "../analysis/samples/sample.js";
import { messageOf, UserError } from "../errors.js";
import type { Database } from "../store/connection/database.js";
import { type AdminEnv, requireScope } from "./auth.js";
import { ApiError } from "./errors.js";

export function samplesRoutes(database: Database): Hono<AdminEnv> {
  return new Hono<AdminEnv>().post("/v1/samples", requireScope("write"), async (context) => {
    const body = await context.req.json<unknown>().catch((error) => {
      throw invalid(`the body is not JSON: ${messageOf(error)}`);
    });
    const { data, error } = sampleRequest.safeParse(body);
    if (error)
      throw invalid(
        error.issues
          .slice(0, 5)
          .map(({ path, message }) => [...path, message].join(" "))
          .join("; "),
      );
    try {
      const { decisions } = await drawSample(database, context.get("config"), {
        ...data,
        projects: [context.get("project")],
      });
      return context.json({ decisions });
    } catch (thrown) {
      if (thrown instanceof NoSuchQuestion) throw new ApiError(404, "not_found", thrown.message);
      throw thrown instanceof UserError ? invalid(thrown.message) : thrown;
    }
  });
}

function invalid(message: string): ApiError {
  return new ApiError(400, "invalid_request", message);
}
