import type { Config } from "../config/types.js";
import type { Unrecorded } from "../formats/unrecorded.js";
import { exchangeRecord } from "../record/exchange-record.js";
import { decisionId } from "../record/ids.js";
import { type ExchangeBody, readExchange } from "./bodies.js";
import { amendedBy } from "./call-events.js";
import type { Capture } from "./capture.js";
import { pairsIn } from "./header-tags.js";

export interface PostedExchange extends ExchangeBody {
  keyName?: string;
  upstreams: Config["upstreams"];
}

export interface RecordedExchange {
  requestId: string;
  decisionIds: string[];
  actions?: Record<string, string>;
  spooled: boolean;
}

/** Records a call that the proxy did not see, through the same readers and the same spool. */
export async function recordExchange(capture: Capture, posted: PostedExchange): Promise<RecordedExchange | Unrecorded> {
  const arrivedAt = Date.now();
  const { project, keyName, upstreams } = posted;
  const exchange = await readExchange(capture, posted);
  if ("unrecorded" in exchange) return exchange;
  const built = exchangeRecord(exchange, { project, keyName, upstreams, arrivedAt });
  if ("unrecorded" in built) return built;

  const { request, reply } = exchange;
  const { record, dropped } = built;
  const call = { project, record, request, reply, dropped };
  const [, actionHeader] = amendedBy(capture.calls.holdersOf(project, request), call, Number.POSITIVE_INFINITY);
  const actions =
    actionHeader === undefined ? undefined : (Object.fromEntries(pairsIn(actionHeader)) as Record<string, string>);
  const spooled = await capture.calls.emit(call);
  const requestId = record.request_id;
  const decisionIds = Array.from({ length: record.question_count }, (_, position) => decisionId(requestId, position));
  return { requestId, decisionIds, actions, spooled };
}
