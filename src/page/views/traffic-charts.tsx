import type { JSX } from "hono/jsx/jsx-runtime";
import type { ModelChange } from "../../analysis/browsing/changes.js";
import type { StatisticRow } from "../../analysis/statistics.js";
import type { ChartSpec } from "../browser/chart-spec.js";
import { Chart } from "../parts/chart.js";
import type { Period } from "../period.js";
import { modelName } from "../question-text.js";
import { groupForChart, perStep, seriesPerStep, timeAxis } from "../timeline.js";

const PERCENTILES = [
  { label: "p50", colour: "c0", column: "p50_ms" },
  { label: "p95", colour: "c5", column: "p95_ms" },
  { label: "p99", colour: "rest", column: "p99_ms" },
] as const;

interface Props {
  period: Period;
  totals: StatisticRow<"request_totals">[];
  latencies: StatisticRow<"request_latency">[];
  changes: ModelChange[];
}

export function TrafficCharts({ period, totals, latencies, changes }: Props): JSX.Element {
  const models = groupForChart(totals, modelName, (row) => row.calls);
  const marks = changes.map(({ ts, model_served }) => ({ at: ts.getTime(), label: model_served })).reverse();
  const shared = { ...timeAxis(period), marks };
  const calls: ChartSpec = {
    ...shared,
    kind: "bars",
    y: { unit: "count" },
    series: seriesPerStep(period, models, (row) => row.calls),
  };
  const cost: ChartSpec = {
    ...shared,
    kind: "bars",
    y: { unit: "usd" },
    series: seriesPerStep(period, models, (row) => row.cost_usd).filter(({ values }) =>
      values.some((cost) => cost !== null),
    ),
    extraColumn: {
      label: "Unpriced calls",
      unit: "count",
      values: perStep(period, totals, (row) => row.unpriced_calls),
    },
  };
  const latency: ChartSpec = {
    ...shared,
    kind: "lines",
    y: { unit: "ms" },
    series: PERCENTILES.map(({ column, ...look }) => ({
      ...look,
      values: perStep(period, latencies, (row) => row[column]),
    })),
  };
  return (
    <div class="columns">
      <Chart title="Calls" spec={calls} />
      <Chart title="Cost" spec={cost} />
      <Chart title="Latency" spec={latency} />
    </div>
  );
}
