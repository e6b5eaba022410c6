import { randomUUID } from "node:crypto";
import type { Config, Upstream } from "../config/types.js";
import { buildRecord } from "../record/call-record.js";
import { identify } from "../record/definition.js";
import { decisionId, mintRequestId } from "../record/ids.js";
import { matchAnswers } from "../record/match-answers.js";
import type { ReplySummary } from "../record/reply-summary.js";
import { type RequestSummary, summariseRequest } from "../record/request-summary.js";
import type { ErrorCount } from "../store/ingest/store-error-counts.js";
import type { InventedCall, Inventor } from "./invent.js";
import { DESKS, type Desk, HISTORY_MS, HOUR_MS, LABEL_SOURCE, requestBody } from "./shop.js";

const CALLS_PER_HOUR = DESKS.reduce((total, { callsPerDay }) => total + callsPerDay, 0) / 24;
const LABEL_DELAY_MS = HOUR_MS / 4;
const BURST_AGO_MS = 46 * HOUR_MS;
const BURST_CALLS_BY_HOUR = [9, 41, 58, 33, 12, 4];

export interface History {
  /** As the spool holds them, and so are the definitions. */
  records: string[];
  definitions: string[];
  /** Newest first. */
  outcomes: object[];
  errors: ErrorCount[];
}

/** The days before now. They cannot go through the proxy, which stamps every call with the present time. */
export function inventHistory(config: Config, inventor: Inventor): History {
  const now = Date.now();
  const requests = new Map(DESKS.map((desk) => [desk, readRequest(desk)]));
  const records: string[] = [];
  const definitions = new Set<string>();
  const outcomes: object[] = [];

  for (let at = now - HISTORY_MS; at < now; at += gapAfter(at, inventor)) {
    const call = inventor.call(now - at);
    const request = requests.get(call.desk) as RequestSummary;
    const reply = replyTo(request, call);
    const facts = {
      requestId: mintRequestId(at),
      project: config.defaultProject,
      upstream: config.upstreams.get(call.desk.upstream) as Upstream,
      latencyMs: call.latencyMs,
      delivered: true,
      tags: call.tags,
      externalRef: call.reference,
    };
    records.push(JSON.stringify(buildRecord(facts, request, reply)));
    for (const { questionId, json } of reply.definitions) {
      definitions.add(`{"question_id":"${questionId}","definition":${json}}`);
    }
    if (call.labelled && at + LABEL_DELAY_MS < now) {
      const observed_at = new Date(at + LABEL_DELAY_MS).toISOString();
      for (const [position, { truth }] of [...call.answers.values()].entries()) {
        outcomes.push({
          decision_id: decisionId(facts.requestId, position),
          label: truth,
          source: LABEL_SOURCE,
          observed_at,
        });
      }
    }
  }
  return { records, definitions: [...definitions], outcomes: outcomes.reverse(), errors: pastBurst(config, now) };
}

function pastBurst({ defaultProject }: Config, now: number): ErrorCount[] {
  return BURST_CALLS_BY_HOUR.map((calls, hour) => ({
    count_id: randomUUID(),
    ts: new Date(now - BURST_AGO_MS + hour * HOUR_MS).toISOString(),
    project: defaultProject.name,
    upstream: (DESKS[0] as Desk).upstream,
    reason: "status",
    code: 429,
    calls,
  }));
}

/** Arrivals are random, and thickest in the afternoon. */
function gapAfter(at: number, inventor: Inventor): number {
  const bustle = 1 + 0.5 * Math.cos((2 * Math.PI * (at / HOUR_MS - 14)) / 24);
  return Math.ceil((-Math.log(inventor.random()) * HOUR_MS) / (CALLS_PER_HOUR * bustle));
}

/** The proxy's own reader, so that past and live calls have the same question ids. */
function readRequest(desk: Desk): RequestSummary {
  const document = { root: JSON.parse(requestBody(desk, "")), keysOf: Object.keys };
  return summariseRequest({ format: "systemone", document, hashState: () => undefined }, identify);
}

function replyTo({ questions = [] }: RequestSummary, call: InventedCall): ReplySummary {
  const answers = matchAnswers(questions, {
    answerTo: ({ name, type }) =>
      call.answers.get(name ?? "")?.probabilities.slice(0, type === "noul" ? 1 : undefined) ?? "unanswered",
  });
  return {
    ...answers,
    model: call.model,
    usage: { input_tokens: Math.ceil(call.stateCharacters / 4), output_tokens: 0 },
  };
}
