import type { Counter } from "prom-client";
import type { Subscriber } from "../capture/call-events.js";
import type { FinishedCall } from "../capture/finished-call.js";
import { REJECTIONS } from "../formats/format.js";
import type { QuestionType } from "../formats/types.js";
import { UNRECORDED_REASONS } from "../formats/unrecorded.js";
import type { Cell, Instruments, Tally } from "./instruments.js";

const MAX_MODEL_LABELS = 100;
const IN_BODY = { reason: "in_body", code: 200 };

type ModelCells = Record<
  QuestionType | "input" | "cached" | "cacheWrite" | "output" | "cost" | "unpriced" | "withCost" | "withoutCost",
  Cell
>;

/** Counts what each finished call's record holds, and what it lacks. */
export class RecordMetrics implements Subscriber {
  readonly unrecorded: Counter;
  private readonly rejected: Counter;
  private readonly metadataDropped: Counter;
  private readonly recorded: Tally;
  private readonly decisions: Tally;
  private readonly tokens: Tally;
  private readonly cost: Tally;
  private readonly unpriced: Tally;
  private readonly models = new Set<string>();
  private readonly byUpstream = new Map<string, Map<string, ModelCells>>();

  constructor(
    make: Instruments,
    private readonly errors: Counter,
  ) {
    const byReason = ["upstream", "reason"];
    const byModel = ["upstream", "model"];
    this.unrecorded = make.counter("requests_unrecorded", "Calls that could not be read whole.", byReason);
    this.rejected = make.counter("decisions_rejected", "Questions that got no row.", byReason);
    this.metadataDropped = make.counter("request_metadata_dropped", "Bad tags and references.", ["upstream", "kind"]);
    this.recorded = make.tally("requests_recorded", "Calls on the bill, with or without a cost.", [
      "upstream",
      "priced",
    ]);
    this.decisions = make.tally("decisions", "Answered questions recorded.", [...byModel, "question_type"]);
    this.tokens = make.tally("tokens", "Tokens billed; input includes cached and cache_write.", [...byModel, "kind"]);
    this.cost = make.tally("cost_usd", "Cost of the priced calls, in US dollars.", byModel);
    this.unpriced = make.tally("requests_unpriced", "Recorded calls with no cost.", byModel);
  }

  startAtZero(upstream: string): void {
    for (const reason of Object.keys(REJECTIONS)) this.rejected.inc({ upstream, reason }, 0);
    for (const reason of UNRECORDED_REASONS) this.unrecorded.inc({ upstream, reason }, 0);
    for (const kind of ["tag", "external_ref"]) this.metadataDropped.inc({ upstream, kind }, 0);
    for (const priced of ["true", "false"]) this.recorded.cell({ upstream, priced });
    this.errors.inc({ upstream, ...IN_BODY }, 0);
  }

  finished(call: FinishedCall): undefined {
    const { record } = call;
    const { upstream, unread } = record;
    const cells = record.kind && this.cellsOf(upstream, record.model_served ?? "unknown");
    // A shadow is on the bill, but its answers and its failures are not the app's.
    if (!record.shadow_of) this.countForApp(call, cells);
    if (!cells) return;
    if (unread) this.unrecorded.inc({ upstream, reason: unread });
    cells.input.value += record.input_tokens ?? 0;
    cells.cached.value += record.cached_tokens ?? 0;
    cells.cacheWrite.value += record.cache_write_tokens ?? 0;
    cells.output.value += record.output_tokens ?? 0;
    if (record.cost_usd === undefined) {
      cells.unpriced.value++;
      cells.withoutCost.value++;
    } else {
      cells.cost.value += record.cost_usd;
      cells.withCost.value++;
    }
  }

  private countForApp({ record, reply, dropped }: FinishedCall, cells: ModelCells | undefined): void {
    const { upstream } = record;
    // The proxy counts the other failures, for every method.
    if (record.failure_reason === "in_body") this.errors.inc({ upstream, ...IN_BODY });
    if (dropped) for (const { kind, count } of dropped) this.metadataDropped.inc({ upstream, kind }, count);
    if (reply) for (const reason of reply.rejections) this.rejected.inc({ upstream, reason });
    if (cells) for (const decision of record.decisions) cells[decision[3]].value++;
  }

  /** Callers choose model names, so only the first ones get a series; `other` is the last of the hundred. */
  private cellsOf(upstream: string, served: string): ModelCells {
    if (this.models.size < MAX_MODEL_LABELS - 1) this.models.add(served);
    const model = this.models.has(served) ? served : "other";
    return this.byUpstream.get(upstream)?.get(model) ?? this.newCells(upstream, model);
  }

  private newCells(upstream: string, model: string): ModelCells {
    const decisions = (question_type: QuestionType): Cell => this.decisions.cell({ upstream, model, question_type });
    const tokens = (kind: string): Cell => this.tokens.cell({ upstream, model, kind });
    const cells = {
      noul: decisions("noul"),
      choice: decisions("choice"),
      score: decisions("score"),
      input: tokens("input"),
      cached: tokens("cached"),
      cacheWrite: tokens("cache_write"),
      output: tokens("output"),
      cost: this.cost.cell({ upstream, model }),
      unpriced: this.unpriced.cell({ upstream, model }),
      withCost: this.recorded.cell({ upstream, priced: "true" }),
      withoutCost: this.recorded.cell({ upstream, priced: "false" }),
    };
    this.byUpstream.set(upstream, (this.byUpstream.get(upstream) ?? new Map()).set(model, cells));
    return cells;
  }
}
