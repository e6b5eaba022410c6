import type Plot from "uplot";
import type { ChartSpec } from "./chart-spec.js";
import { IN_UNIT } from "./format.js";

const GAP_PX = 12;

/** Shows the values under the pointer. Labels may be callers' text, so they go in as text nodes. */
export function tooltip({ x, y, series, extraColumns = [], barWidth }: ChartSpec): Plot.Plugin {
  const box = element("div", "tooltip");
  box.hidden = true;

  function follow(plot: Plot): void {
    const { left = -1, idx } = plot.cursor;
    const pointed = plot.posToVal(left, "x");
    const index = barWidth ? x.values.findLastIndex((start) => start <= pointed) : (idx ?? -1);
    box.hidden = left < 0 || index < 0;
    if (box.hidden) return;
    const place = IN_UNIT[x.unit](x.values[index]);
    box.replaceChildren(
      element("b", "", x.unit === "time" ? `${place} UTC` : `${x.label} ${barWidth ? "from " : ""}${place}`),
      ...series.map(({ label, colour, values }) =>
        element(
          "p",
          "",
          element("span", "", swatch(colour), element("bdi", "", label)),
          IN_UNIT[y.unit](values[index]),
        ),
      ),
      ...extraColumns.map(({ label, unit, values }) =>
        element("p", "muted", element("span", "", label), IN_UNIT[unit](values[index])),
      ),
    );
    const fitsRight = left + GAP_PX + box.offsetWidth < plot.over.clientWidth;
    box.style.left = `${Math.max(fitsRight ? left + GAP_PX : left - GAP_PX - box.offsetWidth, -plot.over.offsetLeft)}px`;
  }

  return { hooks: { init: (plot) => plot.over.append(box), setCursor: follow } };
}

function swatch(colour: string): HTMLElement {
  const square = element("span", "swatch");
  square.style.background = colour;
  return square;
}

function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const created = Object.assign(document.createElement(tag), { className });
  created.append(...children);
  return created;
}
