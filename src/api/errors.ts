import type { Context, Env, Hono } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Log } from "../log.js";
import { DatabaseUnavailable } from "../store/connection/unavailable.js";
import type { ErrorBody } from "./replies.js";

const RETRY_AFTER_SECONDS = "5";

export class ApiError extends Error {
  constructor(
    readonly status: ContentfulStatusCode,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export function invalidRequest(message: string): ApiError {
  return new ApiError(400, "invalid_request", message);
}

/** Gives an app its replies to errors and to unknown routes. */
export function answerErrors<E extends Env>(app: Hono<E>, { proxyUrl, log }: { proxyUrl: string; log: Log }): Hono<E> {
  const message = `no such route on the admin port; calls to a model go to the proxy port, ${proxyUrl}`;
  return app
    .onError((error, context) => errorReply(error, context, log))
    .notFound((context) => errorReply(new ApiError(404, "not_found", message), context, log));
}

export function errorReply(error: Error, context: Context, log: Log): Response {
  const { status, code, message } = asApiError(error, log);
  if (status === 503) context.header("Retry-After", RETRY_AFTER_SECONDS);
  // Basic makes a browser ask for the key.
  if (status === 401) context.header("WWW-Authenticate", 'Basic realm="decilog: any user name, the key as password"');
  return context.json({ error: { message, code } } satisfies ErrorBody, status);
}

function asApiError(error: Error, log: Log): ApiError {
  if (error instanceof ApiError) return error;
  if (error instanceof DatabaseUnavailable) return new ApiError(503, "database_unavailable", error.message);
  log.error({ stack: error.stack }, "A request to the admin port failed.");
  return new ApiError(500, "internal", "internal error; see decilog's log");
}
