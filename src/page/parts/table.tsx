import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { NOTHING } from "../browser/format.js";
import { textAmong } from "./text.js";

export interface Column<Row> {
  title: Child;
  /** Classes for the heading and every cell. */
  class?: string;
  cell(row: Row): Child;
}

interface Props<Row> {
  label: string;
  /** `false` stands for a column that these rows do not need. */
  columns: (Column<Row> | false)[];
  rows: Row[];
  class?: string;
  rowAttributes?(row: Row): Record<string, string | undefined>;
}

/** Its frame scrolls, by keyboard too, under headings and beside a first column that stay in view. */
export function Table<Row>({ label, columns, rows, class: classes, rowAttributes }: Props<Row>): JSX.Element {
  const shown = columns.filter((column) => column !== false);
  return (
    <section class="scroll" tabindex={0} aria-label={`Table: ${label}`}>
      <table aria-label={label} class={classes}>
        <thead>
          <tr>
            {shown.map((column) => (
              <th scope="col" class={column.class}>
                {column.title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr {...rowAttributes?.(row)}>
              {shown.map((column) => (
                <td class={column.class}>{column.cell(row)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

/** A column of callers' text, in which what tells two values apart stays visible. */
export function textColumn<Row>(
  title: Child,
  rows: Row[],
  textOf: (row: Row) => string | null,
  { class: classes = "", href }: { class?: string; href?: (row: Row) => string | undefined } = {},
): Column<Row> {
  const show = textAmong(rows.map(textOf));
  return {
    title,
    class: `text ${classes}`,
    cell(row) {
      const [text, address] = [textOf(row), href?.(row)];
      if (text === null) return NOTHING;
      return address ? <a href={address}>{show(text)}</a> : show(text);
    },
  };
}

/** The same, in grey, and left out where no row has such a text. */
export function detailColumn<Row>(
  title: string,
  rows: Row[],
  textOf: (row: Row) => string | null,
): Column<Row> | false {
  return rows.some((row) => textOf(row) !== null) && textColumn(title, rows, textOf, { class: "muted" });
}

export function numberColumn<Row>(title: Child, cell: (row: Row) => Child, classes = ""): Column<Row> {
  return { title, class: `number ${classes}`, cell };
}
