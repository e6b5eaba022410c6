import type { ChartSeries, ChartSpec } from "../browser/chart-spec.js";
import type { Period } from "../period.js";
import { shortener } from "../shorten.js";

/** How many names one plot shows apart. */
const MAX_SERIES = 8;
const HUES = Array.from({ length: 8 }, (_, hue) => `var(--c${hue})`);
const shadesToward = (other: string): string[] => HUES.map((hue) => `color-mix(in srgb, ${hue} 55%, var(--${other}))`);
const COLOURS = [...HUES, ...shadesToward("text"), ...shadesToward("card")];
const LEGEND_CHARACTERS = 36;

type Stepped = { ts: string | null };

export function timeAxis({ starts, stepMs }: Period): Pick<ChartSpec, "x" | "barWidth"> {
  return { x: { label: "From", unit: "time", values: starts }, barWidth: stepMs };
}

/** Each place has its colour. Only where two in one plot would share one does the later take the next. */
function coloursOf(places: number[]): string[] {
  const taken: number[] = [];
  for (const [index, place] of [...places.entries()].sort(([, a], [, b]) => a - b)) {
    let colour = place % COLOURS.length;
    while (taken.includes(colour)) colour = (colour + 1) % COLOURS.length;
    taken[index] = colour;
  }
  return taken.map((colour) => COLOURS[colour] as string);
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

interface Stacking<Row> {
  /** Undefined for a row that already stands for several names. */
  nameOf(row: Row): string | undefined;
  amountOf(row: Row): number | null;
  /** A lasting place for the row's name, which gives it the same colour in every plot. */
  placeOf?(row: Row): number;
  /** Stacks by place, as levels of a score need, and not largest first. */
  keepsOrder?: boolean;
}

/** A series for each of the names with the largest amounts. The others are added up in a last one. */
export function stackedSeries<Row extends Stepped>(
  period: Period,
  rows: Row[],
  { nameOf, amountOf, placeOf, keepsOrder }: Stacking<Row>,
): ChartSeries[] {
  const plotted = rows.filter((row) => amountOf(row) !== null);
  const totals = new Map<string, { total: number; place?: number }>();
  for (const row of plotted) {
    const name = nameOf(row);
    if (name !== undefined)
      totals.set(name, { total: (totals.get(name)?.total ?? 0) + (amountOf(row) ?? 0), place: placeOf?.(row) });
  }
  const largest = [...totals]
    .sort(([, a], [, b]) => b.total - a.total)
    .slice(0, MAX_SERIES)
    .map(([name, { place }], rank) => ({ name, place: place ?? rank }))
    .sort((a, b) => (keepsOrder ? a.place - b.place : 0));
  const colours = coloursOf(largest.map(({ place }) => place));
  const names: (string | undefined)[] = largest.map(({ name }) => name);
  const shorten = shortener(names, LEGEND_CHARACTERS);
  const valuesOf = (own: Row[]): (number | null)[] => perStep(period, own, amountOf);
  const series = largest.map(({ name }, index) => ({
    label: shorten(name),
    colour: colours[index] as string,
    values: valuesOf(plotted.filter((row) => nameOf(row) === name)),
  }));
  const others = plotted.filter((row) => !names.includes(nameOf(row)));
  return others.length > 0
    ? [...series, { label: "all others", colour: "var(--rest)", values: valuesOf(others) }]
    : series;
}
