import type Plot from "uplot";
import type { ChartSpec } from "./chart-spec.js";

const FONT_PX = 11;
const GAP_PX = 3;

/** Draws over a plot its intervals, its diagonal and its marks. */
export function drawGuides(plot: Plot, spec: ChartSpec, ink: string, paper: string): void {
  const { x, diagonal, intervals = [], marks = [] } = spec;
  const { ctx, bbox } = plot;
  const ratio = devicePixelRatio;
  const bottom = bbox.top + bbox.height;
  const across = (value: number): number => plot.valToPos(value, "x", true);
  const up = (value: number): number => Math.min(plot.valToPos(value, "y", true), bottom);
  const line = (fromX: number, fromY: number, toX: number, toY: number): void =>
    ctx.stroke(new Path2D(`M${fromX} ${fromY}L${toX} ${toY}`));
  ctx.save();
  Object.assign(ctx, { strokeStyle: ink, fillStyle: ink, lineWidth: ratio, textAlign: "left", lineJoin: "round" });
  ctx.font = `${FONT_PX * ratio}px ${getComputedStyle(plot.root).fontFamily}`;
  for (const [index, [low, high]] of intervals.entries()) {
    const place = across(x.values[index] ?? 0);
    line(place, up(low), place, up(high));
  }
  ctx.setLineDash([3 * ratio, 3 * ratio]);
  const least = plot.scales.x?.min ?? 0;
  if (diagonal) line(across(least), up(least), across(1), up(1));
  for (const { at } of marks) line(across(at), 0, across(at), bottom);

  ctx.setLineDash([]);
  Object.assign(ctx, { strokeStyle: paper, lineWidth: 4 * ratio });
  // A label stands after its rule, where the model that it names served. If it has no room there, it runs down the rule.
  for (const [place, { at, label }] of marks.entries()) {
    const left = across(at) + GAP_PX * ratio;
    const next = marks[place + 1];
    const room = (next ? across(next.at) : ctx.canvas.width) - left;
    if (next && room < FONT_PX * ratio) continue;
    const fits = ctx.measureText(label).width <= room;
    ctx.setTransform(new DOMMatrix().translate(left, 2 * ratio).rotate(fits ? 0 : 90));
    ctx.textBaseline = fits ? "top" : "bottom";
    ctx.strokeText(label, 0, 0, fits ? room : bottom);
    ctx.fillText(label, 0, 0, fits ? room : bottom);
  }
  ctx.restore();
}
