import type { Config, Upstream } from "../config/types.js";
import { Gatekeeper } from "../gate/gatekeeper.js";
import { Instruments } from "../metrics/instruments.js";
import { buildRecord, type CallFacts } from "../record/call-record.js";
import { definitionJson } from "../record/definition.js";
import { decisionId, mintRequestId } from "../record/ids.js";
import { matchAnswers } from "../record/match-answers.js";
import type { ReplySummary } from "../record/reply-summary.js";
import { type RequestSummary, summariseRequest } from "../record/request-summary.js";
import type { CallRecord } from "../record/types.js";
import type { InventedCall, Inventor } from "./invent.js";
import { CANDIDATE, DESKS, HOUR_MS, requestBody } from "./shop.js";

const CALLS_PER_HOUR = DESKS.reduce((total, { callsPerDay }) => total + callsPerDay, 0) / 24;
const LABEL_DELAY_MS = HOUR_MS / 4;
const BURST = { fromAgeMs: 46 * HOUR_MS, toAgeMs: 41 * HOUR_MS, share: 0.5 };

interface PastLabel {
  decision_id: string;
  label: unknown;
  source: string;
  observed_at: string;
}

/** Past days. They cannot go through the proxy, which stamps every call with the present time. */
export class History {
  /** As the spool holds them, and so are the definitions. */
  readonly records: string[] = [];
  readonly definitions = new Set<string>();
  readonly labels: PastLabel[] = [];
  private readonly gatekeeper = new Gatekeeper(new Instruments());

  constructor(
    private readonly config: Config,
    private readonly inventor: Inventor,
    private readonly now: number,
  ) {}

  invent(fromAgeMs: number, toAgeMs: number): this {
    for (let ageMs = fromAgeMs; ageMs > toAgeMs; ageMs -= this.gapAfter(ageMs)) {
      const call = this.inventor.call(ageMs);
      const isInBurst = ageMs < BURST.fromAgeMs && ageMs > BURST.toAgeMs && call.desk.upstream === "hosted";
      if (isInBurst && this.inventor.random() < BURST.share) this.addFailure(call, this.now - ageMs);
      else this.addCall(call, this.now - ageMs);
    }
    return this;
  }

  private addFailure(call: InventedCall, at: number): void {
    const facts = { ...this.factsOf(call, at), failure: { reason: "status", code: 429, retryAfterS: 1 } } as const;
    this.records.push(JSON.stringify(buildRecord(facts, { model: call.desk.model })));
  }

  private addCall(call: InventedCall, at: number): void {
    const request = readRequest(call.desk.model, call);
    const reply = replyTo(request, call, call.model, "probabilities");
    const record = buildRecord(this.factsOf(call, at), request, reply);
    const project = this.config.defaultProject;
    if (this.gatekeeper.holdsHeaders(project, request)) {
      this.gatekeeper.amend({ project, record, request }, Number.POSITIVE_INFINITY);
    }
    this.records.push(JSON.stringify(record));
    for (const question of reply.definitions) this.definitions.add(definitionJson(question));
    if (call.answers.has(CANDIDATE.question)) this.addShadow(call, at, record);
    if (at + LABEL_DELAY_MS < this.now) this.addLabels(call, at, record);
  }

  private addShadow(call: InventedCall, at: number, of: CallRecord): void {
    const request = readRequest(CANDIDATE.name, call);
    const reply = replyTo(request, call, CANDIDATE.name, "ofCandidate");
    const facts = {
      ...this.factsOf(call, at),
      upstream: this.config.upstreams.get(CANDIDATE.upstream) as Upstream,
      latencyMs: (call.latencyMs * CANDIDATE.latencyMs) / call.desk.served(0).latencyMs,
    };
    const asked = reply.decisions.map(([position]) => position);
    const record = {
      ...buildRecord(facts, request, reply),
      shadow_of: of.request_id,
      asked,
      question_count: asked.length,
    };
    this.records.push(JSON.stringify(record));
  }

  /** The shop labels a random share of its items, and whatever the gate draws for an audit. */
  private addLabels({ answers, labelled }: InventedCall, at: number, { request_id, actions }: CallRecord): void {
    const observed_at = new Date(at + LABEL_DELAY_MS).toISOString();
    for (const [position, { truth }] of [...answers.values()].entries()) {
      if (!labelled && !actions?.some(([gated, action]) => gated === position && action === "audit")) continue;
      const source = labelled ? "random" : "audit";
      this.labels.push({ decision_id: decisionId(request_id, position), label: truth, source, observed_at });
    }
  }

  private factsOf({ desk, latencyMs, tags, reference }: InventedCall, at: number): CallFacts {
    const { defaultProject: project, upstreams } = this.config;
    const upstream = upstreams.get(desk.upstream) as Upstream;
    return {
      requestId: mintRequestId(at),
      project,
      upstream,
      latencyMs,
      delivered: true,
      tags,
      externalRef: reference,
    };
  }

  /** Arrivals are random, with a daily wave. It ignores the clock, so that every run tells the same story. */
  private gapAfter(ageMs: number): number {
    const bustle = 1 + 0.5 * Math.cos((2 * Math.PI * ageMs) / (24 * HOUR_MS));
    return Math.ceil((-Math.log(this.inventor.random()) * HOUR_MS) / (CALLS_PER_HOUR * bustle));
  }
}

/** The proxy's own reader, so that past and live calls have the same question ids. */
function readRequest(model: string, { questions }: InventedCall): RequestSummary {
  const document = { root: JSON.parse(requestBody(model, questions, "")), keysOf: Object.keys };
  return summariseRequest({ format: "systemone", document, hashState: () => undefined });
}

function replyTo(
  { questions = [] }: RequestSummary,
  call: InventedCall,
  model: string,
  whose: "probabilities" | "ofCandidate",
): ReplySummary {
  const answers = matchAnswers(questions, {
    answerTo: ({ name, type }) =>
      call.answers.get(name ?? "")?.[whose]?.slice(0, type === "noul" ? 1 : undefined) ?? "unanswered",
  });
  return { ...answers, model, usage: { input_tokens: Math.ceil(call.stateCharacters / 4), output_tokens: 0 } };
}
