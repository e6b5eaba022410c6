import type { Unrecorded } from "../formats/unrecorded.js";
import { headerValue } from "../proxy/headers.js";
import { type Interruption, STATUS_OF_FAILURE } from "../proxy/tap.js";
import type { CallFacts } from "../record/call-record.js";

/** What the way a call ended adds to its record. */
export interface Ending {
  failure?: CallFacts["failure"];
  gap?: Unrecorded;
}

export const EARLY_REPLY: Unrecorded = { unrecorded: "early_reply", cause: "the reply came before the upload ended" };
const ABANDONED: Unrecorded = { unrecorded: "abandoned", cause: "the client left and no whole reply came in time" };
const SHUTDOWN: Unrecorded = { unrecorded: "shutdown", cause: "it outlasted `shutdown.calls_s`" };
const CUT: Unrecorded = { unrecorded: "cut_reply", cause: "the upstream failed in the middle of its reply" };

const MAX_RETRY_AFTER_S = 366 * 86_400;

export function failedWith(status: number, headers: readonly string[]): Ending {
  return { failure: { reason: "status", code: status, retryAfterS: retryAfterIn(headers) } };
}

export function interrupted(why: Interruption, afterSuccess: boolean): Ending {
  if (why === "shutdown") return { gap: SHUTDOWN };
  if (why === "abandoned" || why === "unsent") return { gap: ABANDONED };
  return { failure: { reason: why, code: STATUS_OF_FAILURE[why] }, gap: afterSuccess ? CUT : undefined };
}

/** Seconds or a date (RFC 9110 section 10.2.3), or else the milliseconds that OpenAI and Azure send. */
function retryAfterIn(headers: readonly string[]): number | undefined {
  const text = headerValue(headers, "retry-after");
  let seconds = text ? Number(text) : Number(headerValue(headers, "retry-after-ms") || Number.NaN) / 1000;
  if (text?.endsWith("GMT")) seconds = Math.max(0, Math.ceil((Date.parse(text) - Date.now()) / 1000));
  return seconds >= 0 && seconds <= MAX_RETRY_AFTER_S ? seconds : undefined;
}
