import type { Unit } from "./format.js";

export interface ChartSeries {
  label: string;
  /** The name of a colour in the style sheet. */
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
  /** A figure for the tooltip and the table, not plotted. */
  extraColumn?: { label: string; unit: Unit; values: (number | null)[] };
  /** Draws y = x. */
  diagonal?: boolean;
  /** Places along x to rule off. */
  marks?: { at: number; label: string }[];
}
