import Papa from "papaparse";
import { cellText, isNumeric } from "./text.js";

/** Text that has such a `'` of its own gets another, so that the first can always be taken off again. */
const FORMULA = /^'*(\s*[=+\-@]|[\t\r])/;

/** CSV in which every line ends with a line break. Text that a spreadsheet would run as a formula gets a leading `'`. */
export function csvLines(rows: readonly object[], columns: readonly string[], { header = true } = {}): string {
  const cells = rows.map((row) => columns.map((column) => (row as Record<string, unknown>)[column]));
  const lines = (header ? [columns, ...cells] : cells).map((line) => line.map(inert));
  return lines.length === 0 ? "" : `${Papa.unparse(lines, { newline: "\n" })}\n`;
}

function inert(value: unknown): string {
  const text = cellText(value);
  return FORMULA.test(text) && !isNumeric(text) ? `'${text}` : text;
}

/** The text that `csvLines` wrote as this cell. */
export function withoutFormulaGuard(cell: string): string {
  return cell.startsWith("'") && FORMULA.test(cell) ? cell.slice(1) : cell;
}
