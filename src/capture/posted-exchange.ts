import type { Config, Project } from "../config/types.js";
import type { Unrecorded } from "../formats/unrecorded.js";
import { exchangeRecord } from "../record/exchange-record.js";
import { decisionId } from "../record/ids.js";
import { amendedBy } from "./call-events.js";
import type { Capture } from "./capture.js";
import { endingOf } from "./endings.js";
import { pairsIn } from "./header-tags.js";

export interface PostedExchange {
  project: Project;
  keyName?: string;
  upstreams: Config["upstreams"];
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
  const { project, keyName, upstreams, contentEncoding, maxBytes } = posted;
  const copy = capture.reader.newCopy("exchange", maxBytes);
  try {
    for await (const chunk of posted.body) {
      copy.add(chunk as Buffer);
      if (copy.lost) break;
    }
  } catch {
    copy.release();
    return { unrecorded: "abandoned", cause: "the upload was cut" };
  }
  const { hidesWording } = project;
  const job = {
    kind: "exchange",
    stateKey: capture.stateKey(project),
    hidesWording,
    contentEncoding,
    maxBytes,
  } as const;
  const exchange = await capture.reader.read(job, copy);
  if ("unrecorded" in exchange) return exchange;
  const built = exchangeRecord(exchange, { project, keyName, upstreams, arrivedAt });
  if ("unrecorded" in built) return built;

  const { request, reply } = exchange;
  const { record, dropped } = built;
  const call = { ending: endingOf(record), project, record, request, reply, dropped };
  const [, actionHeader] = amendedBy(capture.calls.holdersOf(project, request), call, Number.POSITIVE_INFINITY);
  const actions = actionHeader === undefined ? undefined : Object.fromEntries(pairsIn(actionHeader));
  const spooled = await capture.calls.emit(call);
  const requestId = record.request_id;
  const decisionIds = Array.from({ length: record.question_count }, (_, position) => decisionId(requestId, position));
  return { requestId, decisionIds, actions, spooled };
}
