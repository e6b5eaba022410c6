import { decisionId } from "../record/ids.js";

const DECISION_IDS = "X-Trimset-Decision-Id";
const REQUEST_ID = "X-Trimset-Request-Id";
const ID_AND_COMMA_BYTES = 37;
/** The status line, this header's name and the hop-by-hop headers that Node adds. */
const FRAMING_BYTES = 160;

/** One id per question, or the request's id where there is no list or it would make the headers too long. */
export function idHeader(
  requestId: string,
  questionCount: number | undefined,
  replyHeaders: readonly string[],
  maxHeaderBytes: number,
): [name: string, value: string] {
  if (questionCount === undefined) return [REQUEST_ID, requestId];
  let bytes = FRAMING_BYTES + questionCount * ID_AND_COMMA_BYTES;
  for (const text of replyHeaders) bytes += text.length + 2;
  if (bytes > maxHeaderBytes) return [REQUEST_ID, requestId];
  let ids = decisionId(requestId, 0);
  for (let position = 1; position < questionCount; position++) ids += `,${decisionId(requestId, position)}`;
  return [DECISION_IDS, ids];
}
