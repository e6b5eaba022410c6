import type { HttpBindings } from "@hono/node-server";
import { Hono } from "hono";
import type { Capture } from "../capture/capture.js";
import { recordExchange } from "../capture/posted-exchange.js";
import { DEFAULT_MAX_BODY_BYTES } from "../config/resolve.js";
import type { Unrecorded } from "../formats/unrecorded.js";
import { type AdminEnv, requireScope } from "./auth.js";
import { ApiError, invalidRequest } from "./errors.js";
import type { ExchangeIds } from "./replies.js";

export function exchangesRoutes(capture: Capture): Hono<AdminEnv & { Bindings: HttpBindings }> {
  return new Hono<AdminEnv & { Bindings: HttpBindings }>().post(
    "/v1/exchanges",
    requireScope("write"),
    async (context) => {
      const key = context.get("key");
      const { defaultProject, upstreams } = context.get("config");
      const project = key?.project ?? defaultProject;
      const maxBytes = project.maxBodyBytes ?? DEFAULT_MAX_BODY_BYTES;
      const { incoming } = context.env;
      // Leaving off early must not close the connection, or the client would never see why.
      const body = incoming.iterator({ destroyOnReturn: false });
      const contentEncoding = incoming.headers["content-encoding"];
      const result =
        Number(incoming.headers["content-length"]) > maxBytes
          ? ({ unrecorded: "too_large", cause: `the body is past the limit of ${maxBytes} bytes` } as const)
          : await recordExchange(capture, { project, keyName: key?.name, upstreams, body, contentEncoding, maxBytes });
      if ("unrecorded" in result) {
        capture.onRefusedExchange(result);
        throw refusal(result, project.name);
      }
      if (!result.spooled) throw new ApiError(503, "spool_unavailable", "the spool is full or its disk is failing");
      const ids: ExchangeIds = {
        request_id: result.requestId,
        decision_ids: result.decisionIds,
        actions: result.actions,
      };
      return context.json(ids, 202);
    },
  );
}

function refusal({ unrecorded, cause }: Unrecorded, project: string): Error {
  if (unrecorded === "too_large")
    return new ApiError(413, "body_too_large", `${cause} (projects.${project}.proxy_max_body_mb)`);
  if (unrecorded === "memory") return new ApiError(503, "busy", cause);
  return unrecorded === "internal" ? new Error(cause) : invalidRequest(cause);
}
