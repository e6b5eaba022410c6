import Papa from "papaparse";
import { cellText, isNumeric } from "./text.js";

const FORMULA = /^(\s*[=+\-@]|[\t\r])/;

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
