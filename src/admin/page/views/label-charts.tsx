import type { JSX } from "hono/jsx/jsx-runtime";
import type { StatisticRow } from "../../../store/queries/statistics.js";
import type { ChartSpec } from "../browser/chart-spec.js";
import { count, probability, share } from "../browser/format.js";
import { Chart } from "../parts/chart.js";
import { type Column, Table } from "../parts/table.js";

type Threshold = StatisticRow<"thresholds">;

export function Reliability({ bins }: { bins: StatisticRow<"reliability">[] }): JSX.Element {
  const spec: ChartSpec = {
    kind: "lines",
    x: {
      label: "Stated probability",
      unit: "probability",
      values: bins.map((bin) => bin.mean_probability),
      range: [0, 1],
    },
    y: { label: "Accuracy", unit: "share", range: [0, 1] },
    series: [{ label: "Accuracy", colour: "c0", values: bins.map((bin) => bin.accuracy) }],
    aside: { label: "Labelled", unit: "count", values: bins.map((bin) => bin.labelled) },
    dots: true,
    diagonal: true,
  };
  return <Chart title="Reliability" note="Below the dashed line, the model is surer than it should be" spec={spec} />;
}

export function Thresholds({ rows }: { rows: Threshold[] }): JSX.Element {
  // Of the thresholds that let the same decisions through, the highest stands for all.
  const points = rows
    .filter((row, index) => row.labelled > 0 && row.automated !== rows[index + 1]?.automated)
    .reverse();
  // A bound that rests on a few labels is near 100%, and would flatten the rest.
  const highest = Math.max(rows[0]?.error_bound ?? 0, ...points.map((row) => row.error_rate ?? 0));
  const spec: ChartSpec = {
    kind: "lines",
    x: {
      label: "Share automated",
      unit: "share",
      values: points.map((row) => row.automated_share ?? 0),
      range: [0, 1],
    },
    y: { label: "Error rate", unit: "share", range: [0, Math.min(1, highest * 1.15)] },
    series: [
      { label: "Error rate", colour: "c0", values: points.map((row) => row.error_rate) },
      { label: "Upper bound", colour: "rest", values: points.map((row) => row.error_bound) },
    ],
    aside: { label: "Threshold", unit: "probability", values: points.map((row) => row.threshold) },
    dots: true,
  };
  return (
    <Chart
      title="Automation against errors"
      note="Each dot is a threshold. It assumes that labelled decisions resemble the rest"
      spec={spec}
      table={<Table label="Thresholds" rows={rows} columns={THRESHOLD_COLUMNS} />}
    />
  );
}

const THRESHOLD_COLUMNS: Column<Threshold>[] = [
  { title: "Threshold", cell: (row) => probability(row.threshold) },
  { title: "Automated", class: "number", cell: (row) => share(row.automated_share) },
  { title: "Labelled", class: "number", cell: (row) => count(row.labelled) },
  { title: "Errors", class: "number", cell: (row) => count(row.errors) },
  { title: "Error rate", class: "number", cell: (row) => share(row.error_rate) },
  { title: "Upper bound", class: "number", cell: (row) => share(row.error_bound) },
];
