import type { KeptRequest } from "../capture/kept-request.js";
import type { Upstream } from "../config/types.js";
import { FORMATS } from "../formats/index.js";
import { outgoing } from "../proxy/headers.js";
import type { Route } from "../proxy/tap.js";
import type { CallRecord } from "../record/types.js";
import { type CandidateRequest, candidateRequest } from "./translate/request.js";

/** Those of the app's body, and the one that would make the upstream repeat its answer to the app. */
const NOT_FOR_A_SHADOW = /^(content-|digest$|idempotency-key$)/i;

export interface AppCall extends Omit<KeptRequest, "body"> {
  record: CallRecord;
  /** The request's JSON, and the format in which it was read. */
  text: string;
  format?: string;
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
  const theirs = FORMATS[upstream.format].shadowRoute;
  if (!theirs || !app.format) return undefined;
  // The reply's format shows a route that takes its model from the path or a header, which would not ask the candidate.
  const to = isOwn ? record.format : theirs.format;
  const request = candidateRequest(app.text, { from: app.format, to, model, positions, keepsAllFields: isOwn });
  if (!request) return undefined;

  const target = { ...route, upstream, path: isOwn ? route.path : upstream.basePath + theirs.path };
  const { path, headers } = outgoing(target, isOwn ? app.rawHeaders : []);
  const kept = headers.filter((_, at) => !NOT_FOR_A_SHADOW.test(headers[at - (at % 2)] as string));
  return { ...request, of: record, route: { ...target, path }, headers: [...kept, "Content-Type", "application/json"] };
}
