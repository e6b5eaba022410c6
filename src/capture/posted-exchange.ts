import type { Project } from "../config/types.js";
import type { Unrecorded } from "../formats/unrecorded.js";
import { buildRecord } from "../record/call-record.js";
import { decisionId, millisecondOf, mintRequestId } from "../record/ids.js";
import { amendedBy } from "./call-events.js";
import type { Capture } from "./capture.js";
import { pairsIn } from "./header-tags.js";

export const IN_PROCESS = "in-process";
const MAX_CLOCK_LEAD_MS = 3_600_000;

export interface PostedExchange {
  project: Project;
  keyName?: string;
  body: AsyncIterable<Uint8Array>;
  contentEncoding?: string;
  maxBytes: number;
}

export interface RecordedExchange {
  requestId: string;
  decisionIds: string[];
  actions?: Record<string, string | undefined>;
  spooled: boolean;
}

/** Records a call that the proxy did not see, through the same readers and the same spool. */
export async function recordExchange(capture: Capture, posted: PostedExchange): Promise<RecordedExchange | Unrecorded> {
  const arrivedAt = Date.now();
  const { project, keyName, contentEncoding, maxBytes } = posted;
  const copy = capture.reader.newCopy("exchange", maxBytes);
  try {
    for await (const chunk of posted.body) copy.add(chunk as Buffer);
  } catch {
    copy.release();
    return { unrecorded: "abandoned", cause: "the upload was cut" };
  }
  const job = { kind: "exchange", stateKey: capture.stateKey(project), contentEncoding, maxBytes } as const;
  const exchange = await capture.reader.read(job, copy);
  if ("unrecorded" in exchange) return exchange;

  const { format, request, reply, modelAlias, latencyMs, requestId = mintRequestId(arrivedAt) } = exchange;
  if (millisecondOf(requestId) > arrivedAt + MAX_CLOCK_LEAD_MS) {
    return { unrecorded: "wrong_format", cause: "request_id: its time is more than an hour ahead" };
  }
  const { tags, externalRef, dropped } = exchange;
  const facts = {
    requestId,
    project,
    upstream: { name: IN_PROCESS, format },
    keyName,
    modelAlias,
    latencyMs,
    delivered: true,
    tags,
    externalRef,
  };
  const record = buildRecord(facts, request, reply);
  const call = { ending: "answered", project, record, request, reply, dropped } as const;
  const [, actionHeader] = amendedBy(capture.calls.holdersOf(project, request), call, Number.POSITIVE_INFINITY);
  const actions = actionHeader === undefined ? undefined : Object.fromEntries(pairsIn(actionHeader));
  const spooled = await capture.calls.emit(call);
  const decisionIds = Array.from({ length: reply.questionCount }, (_, position) => decisionId(requestId, position));
  return { requestId, decisionIds, actions, spooled };
}
