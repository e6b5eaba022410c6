import { collectDefaultMetrics, Gauge, Registry } from "prom-client";
import type { Config } from "../config/types.js";
import { DROP_REASONS, type DropReason } from "../spool/types.js";
import { VERSION } from "../version.js";
import { ErrorCounts } from "./error-counts.js";
import { type Count, Counter } from "./instruments.js";
import { UpstreamInstruments, UpstreamMeter } from "./upstream-meter.js";

/** prom-client's gauges that end in `_total`, which `promtool check metrics` refuses. Each has a twin by type. */
const MISNAMED_DEFAULTS = ["handles", "requests", "resources"].map((kind) => `nodejs_active_${kind}_total`);
/** At prom-client's 10 ms, watching the event loop is most of an idle proxy's CPU. */
const EVENT_LOOP_SAMPLE_MS = 100;

export class Metrics {
  readonly registry = new Registry();
  readonly errorCounts = new ErrorCounts();
  readonly databaseUp = this.gauge("database_up", "1 if the last contact with the database succeeded.");
  readonly secretMismatch = this.gauge("secret_mismatch", "1 if this replica's secret is not the database's.");
  readonly stored: Count = this.counter("records_stored", "Decisions committed to the database.").cell({});
  readonly setAside: Count = this.counter("records_set_aside", "Decisions that the database refused.").cell({});
  private readonly droppedRecords = this.counter("records_dropped", "Decisions lost before the database had them.");
  private readonly priced = this.gauge("upstream_priced", "1 if the upstream has any price.", ["upstream"]);
  private readonly instruments = new UpstreamInstruments(this.registry);
  private readonly meters = new Map<string, UpstreamMeter>();

  constructor() {
    for (const reason of DROP_REASONS) this.dropped(reason, 0);
    this.gauge("build_info", "Always 1; the labels give the versions.", ["version", "node"]).set(
      { version: VERSION, node: process.versions.node },
      1,
    );
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: EVENT_LOOP_SAMPLE_MS });
    for (const name of MISNAMED_DEFAULTS) this.registry.removeSingleMetric(name);
  }

  configure({ upstreams, projects }: Config): void {
    this.priced.reset();
    for (const { name, prices } of upstreams.values()) {
      this.upstream(name).startAtZero();
      const byProject = [...projects.values()].some(
        (project) => project.prices.size > 0 && (project.upstream === name || upstreams.size === 1),
      );
      this.priced.set({ upstream: name }, Number(prices.size > 0 || byProject));
    }
  }

  upstream(name: string): UpstreamMeter {
    let meter = this.meters.get(name);
    if (!meter) {
      meter = new UpstreamMeter(this.instruments, name);
      this.meters.set(name, meter);
    }
    return meter;
  }

  dropped(reason: DropReason, decisions: number): void {
    this.droppedRecords.cell({ reason }).value += decisions;
  }

  /** A gauge that is read at each scrape. */
  watch(name: string, help: string, read: () => number): void {
    const gauge: Gauge = new Gauge({
      name: `decilog_${name}`,
      help,
      registers: [this.registry],
      collect: () => gauge.set(read()),
    });
  }

  gauge(name: string, help: string, labelNames: string[] = []): Gauge {
    return new Gauge({ name: `decilog_${name}`, help, labelNames, registers: [this.registry] });
  }

  private counter(name: string, help: string): Counter {
    return new Counter(this.registry, `decilog_${name}_total`, help);
  }
}
