import { decisionIdList } from "../record/ids.js";

const DECISION_IDS = "X-Trimset-Decision-Id";
const REQUEST_ID = "X-Trimset-Request-Id";
const ID_AND_COMMA_BYTES = 37;
/** The status line, this header's name and the hop-by-hop headers that Node adds. */
const FRAMING_BYTES = 160;

export function headerBytes(headers: readonly string[]): number {
  let bytes = 0;
  for (const text of headers) bytes += text.length + 2;
  return bytes;
}

/** How many bytes of headers may still be added to a reply that has these, and one id. */
export function roomBeside(replyHeaders: readonly string[], maxHeaderBytes: number): number {
  return maxHeaderBytes - FRAMING_BYTES - ID_AND_COMMA_BYTES - headerBytes(replyHeaders);
}

/** One id per question, or the request's id where there is no list or no room for it. */
export function idHeader(requestId: string, questionCount?: number, roomBytes = 0): string[] {
  if (questionCount === undefined || (questionCount - 1) * ID_AND_COMMA_BYTES > roomBytes)
    return [REQUEST_ID, requestId];
  return [DECISION_IDS, decisionIdList(requestId, questionCount)];
}
