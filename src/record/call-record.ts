import { chargeInHeaders } from "../formats/billing/charges.js";
import { FORMATS, type FormatName } from "../formats/index.js";
import type { CallKind } from "../formats/types.js";
import type { UnrecordedReason } from "../formats/unrecorded.js";
import { costOf } from "../pricing/cost.js";
import type { Priced } from "../pricing/types.js";
import { millisecondOf } from "./ids.js";
import { recordedHeaders } from "./reply-headers.js";
import type { ReplySummary } from "./reply-summary.js";
import type { RequestSummary } from "./request-summary.js";
import { clipped } from "./text.js";
import type { CallRecord, FailureReason } from "./types.js";

const MAX_MODEL_CHARACTERS = 256;
const MAX_UPSTREAM_ID_CHARACTERS = 256;

/** What is known of a call apart from its two bodies. */
export interface CallFacts {
  requestId: string;
  project: Priced & { name: string };
  upstream: Priced & { name: string; format: FormatName };
  keyName?: string;
  /** The name under which model changes are tracked, if not the request's `model`. */
  modelAlias?: string;
  latencyMs?: number;
  delivered: boolean;
  tags?: Record<string, string>;
  externalRef?: string;
  /** A flat list of names and values. */
  replyHeaders?: readonly string[];
  unread?: UnrecordedReason;
  /** With no reply and no `unread`, the call had no 2xx, and is not on the bill. */
  failure?: { reason: FailureReason; code?: number; retryAfterS?: number };
  /** Its path is known to be free, so it is not on the bill whatever its reply. */
  isFree?: boolean;
  receivedAt?: string;
}

export function buildRecord(facts: CallFacts, request: RequestSummary = {}, reply?: ReplySummary): CallRecord {
  const { upstream, failure } = facts;
  const isBilled = !facts.isFree && (!failure || reply !== undefined || facts.unread !== undefined);
  const kind = isBilled ? kindOf(request, reply) : undefined;
  const format = kind === "chat" ? "chat" : (reply?.format ?? request.format ?? upstream.format);
  const sent = request.model && clipped(request.model, MAX_MODEL_CHARACTERS);
  const served = reply?.model ? clipped(reply.model, MAX_MODEL_CHARACTERS) : sent;
  const requested = sent ?? served;
  const alias = facts.modelAlias ? clipped(facts.modelAlias, MAX_MODEL_CHARACTERS) : (sent ?? "");
  const headers = facts.replyHeaders && recordedHeaders(facts.replyHeaders);
  const upstreamId = reply?.receipt ?? (headers && (idIn(headers, upstream.format) ?? idIn(headers, format)));
  const unread = isBilled ? (facts.unread ?? request.unread ?? reply?.unread) : undefined;
  const usage = reply?.usage ?? {};
  const isRunningCount = reply?.isOpenStream && (!facts.delivered || failure || reply.error || isCut(unread));
  const record: CallRecord = {
    request_id: facts.requestId,
    project: facts.project.name,
    upstream: upstream.name,
    format,
    kind,
    unread,
    model_requested: requested,
    model_served: served,
    model_alias: alias === requested ? undefined : alias,
    key_name: facts.keyName,
    question_count: request.questions?.length ?? reply?.questionCount ?? 0,
    input_tokens: usage.input_tokens,
    cached_tokens: usage.cached_tokens,
    cache_write_tokens: usage.cache_write_tokens,
    cache_write_1h_tokens: usage.cache_write_1h_tokens,
    output_tokens: usage.output_tokens,
    billed_decisions: usage.billed_decisions,
    service_tier: usage.service_tier,
    extra_usage: isRunningCount ? { ...usage.extra_usage, unfinished: 1 } : usage.extra_usage,
    reported_cost_usd: (headers && chargeInHeaders(headers)) ?? usage.reported_cost_usd,
    cost_usd: undefined,
    cost_source: undefined,
    latency_ms: facts.latencyMs && Math.round(facts.latencyMs * 1000) / 1000,
    delivered: facts.delivered,
    tags: facts.tags,
    external_ref: facts.externalRef,
    upstream_request_id: upstreamId && clipped(upstreamId, MAX_UPSTREAM_ID_CHARACTERS),
    state_hash: request.stateHash,
    received_at: facts.receivedAt,
    decisions: reply?.decisions ?? [],
  };
  if (isBilled) {
    const cost = costOf(record, facts.project, upstream, millisecondOf(facts.requestId));
    record.cost_usd = cost?.usd;
    record.cost_source = cost?.source;
  }
  if (failure || reply?.error) {
    record.failure_reason = reply?.error ? "in_body" : failure?.reason;
    record.failure_code = reply?.error ? (reply.error.code ?? 200) : failure?.code;
    record.retry_after_s = failure?.retryAfterS;
  }
  return record;
}

/** A list of questions settles it. Otherwise the reply is the surer sign. */
function kindOf(request: RequestSummary, reply: ReplySummary | undefined): CallKind {
  return request.questions ? "decision" : (reply?.kind ?? request.kind ?? "other");
}

function isCut(unread: UnrecordedReason | undefined): boolean {
  return unread === "cut_reply" || unread === "abandoned" || unread === "shutdown";
}

function idIn(headers: Record<string, string | undefined>, format: FormatName): string | undefined {
  for (const name of FORMATS[format].idHeaders) if (headers[name] !== undefined) return headers[name];
  return undefined;
}
