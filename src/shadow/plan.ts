import type { KeptRequest } from "../capture/kept-request.js";
import type { Upstream } from "../config/types.js";
import { requestHeadersFor } from "../proxy/headers.js";
import type { Route } from "../proxy/tap.js";
import type { CallRecord } from "../record/types.js";
import { type CandidateRequest, candidateRequest, type ShadowFormat } from "./translate/request.js";

/** Those of the app's body, and the one that would make the upstream repeat its answer to the app. */
const NOT_FOR_A_SHADOW = /^(content-|digest$|idempotency-key$)/i;

export interface AppCall extends Omit<KeptRequest, "body"> {
  record: CallRecord;
  /** The request's JSON. */
  text: string;
}

export interface ShadowPlan extends CandidateRequest {
  /** The app's call. */
  of: CallRecord;
  route: Route;
  headers: string[];
}

/** What to send where. Only the upstream that the app called gets the app's path and headers, and so its credential. */
export function planShadow(
  app: AppCall,
  positions: number[],
  upstream: Upstream,
  model: string,
): ShadowPlan | undefined {
  const { record, route } = app;
  const isOwn = upstream === route.upstream;
  const [from, to] = [record.format, isOwn ? record.format : upstream.format];
  if (!isShadowFormat(from) || !isShadowFormat(to)) return undefined;
  const request = candidateRequest(app.text, { from, to, model, positions, keepsAllFields: isOwn });
  if (!request) return undefined;

  const apiKey = upstream.apiKey?.projects.has(route.project.name) ? upstream.apiKey.value : undefined;
  const headers = requestHeadersFor(isOwn ? app.rawHeaders : [], apiKey).filter(
    (_, at, all) => !NOT_FOR_A_SHADOW.test(all[at - (at % 2)] as string),
  );
  return {
    ...request,
    of: record,
    route: { ...route, upstream, path: isOwn ? route.path : upstream.basePath + upstream.decisionPath },
    headers: [...headers, "Content-Type", "application/json"],
  };
}

function isShadowFormat(format: string): format is ShadowFormat {
  return format === "systemone" || format === "openai-decisions";
}
