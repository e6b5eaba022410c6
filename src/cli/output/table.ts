import stringWidth from "string-width";
import { cellText, isNumeric, terminalSafe } from "./text.js";

/** A longer cell is shown whole, but the other rows are not padded to match it. */
const MAX_PADDED_WIDTH = 80;

/** Aligned columns under a header, with numbers to the right. It ends without a line break. */
export function formatTable(rows: readonly object[], columns: readonly string[] = Object.keys(rows[0] ?? {})): string {
  const laidOut = columns.map((column) => {
    const cells = rows.map((row) => terminalSafe(cellText((row as Record<string, unknown>)[column])));
    const header = terminalSafe(column);
    const widest = cells.reduce((most, cell) => Math.max(most, widthOf(cell)), widthOf(header));
    const width = Math.min(widest, MAX_PADDED_WIDTH);
    const toRight = cells.some(Boolean) && cells.every((cell) => cell === "" || isNumeric(cell.replace(/^\$|%$/, "")));
    return [header, "-".repeat(width), ...cells].map((cell) => {
      const padding = " ".repeat(Math.max(0, width - widthOf(cell)));
      return toRight ? padding + cell : cell + padding;
    });
  });
  const line = (_: string, index: number): string =>
    laidOut
      .map((cells) => cells[index])
      .join("  ")
      .trimEnd();
  return (laidOut[0] ?? []).map(line).join("\n");
}

function widthOf(text: string): number {
  // The library takes microseconds for each character, and most cells are plain.
  return /^[ -~]*$/.test(text) ? text.length : stringWidth(text);
}
