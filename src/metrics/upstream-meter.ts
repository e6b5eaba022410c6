import type { Registry } from "prom-client";
import { REJECTIONS, type Rejection } from "../formats/format.js";
import type { QuestionType } from "../formats/types.js";
import { UNRECORDED_REASONS, type UnrecordedReason } from "../formats/unrecorded.js";
import type { CallMeter, UpstreamFailure } from "../proxy/tap.js";
import type { CallRecord } from "../record/types.js";
import { type Count, Counter, type Distribution, Histogram } from "./instruments.js";

const MAX_MODEL_LABELS = 100;
const UPSTREAM_SECONDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300];
const OVERHEAD_SECONDS = [0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5];
const COMMON_ERROR_STATUSES = [400, 401, 403, 404, 408, 413, 422, 429, 500, 502, 503, 504, 529];

/** The metrics that have an `upstream` label. */
export class UpstreamInstruments {
  readonly requests: Counter;
  readonly errors: Counter;
  readonly duration: Histogram;
  readonly overhead: Histogram;
  readonly decisions: Counter;
  readonly rejected: Counter;
  readonly unrecorded: Counter;
  readonly tokens: Counter;
  readonly cost: Counter;
  readonly unpriced: Counter;
  readonly metadataDropped: Counter;
  private readonly models = new Set<string>();

  constructor(registry: Registry) {
    const counter = (name: string, help: string): Counter => new Counter(registry, `decilog_${name}_total`, help);
    const seconds = (name: string, help: string, bounds: number[]): Histogram =>
      new Histogram(registry, `decilog_${name}_seconds`, help, bounds);
    this.requests = counter("requests", "Calls by the status of their reply; 499 if the client left first.");
    this.errors = counter("upstream_errors", "Calls that the upstream failed, by reason and status.");
    this.duration = seconds("upstream_duration", "From sending a call to its reply's last byte.", UPSTREAM_SECONDS);
    this.overhead = seconds("overhead", "Time a call spent being read, recorded and spooled.", OVERHEAD_SECONDS);
    this.decisions = counter("decisions", "Answered questions recorded.");
    this.rejected = counter("decisions_rejected", "Questions that got no row.");
    this.unrecorded = counter("requests_unrecorded", "POSTs forwarded without a record.");
    this.tokens = counter("tokens", "Tokens reported. The kind input includes cached and cache_write.");
    this.cost = counter("cost_usd", "Cost of the priced calls, in US dollars.");
    this.unpriced = counter("requests_unpriced", "Recorded calls with no cost.");
    this.metadataDropped = counter("request_metadata_dropped", "Bad tags and references left out of a record.");
  }

  /** Callers choose model names, so only the first ones get a series; `other` is the last of the hundred. */
  modelLabel(model: string): string {
    if (this.models.size < MAX_MODEL_LABELS - 1) this.models.add(model);
    return this.models.has(model) ? model : "other";
  }
}

interface ModelCells {
  decisions: Record<QuestionType, Count>;
  tokens: Record<"input" | "cached" | "cacheWrite" | "output", Count>;
  cost: Count;
  unpriced: Count;
}

/** One upstream's cells, at hand for the hot path. */
export class UpstreamMeter implements CallMeter {
  private readonly byStatus = new Map<number, Count>();
  private readonly byModel = new Map<string, ModelCells>();
  private readonly duration: Distribution;
  private readonly overhead: Distribution;

  constructor(
    private readonly instruments: UpstreamInstruments,
    private readonly upstream: string,
  ) {
    this.duration = instruments.duration.cell({ upstream });
    this.overhead = instruments.overhead.cell({ upstream });
  }

  /** Prometheus sees no increase in a series that first appears at 1. */
  startAtZero(): void {
    const { instruments, upstream } = this;
    for (const status of [200, ...COMMON_ERROR_STATUSES]) this.statusCell(status);
    for (const status of COMMON_ERROR_STATUSES) this.errorCell("status", status);
    this.errorCell("timeout", 504);
    this.errorCell("connect", 502);
    this.errorCell("reset", 502);
    for (const reason of Object.keys(REJECTIONS)) instruments.rejected.cell({ upstream, reason });
    for (const reason of UNRECORDED_REASONS) instruments.unrecorded.cell({ upstream, reason });
    for (const kind of ["tag", "external_ref"]) instruments.metadataDropped.cell({ upstream, kind });
  }

  replied(status: number): void {
    this.statusCell(status).value++;
  }

  upstreamFailed(reason: UpstreamFailure | "status", code: number): void {
    this.errorCell(reason, code).value++;
  }

  timed(upstreamMs: number, overheadMs: number): void {
    this.duration.observe(upstreamMs / 1000);
    this.overhead.observe(overheadMs / 1000);
  }

  recorded(record: CallRecord): void {
    const { decisions, tokens, cost, unpriced } = this.modelCells(record.model_served ?? "unknown");
    for (const [, , , type] of record.decisions) decisions[type].value++;
    tokens.input.value += record.input_tokens ?? 0;
    tokens.cached.value += record.cached_tokens ?? 0;
    tokens.cacheWrite.value += record.cache_write_tokens ?? 0;
    tokens.output.value += record.output_tokens ?? 0;
    if (record.cost_usd === undefined) unpriced.value++;
    else cost.value += record.cost_usd;
  }

  rejected(reason: Rejection): void {
    this.instruments.rejected.cell({ upstream: this.upstream, reason }).value++;
  }

  unrecorded(reason: UnrecordedReason): void {
    this.instruments.unrecorded.cell({ upstream: this.upstream, reason }).value++;
  }

  metadataDropped(kind: string): void {
    this.instruments.metadataDropped.cell({ upstream: this.upstream, kind }).value++;
  }

  private errorCell(reason: string, code: number): Count {
    return this.instruments.errors.cell({ upstream: this.upstream, reason, code: String(code) });
  }

  private statusCell(status: number): Count {
    let cell = this.byStatus.get(status);
    if (!cell) {
      cell = this.instruments.requests.cell({ upstream: this.upstream, code: String(status) });
      this.byStatus.set(status, cell);
    }
    return cell;
  }

  private modelCells(served: string): ModelCells {
    const known = this.byModel.get(served);
    if (known) return known;
    const { instruments } = this;
    const model = instruments.modelLabel(served);
    if (model !== served) return this.modelCells(model);
    const labels = { upstream: this.upstream, model };
    const decisions = (question_type: QuestionType): Count => instruments.decisions.cell({ ...labels, question_type });
    const tokens = (kind: string): Count => instruments.tokens.cell({ ...labels, kind });
    const cells = {
      decisions: { noul: decisions("noul"), choice: decisions("choice"), score: decisions("score") },
      tokens: {
        input: tokens("input"),
        cached: tokens("cached"),
        cacheWrite: tokens("cache_write"),
        output: tokens("output"),
      },
      cost: instruments.cost.cell(labels),
      unpriced: instruments.unpriced.cell(labels),
    };
    this.byModel.set(model, cells);
    return cells;
  }
}
