import { costOf } from "./cost.js";
import type { ReplySummary } from "./reply-summary.js";
import type { RequestSummary } from "./request-summary.js";
import { clipped } from "./text.js";
import type { CallRecord, PriceTable } from "./types.js";

const MAX_MODEL_CHARACTERS = 256;
const MAX_UPSTREAM_ID_CHARACTERS = 256;

/** What is known of a call apart from its two bodies. */
export interface CallFacts {
  requestId: string;
  project: { name: string; prices: PriceTable };
  upstream: { name: string; format: string; prices?: PriceTable };
  keyName?: string;
  /** The name under which model changes are tracked, if not the request's `model`. */
  modelAlias?: string;
  latencyMs?: number;
  delivered: boolean;
  tags?: Record<string, string>;
  externalRef?: string;
  upstreamRequestId?: string;
}

export function buildRecord(facts: CallFacts, request: RequestSummary, reply: ReplySummary): CallRecord {
  const sent = request.model && clipped(request.model, MAX_MODEL_CHARACTERS);
  const served = reply.model ? clipped(reply.model, MAX_MODEL_CHARACTERS) : sent;
  const requested = sent ?? served;
  const alias = facts.modelAlias ? clipped(facts.modelAlias, MAX_MODEL_CHARACTERS) : (sent ?? "");
  const upstreamId = reply.receipt ?? facts.upstreamRequestId;
  const { usage } = reply;
  const record: CallRecord = {
    request_id: facts.requestId,
    project: facts.project.name,
    upstream: facts.upstream.name,
    format: facts.upstream.format,
    model_requested: requested,
    model_served: served,
    model_alias: alias === requested ? undefined : alias,
    key_name: facts.keyName,
    question_count: reply.questionCount,
    input_tokens: usage.input_tokens,
    cached_tokens: usage.cached_tokens,
    cache_write_tokens: usage.cache_write_tokens,
    output_tokens: usage.output_tokens,
    billed_decisions: usage.billed_decisions,
    reported_cost_usd: usage.reported_cost_usd,
    cost_usd: undefined,
    cost_source: undefined,
    latency_ms: facts.latencyMs && Math.round(facts.latencyMs * 1000) / 1000,
    delivered: facts.delivered,
    tags: facts.tags,
    external_ref: facts.externalRef,
    upstream_request_id: upstreamId && clipped(upstreamId, MAX_UPSTREAM_ID_CHARACTERS),
    state_hash: request.stateHash,
    decisions: reply.decisions,
  };
  const cost = costOf(record, facts.project.prices, facts.upstream.prices);
  record.cost_usd = cost?.usd;
  record.cost_source = cost?.source;
  return record;
}
