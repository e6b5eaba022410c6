import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { ChartSpec } from "../browser/chart-spec.js";
import { IN_UNIT } from "../browser/format.js";
import { type Column, numberColumn, Table } from "../parts/table.js";

interface Props {
  title: string;
  note?: Child;
  spec: ChartSpec;
  /** The text alternative, where the plotted values alone would not do. */
  table?: Child;
}

/** A plot for the browser to draw, with the same figures as a table. */
export function Chart({ title, note, spec, table }: Props): JSX.Element {
  const legend = spec.series.length > 1 || spec.x.unit === "time" || spec.series[0]?.dotsOnly;
  return (
    <figure class="card">
      <figcaption>
        <div class="row">
          <h2>{title}</h2>
          <div class="legend">
            {legend &&
              spec.series.map(({ label, colour }) => (
                <span>
                  <svg class="swatch" aria-hidden="true">
                    <rect width="100%" height="100%" fill={colour} />
                  </svg>
                  <bdi>{label}</bdi>
                </span>
              ))}
          </div>
        </div>
        {note && <p class="note">{note}</p>}
      </figcaption>
      <div
        class="plot"
        role="img"
        aria-label={`${title}. The table below has the figures.`}
        data-chart={JSON.stringify(spec)}
      />
      <details>
        <summary>
          Table<span class="unseen">: {title}</span>
        </summary>
        {table ?? <Table label={title} columns={columnsOf(spec)} rows={rowsWithData(spec)} />}
      </details>
    </figure>
  );
}

/** As indexes into the values. The latest time comes first. */
function rowsWithData({ x, series, extraColumns = [] }: ChartSpec): number[] {
  const hasData = (index: number): boolean =>
    series.some(({ values }) => values[index] || (x.unit === "time" && values[index] === 0)) ||
    extraColumns.some(({ values }) => values[index]);
  const rows = [...x.values.keys()].filter(hasData);
  return x.unit === "time" ? rows.reverse() : rows;
}

function columnsOf({ x, y, series, extraColumns = [] }: ChartSpec): Column<number>[] {
  return [
    { title: x.label, cell: (index) => IN_UNIT[x.unit](x.values[index]) },
    ...[...series.map((line) => ({ ...line, unit: y.unit })), ...extraColumns].map(({ label, unit, values }) =>
      numberColumn<number>(<bdi>{label}</bdi>, (index) => IN_UNIT[unit](values[index])),
    ),
  ];
}
