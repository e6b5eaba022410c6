import type { ChartSeries, ChartSpec } from "./browser/chart-spec.js";
import type { Period } from "./period.js";

/** How many layers get a colour of their own. */
export const COLOURS = 6;

type Stepped = { ts: string | null };

export function timeAxis({ starts, stepMs }: Period): Pick<ChartSpec, "x" | "barWidth"> {
  return { x: { label: "From", unit: "time", values: starts }, barWidth: stepMs };
}

/** One value for each step of the period: the sum over its rows, or null if none has a value. */
export function perStep<Row extends Stepped>(
  period: Period,
  rows: Row[],
  amountOf: (row: Row) => number | null,
): (number | null)[] {
  const sums = new Map<number, number>();
  for (const row of rows) {
    const [start, amount] = [Date.parse(row.ts ?? ""), amountOf(row)];
    if (amount !== null) sums.set(start, (sums.get(start) ?? 0) + amount);
  }
  return period.starts.map((start) => sums.get(start) ?? null);
}

export interface RowGroup<Row> extends Omit<ChartSeries, "values"> {
  rows: Row[];
}

/** Rows by name, heaviest first. The names for which no colour is left become one last layer. */
export function groupForChart<Row>(
  rows: Row[],
  nameOf: (row: Row) => string,
  weightOf: (row: Row) => number,
): RowGroup<Row>[] {
  const byName = new Map<string, { label: string; rows: Row[]; weight: number }>();
  for (const row of rows) {
    const label = nameOf(row);
    const layer = byName.get(label) ?? { label, rows: [], weight: 0 };
    layer.rows.push(row);
    layer.weight += weightOf(row);
    byName.set(label, layer);
  }
  const sorted = [...byName.values()].sort((a, b) => b.weight - a.weight);
  const layers = sorted.slice(0, COLOURS).map(({ label, rows }, index) => ({ label, rows, colour: `c${index}` }));
  const rest = sorted.slice(COLOURS).flatMap(({ rows }) => rows);
  return rest.length > 0 ? [...layers, { label: "all others", rows: rest, colour: "rest" }] : layers;
}

export function seriesPerStep<Row extends Stepped>(
  period: Period,
  layers: RowGroup<Row>[],
  amountOf: (row: Row) => number | null,
): ChartSeries[] {
  return layers.map(({ label, colour, rows }) => ({ label, colour, values: perStep(period, rows, amountOf) }));
}
