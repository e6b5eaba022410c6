import type { JSX } from "hono/jsx/jsx-runtime";
import { type Succession, takeovers } from "../../analysis/browsing/models.js";
import type { StatisticRow } from "../../analysis/statistics.js";
import type { ChartSpec } from "../browser/chart-spec.js";
import { Chart } from "../charts/chart.js";
import { perStep, stackedSeries, timeAxis } from "../charts/timeline.js";
import { modelName } from "../parts/text.js";
import { Card } from "../parts/widgets.js";
import type { Period } from "../period.js";
import { shortener } from "../shorten.js";

/** A router answers one name with dozens of models. */
const MAX_MARKS = 5;
const MARK_CHARACTERS = 24;
const PERCENTILES = [
  { label: "p50", colour: "var(--c0)", column: "p50_ms" },
  { label: "p95", colour: "var(--c5)", column: "p95_ms" },
  { label: "p99", colour: "var(--rest)", column: "p99_ms" },
] as const;

type Totals = StatisticRow<"request_totals">;

interface Props {
  period: Period;
  totals: Totals[];
  latencies: StatisticRow<"request_latency">[];
  /** In an order that lasts. */
  models: (string | null)[];
  successions: Succession[];
}

export function TrafficCharts({ period, totals, latencies, models, successions }: Props): JSX.Element {
  const places = new Map(models.map((model, place) => [model, place]));
  const changes = successions.flatMap(takeovers).filter(({ at }) => at >= period.since.getTime());
  const shorten = shortener(models, MARK_CHARACTERS);
  const marks = changes
    .sort((a, b) => a.at - b.at)
    .slice(-MAX_MARKS)
    .map(({ at, model }) => ({ at, label: shorten(model) }));
  const shared = { ...timeAxis(period), marks };
  const byModel = (unit: "count" | "usd", amountOf: (row: Totals) => number | null): ChartSpec => ({
    ...shared,
    kind: "bars",
    y: { unit },
    series: stackedSeries(period, totals, {
      nameOf: (row) => modelName(row.model_served),
      placeOf: (row) => places.get(row.model_served) ?? models.length,
      amountOf,
    }),
  });
  const cost: ChartSpec = {
    ...byModel("usd", (row) => row.cost_usd),
    extraColumns: [
      { label: "Unpriced calls", unit: "count", values: perStep(period, totals, (row) => row.unpriced_calls) },
      { label: "Unread calls", unit: "count", values: perStep(period, totals, (row) => row.unread_calls) },
    ],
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
      <Chart title="Calls" spec={byModel("count", (row) => row.calls)} />
      {cost.series.length > 0 ? (
        <Chart title="Cost" spec={cost} />
      ) : (
        <Card title="Cost">
          <p class="muted">
            None of these calls has a price, so their cost is unknown, not zero. Give their models <code>prices</code>{" "}
            in the config, and run <code>decilog reprice</code> for the calls already made.
          </p>
        </Card>
      )}
      <Chart title="Latency" spec={latency} />
    </div>
  );
}
