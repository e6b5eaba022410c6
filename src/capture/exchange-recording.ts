import type { Project } from "../config/types.js";
import type { Unrecorded } from "../formats/unrecorded.js";
import { decisionId, millisecondOf, mintRequestId } from "../record/ids.js";
import { validReference, validTags } from "../record/tags.js";
import type { Recorder } from "./recorder.js";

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
  spooled: boolean;
}

/** Records a call that the proxy did not see, through the same readers and the same spool. */
export async function recordExchange(
  recorder: Recorder,
  posted: PostedExchange,
): Promise<RecordedExchange | Unrecorded> {
  const arrivedAt = Date.now();
  const { project, keyName, contentEncoding, maxBytes } = posted;
  const copy = recorder.reader.newCopy("exchange", maxBytes);
  try {
    for await (const chunk of posted.body) copy.add(chunk as Buffer);
  } catch {
    copy.release();
    return { unrecorded: "abandoned", cause: "the upload was cut" };
  }
  const job = { kind: "exchange", stateKey: recorder.stateKey(project), contentEncoding, maxBytes } as const;
  const exchange = await recorder.reader.read(job, copy);
  if ("unrecorded" in exchange) return exchange;

  const { format, request, reply, modelAlias, latencyMs, requestId = mintRequestId(arrivedAt) } = exchange;
  if (millisecondOf(requestId) > arrivedAt + MAX_CLOCK_LEAD_MS) {
    return { unrecorded: "wrong_format", cause: "request_id: its time is more than an hour ahead" };
  }
  const onDropped = recorder.onDroppedFor(IN_PROCESS);
  const facts = {
    requestId,
    project,
    upstream: { name: IN_PROCESS, format },
    keyName,
    modelAlias,
    latencyMs,
    delivered: true,
    tags: validTags(exchange.tags, onDropped),
    externalRef: validReference(exchange.externalRef ?? "", onDropped),
  };
  const spooled = await recorder.record(facts, request, reply);
  const decisionIds = Array.from({ length: reply.questionCount }, (_, position) => decisionId(requestId, position));
  return { requestId, decisionIds, spooled };
}
