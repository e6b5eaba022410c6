import type Plot from "uplot";
import type { ChartSeries, ChartSpec } from "./chart-spec.js";
import { dayOfAnyYear, IN_UNIT, month, timeOfDay, type Unit, yearOf } from "./format.js";
import { drawGuides } from "./guides.js";
import { tooltip } from "./tooltip.js";

declare const uPlot: typeof Plot;

const DAY_MS = 86_400_000;
const LEAST_AXIS_WIDTH = 42;
const AXIS_GAP = 12;
const TIME_STEPS = [1 / 24, 1 / 8, 1 / 4, 1 / 2, 1, 2, 3, 7, 14, 30, 60, 90, 120].map((days) => days * DAY_MS);
const MONTH_MS = 30 * DAY_MS;
const WHOLE_STEPS = Array.from({ length: 12 }, (_, power) => [1, 2, 5].map((step) => step * 10 ** power)).flat();
const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 }).format;
const plain = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 4 }).format;

const TICKS: Record<Unit, (value: number) => string> = {
  ...IN_UNIT,
  count: compact,
  usd: (value) => (value >= 10 || value === 0 ? `$${compact(value)}` : IN_UNIT.usd(value)),
  share: (value) => `${plain(value * 100)}%`,
  probability: plain,
};

/** In a stack, a layer's values are running totals, and it stands on its `floor`. */
type Layer = ChartSeries & { floor?: number[] };

export function drawChart(element: HTMLElement, spec: ChartSpec): void {
  const size = (): { width: number; height: number } => ({ width: element.clientWidth, height: element.clientHeight });
  // A canvas takes no variables. They are worked out at each drawing, so that they follow the system's light or dark.
  const colour = (css: string) => (): string => {
    element.style.color = css;
    return getComputedStyle(element).color;
  };
  const font = `11px ${getComputedStyle(element).fontFamily}`;
  const { x, y, barWidth = 0 } = spec;
  const axis = ({ unit, label }: ChartSpec["y"]): Plot.Axis => ({
    font,
    labelFont: font,
    label: unit === "time" ? undefined : label,
    labelSize: 16,
    stroke: colour("var(--muted)"),
    ticks: { stroke: colour("var(--rest)"), width: 1, size: 4 },
    gap: 3,
    grid: { stroke: colour("var(--grid)"), width: 1 },
    values: (_plot, ticks) => ticks.map(TICKS[unit]),
    ...(unit === "count" && { incrs: WHOLE_STEPS }),
    ...(unit === "time" && { incrs: TIME_STEPS, grid: { show: false }, splits: timeTicks, values: timeLabels }),
  });

  // The first series is painted last, over the other lines.
  const layers: Layer[] = (spec.kind === "bars" ? stacked(spec) : spec.series).toReversed();
  const plot = new uPlot(
    {
      ...size(),
      padding: [spec.marks?.length ? 18 : 8, 14, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false }, points: { show: spec.kind === "lines" ? undefined : false } },
      scales: {
        x: { time: false, range: x.range ?? [x.values[0] ?? 0, (x.values.at(-1) ?? 1) + barWidth] },
        y: { range: y.range ?? ((_plot, _least, most) => [0, most > 0 ? most * 1.08 : 1]) },
      },
      axes: [
        { ...axis(x), size: x.unit === "time" ? 36 : 24, space: 44 },
        { ...axis(y), size: (_plot, labels) => axisWidth(labels, font), space: 24 },
      ],
      series: [
        {},
        ...layers.map((layer): Plot.Series => {
          const stroke = colour(layer.colour);
          if (spec.kind === "bars")
            return { fill: stroke, width: 0, paths: bars(spec, layer), points: { show: false } };
          // In time, a gap is a step without calls, and a value between two gaps would not show without its dot.
          const inTime = x.unit === "time";
          const points = { show: !inTime || layer.values.includes(null), size: inTime ? 4 : 6, fill: stroke };
          return { stroke, width: layer.dotsOnly ? 0 : 1.75, points, spanGaps: !inTime };
        }),
      ],
      hooks: { draw: [(drawn) => drawGuides(drawn, spec, colour("var(--muted)")(), colour("var(--card)")())] },
      plugins: [tooltip(spec)],
    },
    [x.values, ...layers.map(({ values }) => values)],
    element,
  );
  new ResizeObserver(() => plot.setSize(size())).observe(element);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => plot.redraw());
}

/** On whole hours, days or months, in UTC. */
function timeTicks(_plot: Plot, _axis: number, from: number, to: number, step: number): number[] {
  const tick = (index: number): number => (step < MONTH_MS ? index * step : Date.UTC(1970, (index * step) / MONTH_MS));
  const ticks: number[] = [];
  // Months are longer than MONTH_MS, so the count starts early.
  for (let index = Math.floor(from / (step < MONTH_MS ? step : step * 1.04)); tick(index) <= to; index++) {
    if (tick(index) >= from) ticks.push(tick(index));
  }
  return ticks;
}

/** Where the axis is not all in this year, the first date of each year has the year under it. */
function timeLabels(plot: Plot, ticks: number[], _axis: number, _space: number, step: number): string[] {
  const now = yearOf(Date.now());
  let shownYear = yearOf(plot.scales.x?.min ?? 0) === now ? now : undefined;
  return ticks.map((tick) => {
    if (tick % DAY_MS !== 0) return timeOfDay(tick);
    const date = step < MONTH_MS ? dayOfAnyYear(tick) : month(tick);
    if (yearOf(tick) === shownYear) return date;
    shownYear = yearOf(tick);
    return `${date}\n${shownYear}`;
  });
}

/** As wide as its labels: a first call costs $0.0000025. uPlot asks once before it has any. */
function axisWidth(labels: string[] | null, font: string): number {
  const pen = document.createElement("canvas").getContext("2d");
  if (!pen || !labels) return LEAST_AXIS_WIDTH;
  pen.font = font;
  return Math.max(LEAST_AXIS_WIDTH, ...labels.map((label) => Math.ceil(pen.measureText(label).width) + AXIS_GAP));
}

function stacked({ x, series }: ChartSpec): Layer[] {
  let totals = x.values.map(() => 0);
  return series.map((layer) => {
    const floor = totals;
    totals = floor.map((total, index) => total + (layer.values[index] ?? 0));
    return { ...layer, floor, values: totals };
  });
}

function bars({ x, barWidth = 0 }: ChartSpec, { floor = [], values }: Layer): Plot.Series.PathBuilder | undefined {
  const along = (places: (number | null)[]): Plot.Series.BarsPathBuilderFacet => ({ unit: 1, values: () => places });
  const x0 = along(x.values.map((start) => start + barWidth * 0.09));
  return uPlot.paths.bars?.({ disp: { x0, size: along([barWidth * 0.82]), y0: along(floor), y1: along(values) } });
}
