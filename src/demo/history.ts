import type { Config, Upstream } from "../config/types.js";
import { parseDocument } from "../formats/body/document.js";
import { buildRecord } from "../record/call-record.js";
import { identify } from "../record/definition.js";
import { mintRequestId } from "../record/ids.js";
import { matchAnswers } from "../record/reply-summary.js";
import { type RequestSummary, summariseRequest } from "../record/request-summary.js";
import type { Database } from "../store/database.js";
import { storeOutcomes } from "../store/queries/store-outcomes.js";
import { writeBatch } from "../store/queries/write-batch.js";
import { type InventedCall, type Inventor, outcomesOf } from "./invent.js";
import { DESKS, type Desk, HISTORY_MS, HOUR_MS, requestBody } from "./shop.js";

const CALLS_PER_HOUR = DESKS.reduce((total, { callsPerDay }) => total + callsPerDay, 0) / 24;
const LABEL_DELAY_MS = HOUR_MS / 4;
const BATCH_SIZE = 1000;

/** Stores the days before now. They skip the proxy, which stamps every call with the present time. */
export async function writeHistory(
  database: Database,
  config: Config,
  inventor: Inventor,
  signal: AbortSignal,
): Promise<void> {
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
      outcomes.push(...outcomesOf(call).map((outcome) => ({ ...outcome, observed_at })));
    }
  }

  while (records.length > 0 && !signal.aborted) {
    await writeBatch(database, { records: records.splice(0, BATCH_SIZE), definitions: [...definitions] });
  }
  while (outcomes.length > 0 && !signal.aborted) {
    await storeOutcomes(database, config.defaultProject.name, outcomes.splice(0, BATCH_SIZE));
  }
}

/** Arrivals are random, and thickest in the afternoon. */
function gapAfter(at: number, inventor: Inventor): number {
  const bustle = 1 + 0.5 * Math.cos((2 * Math.PI * (at / HOUR_MS - 14)) / 24);
  return Math.ceil((-Math.log(inventor.random()) * HOUR_MS) / (CALLS_PER_HOUR * bustle));
}

/** The proxy's own reader, so that past and live calls have the same question ids. */
function readRequest(desk: Desk): RequestSummary {
  const document = parseDocument(requestBody(desk, ""), new Set());
  const summary = summariseRequest({ format: "systemone", document, stateKey: new Uint8Array(1) }, identify);
  return { ...summary, stateHash: undefined };
}

function replyTo({ questions = [] }: RequestSummary, call: InventedCall): ReturnType<typeof matchAnswers> {
  return matchAnswers(questions, {
    model: call.model,
    usage: { input_tokens: Math.ceil(call.stateCharacters / 4), output_tokens: 0 },
    answerTo: ({ name, type }) =>
      call.answers.get(name ?? "")?.probabilities.slice(0, type === "noul" ? 1 : undefined) ?? "unanswered",
  });
}
