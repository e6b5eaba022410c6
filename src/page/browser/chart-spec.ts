import type { Unit } from "./format.js";

export interface ChartSeries {
  label: string;
  /** As CSS writes it, with the style sheet's variables. */
  colour: string;
  values: (number | null)[];
  /** Dots with no line between them. */
  dotsOnly?: boolean;
}

/** What the server tells the browser to draw. */
export interface ChartSpec {
  /** Bars are stacked. */
  kind: "bars" | "lines";
  x: { label: string; unit: Unit; values: number[]; range?: [number, number] };
  y: { label?: string; unit: Unit; range?: [number, number] };
  /** How far along x each value holds: the width of a bar, or of a step in time. */
  barWidth?: number;
  series: ChartSeries[];
  /** Figures for the tooltip and the table, not plotted. */
  extraColumns?: { label: string; unit: Unit; values: (number | null)[] }[];
  /** For each x, the two ends of an upright bar. */
  intervals?: [number, number][];
  /** Draws y = x. */
  diagonal?: boolean;
  /** Places along x to rule off, from left to right. The label says what holds from there on. */
  marks?: { at: number; label: string }[];
}
