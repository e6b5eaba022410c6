import type { KeptRequest } from "../capture/kept-request.js";
import type { Upstream } from "../config/types.js";
import { outgoing } from "../proxy/headers.js";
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

  const target = { ...route, upstream, path: isOwn ? route.path : upstream.basePath + upstream.decisionPath };
  const { path, headers } = outgoing(target, isOwn ? app.rawHeaders : []);
  const kept = headers.filter((_, at) => !NOT_FOR_A_SHADOW.test(headers[at - (at % 2)] as string));
  return { ...request, of: record, route: { ...target, path }, headers: [...kept, "Content-Type", "application/json"] };
}

function isShadowFormat(format: string): format is ShadowFormat {
  return format === "systemone" || format === "openai-decisions";
}
