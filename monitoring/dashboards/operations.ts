import { type Dashboard, RowBuilder } from "@grafana/grafana-foundation-sdk/dashboard";
import { DataqueryBuilder } from "@grafana/grafana-foundation-sdk/prometheus";
import { AS_COUNT_ON_RIGHT, inUnit, PanelKit } from "./panels.js";

const UPSTREAM = 'upstream=~"$upstream"';
const OURS = "and on (job, instance) decilog_build_info";

const overTime = (legend: string, expr: string): DataqueryBuilder =>
  new DataqueryBuilder().refId(legend).legendFormat(legend).expr(expr).range();
const now = (legend: string, expr: string): DataqueryBuilder => overTime(legend, expr).instant();

const rate = (metric: string, by: string, filter = UPSTREAM): string =>
  `sum by (${by}) (rate(decilog_${metric}{${filter}}[$__rate_interval]))`;
const inRange = (metric: string): string => `sum(increase(decilog_${metric}{${UPSTREAM}}[$__range]))`;

/** Most error series stand at zero, and would bury the others in the legend. */
const nonZero = (expr: string): string => `${expr} > 0`;

const percentiles = (histogram: string): DataqueryBuilder[] =>
  [50, 95, 99].map((percent) =>
    overTime(
      `{{upstream}} p${percent}`,
      `histogram_quantile(${percent / 100}, ${rate(`${histogram}_bucket`, "upstream, le")}) >= 0`,
    ),
  );

export function operationsDashboard(): Dashboard {
  const kit = new PanelKit("prometheus");
  const upstream = kit.variable("upstream", "Upstream", "label_values(decilog_requests_total, upstream)");
  const unpricedCalls = `sum(increase(decilog_requests_recorded_total{${UPSTREAM},priced="false"}[$__range]))`;
  return kit
    .dashboard("decilog-operations", "decilog operations")
    .time({ from: "now-3h", to: "now" })
    .refresh("30s")
    .withVariable(upstream.multi(true).includeAll(true).allValue(".*"))

    .withPanel(kit.stat("Replicas", "none", now("replicas", "count(decilog_build_info) or vector(0)")).span(3))
    .withPanel(kit.stat("Database up", "bool_yes_no", now("up", "min(decilog_database_up)")).span(3))
    .withPanel(kit.stat("Calls", "short", now("calls", inRange("requests_total"))))
    .withPanel(kit.stat("Decisions", "short", now("decisions", inRange("decisions_total"))))
    .withPanel(
      kit.stat(
        "Failed upstream",
        "percentunit",
        now("share", `${inRange("upstream_errors_total")} / ${inRange("requests_total")}`),
      ),
    )
    .withPanel(
      kit
        .stat(
          "Cost",
          "currencyUSD",
          now("Cost", inRange("cost_usd_total")),
          now("Unpriced calls", unpricedCalls),
          now("Unread calls", inRange("requests_unrecorded_total")),
        )
        .description("Estimated from counters. The decisions dashboard has the exact figure.")
        .overrideByQuery("Unpriced calls", inUnit("short"))
        .overrideByQuery("Unread calls", inUnit("short"))
        .span(6),
    )

    .withRow(new RowBuilder("Traffic"))
    .withPanel(
      kit.stacked(
        "Calls by status",
        "reqps",
        overTime("{{upstream}} {{code}}", nonZero(rate("requests_total", "upstream, code"))),
      ),
    )
    .withPanel(
      kit.stacked(
        "Upstream errors by reason and code",
        "reqps",
        overTime("{{upstream}} {{reason}} {{code}}", nonZero(rate("upstream_errors_total", "upstream, reason, code"))),
      ),
    )
    .withPanel(kit.lines("Upstream latency", "s", ...percentiles("upstream_duration_seconds")))
    .withPanel(
      kit.lines("Overhead", "s", ...percentiles("overhead_seconds")).description("The time decilog adds to a call."),
    )

    .withRow(new RowBuilder("Cost"))
    .withPanel(
      kit
        .lines(
          "Cost an hour by model",
          "currencyUSD",
          overTime("{{model}}", nonZero(`3600 * ${rate("cost_usd_total", "model")}`)),
          overTime("{{model}} unpriced calls", nonZero(`3600 * ${rate("requests_unpriced_total", "model")}`)),
          overTime("unread calls", nonZero(`3600 * ${rate("requests_unrecorded_total", "")}`)),
        )
        .overrideByQuery("{{model}} unpriced calls", AS_COUNT_ON_RIGHT)
        .overrideByQuery("unread calls", AS_COUNT_ON_RIGHT),
    )
    .withPanel(
      kit.lines(
        "Tokens a second",
        "short",
        overTime("{{model}} {{kind}}", nonZero(rate("tokens_total", "model, kind"))),
      ),
    )

    .withRow(new RowBuilder("Gates and shadows"))
    .withPanel(
      kit
        .stacked(
          "What gates told the app",
          "ops",
          overTime("{{project}} {{question}} {{action}}", rate("gate_actions_total", "project, question, action", "")),
        )
        .description("A sudden turn to review often means that another model is serving.")
        .span(8),
    )
    .withPanel(
      kit
        .lines(
          "Gates in breach",
          "bool_yes_no",
          overTime("{{project}} {{question}}", "max by (project, question) (decilog_gate_breached)"),
        )
        .description("Random labels show that the automatic answers are wrong more often than max_error allows.")
        .max(1)
        .span(8),
    )
    .withPanel(
      kit
        .stacked(
          "Shadows",
          "reqps",
          overTime("{{model}} {{result}}", rate("shadows_total", "model, result")),
          overTime("{{model}} skipped: {{reason}}", rate("shadows_skipped_total", "model, reason")),
        )
        .span(8),
    )

    .withRow(new RowBuilder("Recording"))
    .withPanel(
      kit.lines(
        "Decisions a second",
        "short",
        overTime("{{model}}", rate("decisions_total", "model")),
        overTime("stored, all upstreams", rate("records_stored_total", "", "")),
      ),
    )
    .withPanel(
      kit.lines(
        "Not recorded, a second",
        "short",
        overTime("decisions dropped", rate("records_dropped_total", "", "")),
        overTime("decisions set aside", rate("records_set_aside_total", "", "")),
        overTime("questions: {{reason}}", nonZero(rate("decisions_rejected_total", "reason"))),
        overTime("unread calls: {{reason}}", nonZero(rate("requests_unrecorded_total", "reason"))),
      ),
    )
    .withPanel(kit.lines("Spool size", "bytes", overTime("{{instance}}", "decilog_spool_bytes")).span(6))
    .withPanel(
      kit
        .lines("Oldest record in the spool", "s", overTime("{{instance}}", "decilog_spool_oldest_age_seconds"))
        .span(6),
    )
    .withPanel(
      kit
        .lines(
          "CPU",
          "percentunit",
          overTime("{{instance}}", `rate(process_cpu_seconds_total[$__rate_interval]) ${OURS}`),
        )
        .span(6),
    )
    .withPanel(kit.lines("Memory", "bytes", overTime("{{instance}}", `process_resident_memory_bytes ${OURS}`)).span(6))
    .build();
}
