import type { Project } from "../config/types.js";
import type { Unrecorded } from "../formats/unrecorded.js";
import type { ReplySummary } from "../record/reply-summary.js";
import type { RequestSummary } from "../record/request-summary.js";
import type { Dropped } from "../record/tags.js";
import type { CallRecord } from "../record/types.js";

/** The one event of a call, whether it was proxied or posted. */
export interface FinishedCall {
  /** `unread`: answered, but not all could be read. `abandoned`: given up on before a whole reply. */
  ending: "answered" | "unread" | "abandoned" | "failed";
  project: Project;
  record: CallRecord;
  request?: RequestSummary;
  reply?: ReplySummary;
  /** Why part of the call is missing from its record. */
  gap?: Unrecorded;
  /** The tags and the reference that broke the rules. */
  dropped?: Dropped[];
}
