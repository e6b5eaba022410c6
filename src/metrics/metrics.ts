import { collectDefaultMetrics } from "prom-client";
import type { Config } from "../config/types.js";
import { IN_PROCESS } from "../record/exchange-record.js";
import { DROP_REASONS } from "../spool/types.js";
import type { StoreOptions } from "../store/types.js";
import { VERSION } from "../version.js";
import { CallMetrics } from "./call-metrics.js";
import { Instruments } from "./instruments.js";
import { RecordMetrics } from "./record-metrics.js";

/** prom-client's gauges that end in `_total`, which `promtool check metrics` refuses. Each has a twin by type. */
const MISNAMED_DEFAULTS = ["handles", "requests", "resources"].map((kind) => `nodejs_active_${kind}_total`);
/** At prom-client's 10 ms, watching the event loop is most of an idle proxy's CPU. */
const EVENT_LOOP_SAMPLE_MS = 100;

export class Metrics extends Instruments {
  readonly calls = new CallMetrics(this);
  readonly records = new RecordMetrics(this, this.calls.errors);
  private readonly databaseUp = this.gauge("database_up", "1 if the last contact with the database succeeded.");
  private readonly secretMismatch = this.gauge("secret_mismatch", "1 if this replica's secret is not the database's.");
  private readonly stored = this.counter("records_stored", "Decisions committed to the database.");
  private readonly setAside = this.counter("records_set_aside", "Decisions that the database refused.");
  readonly dropped = this.counter("records_dropped", "Decisions lost before the database had them.", ["reason"]);
  readonly shed = this.counter("connections_shed", "Connections closed to save descriptors.", ["port"]);
  private readonly priced = this.gauge("upstream_priced", "1 if the upstream has any price.", ["upstream"]);

  readonly storeEvents: StoreOptions["events"] = {
    databaseUp: (up) => this.databaseUp.set(Number(up)),
    secretMismatch: (is) => this.secretMismatch.set(Number(is)),
    stored: (decisions) => this.stored.inc(decisions),
    setAside: (decisions) => this.setAside.inc(decisions),
  };

  constructor() {
    super();
    for (const reason of DROP_REASONS) this.dropped.inc({ reason }, 0);
    this.gauge("build_info", "Always 1; the labels give the versions.", ["version", "node"]).set(
      { version: VERSION, node: process.versions.node },
      1,
    );
    this.records.startAtZero(IN_PROCESS);
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: EVENT_LOOP_SAMPLE_MS });
    for (const name of MISNAMED_DEFAULTS) this.registry.removeSingleMetric(name);
  }

  configure({ upstreams, projects }: Config): void {
    this.priced.reset();
    for (const { name, prices, priceList } of upstreams.values()) {
      // Prometheus sees no increase in a series that first appears at 1.
      this.calls.startAtZero(name);
      this.records.startAtZero(name);
      const byProject = [...projects.values()].some(
        (project) => project.prices.size > 0 && (project.upstream === name || upstreams.size === 1),
      );
      this.priced.set({ upstream: name }, Number(prices.size > 0 || priceList !== undefined || byProject));
    }
  }
}
