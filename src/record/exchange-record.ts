import type { Unrecorded } from "../formats/unrecorded.js";
import { buildRecord, type CallFacts } from "./call-record.js";
import type { ExchangeSummary } from "./exchange-summary.js";
import { millisecondOf, mintRequestId } from "./ids.js";
import type { Dropped } from "./tags.js";
import type { CallRecord } from "./types.js";

export const IN_PROCESS = "in-process";
const MAX_CLOCK_LEAD_MS = 3_600_000;
const MAX_AGE_YEARS = 10;
/** An app may take its two readings of the clock a moment apart. */
const MAX_DISAGREEMENT_MS = 1000;

export interface ExchangeContext extends Pick<CallFacts, "project" | "keyName"> {
  upstreams: ReadonlyMap<string, CallFacts["upstream"]>;
  arrivedAt: number;
}

/** The record of an exchange, whether it was posted or imported. */
export function exchangeRecord(
  exchange: ExchangeSummary,
  { project, keyName, upstreams, arrivedAt }: ExchangeContext,
): { record: CallRecord; dropped?: Dropped[] } | Unrecorded {
  const { format, request, reply, modelAlias, latencyMs, tags, externalRef, dropped } = exchange;
  const at = exchange.requestId ? millisecondOf(exchange.requestId) : (exchange.ts ?? arrivedAt);
  const field = exchange.requestId ? "request_id" : "ts";
  const oldest = new Date(arrivedAt).setUTCFullYear(new Date(arrivedAt).getUTCFullYear() - MAX_AGE_YEARS);
  if (at > arrivedAt + MAX_CLOCK_LEAD_MS) return refused(`${field}: its time is more than an hour ahead`);
  if (at < oldest) return refused(`${field}: its time is more than ten years ago`);
  if (Math.abs((exchange.ts ?? at) - at) > MAX_DISAGREEMENT_MS) {
    return refused("ts: it is not the time in request_id; leave one of them out");
  }
  const name = exchange.upstream ?? IN_PROCESS;
  const upstream = name === IN_PROCESS ? { name, format } : upstreams.get(name);
  if (!upstream) return refused(`upstream: expected one of ${[...upstreams.keys()].join(", ")}`);

  const requestId = exchange.requestId ?? mintRequestId(at);
  const receivedAt = at < arrivedAt ? new Date(arrivedAt).toISOString() : undefined;
  const facts = {
    requestId,
    project,
    upstream,
    keyName,
    modelAlias,
    latencyMs,
    delivered: true,
    tags,
    externalRef,
    receivedAt,
  };
  return { record: buildRecord(facts, request, reply), dropped };
}

function refused(cause: string): Unrecorded {
  return { unrecorded: "wrong_format", cause };
}
