import type { JSX } from "hono/jsx/jsx-runtime";
import type { StatisticRow } from "../../analysis/statistics.js";
import type { ChartSpec } from "../browser/chart-spec.js";
import { count, probability, share } from "../browser/format.js";
import { Chart } from "../charts/chart.js";
import type { Links } from "../links.js";
import { type Column, numberColumn, Table } from "../parts/table.js";

type Threshold = StatisticRow<"thresholds">;

/** A bin with fewer is mostly noise, and is kept off the line. */
const FEW_LABELS = 20;

export function Reliability({ bins }: { bins: StatisticRow<"reliability">[] }): JSX.Element {
  const accuracies = (wanted: (labelled: number) => boolean): (number | null)[] =>
    bins.map((bin) => (wanted(bin.labelled) ? bin.accuracy : null));
  const lowest = bins[0]?.low ?? 0;
  const spec: ChartSpec = {
    kind: "lines",
    x: {
      label: "Stated probability",
      unit: "probability",
      values: bins.map((bin) => bin.mean_probability),
      range: [lowest, 1],
    },
    y: { label: "Accuracy", unit: "share", range: rangeUpToOne([lowest, ...bins.map((bin) => bin.accuracy)]) },
    series: [
      { label: "Accuracy", colour: "var(--c0)", values: accuracies((labelled) => labelled >= FEW_LABELS) },
      {
        label: `Under ${FEW_LABELS} labels`,
        colour: "var(--rest)",
        dotsOnly: true,
        values: accuracies((labelled) => labelled < FEW_LABELS),
      },
    ].filter(({ values }) => values.some((value) => value !== null)),
    extraColumns: [
      { label: "At least", unit: "share", values: bins.map((bin) => bin.accuracy_low) },
      { label: "At most", unit: "share", values: bins.map((bin) => bin.accuracy_high) },
      { label: "Random labels", unit: "count", values: bins.map((bin) => bin.labelled) },
    ],
    intervals: bins.map((bin) => [bin.accuracy_low, bin.accuracy_high]),
    diagonal: true,
  };
  return (
    <Chart
      title="Reliability"
      note="Below the dashed line, the model is surer than it should be. The bars are 95% intervals."
      spec={spec}
    />
  );
}

export function Thresholds({ rows, links }: { rows: Threshold[]; links: Links }): JSX.Element {
  // Of the thresholds that let the same decisions through, the highest stands for all.
  const points = rows
    .filter((row, index) => row.labelled > 0 && row.automated !== rows[index + 1]?.automated)
    .reverse();
  const shares = points.map((row) => row.automated_share ?? 0);
  // A bound that rests on a few labels is near 100%, and would flatten the rest.
  const highest = Math.max(rows[0]?.error_bound ?? 0, ...points.map((row) => row.error_rate ?? 0));
  const spec: ChartSpec = {
    kind: "lines",
    x: {
      label: "Share automated",
      unit: "share",
      values: shares,
      range: rangeUpToOne(shares),
    },
    y: { label: "Error rate", unit: "share", range: [0, Math.min(1, highest * 1.15)] },
    series: [
      { label: "Error rate", colour: "var(--c0)", values: points.map((row) => row.error_rate) },
      { label: "Upper bound", colour: "var(--rest)", values: points.map((row) => row.error_bound) },
    ],
    extraColumns: [{ label: "Threshold", unit: "probability", values: points.map((row) => row.threshold) }],
  };
  return (
    <Chart
      title="Automation against errors"
      note="One dot for each threshold, with a bound that holds for all of them at once"
      spec={spec}
      table={<Table label="Thresholds" rows={rows} columns={thresholdColumns(links)} />}
    />
  );
}

/** From the tenth below the least value. */
function rangeUpToOne(values: number[]): [number, number] {
  return [Math.floor(Math.min(0.9, ...values) * 10) / 10, 1];
}

function thresholdColumns(links: Links): Column<Threshold>[] {
  return [
    {
      title: "Threshold",
      cell: ({ threshold }) => <a href={`${links.here({ threshold })}#threshold`}>{probability(threshold)}</a>,
    },
    numberColumn("Automated", (row) => share(row.automated_share)),
    numberColumn("Random labels", (row) => count(row.labelled)),
    numberColumn("Errors", (row) => count(row.errors)),
    numberColumn("Error rate", (row) => share(row.error_rate)),
    numberColumn("Upper bound", (row) => share(row.error_bound)),
  ];
}
