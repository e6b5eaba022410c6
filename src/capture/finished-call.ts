import type { Project } from "../config/types.js";
import type { Unrecorded } from "../formats/unrecorded.js";
import type { ReplySummary } from "../record/reply-summary.js";
import type { RequestSummary } from "../record/request-summary.js";
import type { Dropped } from "../record/tags.js";
import type { CallRecord } from "../record/types.js";

/**
 * The one event of a call, proxied or posted, whether it was answered, unread, abandoned or failed. The record's
 * `unread` and `failure_reason` say which.
 */
export interface FinishedCall {
  project: Project;
  record: CallRecord;
  request?: RequestSummary;
  reply?: ReplySummary;
  /** Why part of the call is missing from its record. */
  gap?: Unrecorded;
  /** The tags and the reference that broke the rules. */
  dropped?: Dropped[];
}
