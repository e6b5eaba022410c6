import type { JSX } from "hono/jsx/jsx-runtime";
import { NOTHING } from "../browser/format.js";
import { grouped, sum } from "../sums.js";
import { type Column, Table } from "./table.js";
import { textAmong } from "./text.js";

const MAX_ANSWERS = 12;
const NAME_CHARACTERS = 30;
const OTHERS = "(others)";

interface Cell {
  row: string;
  column: string;
  amount: number;
}

interface Props {
  label: string;
  /** What the rows are. */
  corner: string;
  cells: Cell[];
  /** Answers that come first, in this order, even if no cell has them. */
  order?: string[];
  format(amount: number): string;
  /** More to say of each row's answer. */
  after?: Column<string>[];
}

/** Answers against answers, the commonest first. The rare ones share a last row and column. */
export function Matrix({ label, corner, cells, order = [], format, after = [] }: Props): JSX.Element {
  const mentions = cells.flatMap(({ row, column, amount }) => [row, column].map((name) => ({ name, amount })));
  const commonest = grouped(mentions, ({ name }) => name)
    .map((own) => ({ name: own[0].name, amount: sum(own, ({ amount }) => amount) }))
    .sort((a, b) => b.amount - a.amount)
    .map(({ name }) => name);
  const ranked = [...new Set([...order, ...commonest])];
  const apart = ranked.slice(0, MAX_ANSWERS);
  const names = ranked.length > MAX_ANSWERS ? [...apart, OTHERS] : apart;
  const keyOf = (...pair: string[]): string =>
    JSON.stringify(pair.map((name) => (apart.includes(name) ? name : OTHERS)));
  const amounts = new Map<string, number>();
  for (const { row, column, amount } of cells)
    amounts.set(keyOf(row, column), (amounts.get(keyOf(row, column)) ?? 0) + amount);
  const show = textAmong(names, NAME_CHARACTERS);
  const columnOf = (column: string): Column<string> => ({
    title: show(column),
    class: "number",
    cell(row) {
      const amount = amounts.get(keyOf(row, column));
      if (!amount) return <span class="muted">{NOTHING}</span>;
      return (
        <span class={row !== column ? "amount bad" : row === OTHERS ? "amount" : "amount good"}>{format(amount)}</span>
      );
    },
  });
  return (
    <Table
      label={label}
      class="matrix"
      rows={names}
      columns={[{ title: corner, class: "text strong", cell: show }, ...names.map(columnOf), ...after]}
    />
  );
}
