import Papa from "papaparse";
import { UserError } from "../../errors.js";
import { withoutFormulaGuard } from "../output/csv.js";
import { type Line, MAX_ROW_LENGTH, type Row, type RowReader } from "./lines.js";

const DELIMITERS = [",", ";", "\t", "|"];
const MAX_LINES_ABOVE_HEADER = 100;

/** By a column's name without its case, spaces and punctuation. */
const FIELDS = new Map([
  ["decisionid", "decision_id"],
  ["externalref", "external_ref"],
  ["question", "question"],
  ["questionid", "question_id"],
  ["questionname", "question_name"],
  ["label", "label"],
  ["outcomeid", "outcome_id"],
  ["source", "source"],
  ["observedat", "observed_at"],
]);

const NO_HEADER =
  "found no header: expected UTF-8 CSV with a label column, and either decision_id or external_ref and question";

interface Header {
  delimiter: string;
  /** The field of each column, if it is one of ours. */
  fields: (string | undefined)[];
}

/** Reads CSV as spreadsheets save it. Whatever stands above the header is passed over; the header sets the delimiter. */
export class CsvReader implements RowReader {
  #header: Header | undefined;
  /** A row whose quoted cell goes on past the end of its line. */
  #open: Line | undefined;

  read(line: Line): Row | undefined {
    if (!this.#header) {
      this.#header = headerIn(line);
      if (line.number > MAX_LINES_ABOVE_HEADER) this.end();
      return undefined;
    }
    const row = this.#open ? { number: this.#open.number, text: `${this.#open.text}\n${line.text}` } : line;
    const cells = this.#open && !line.text.includes('"') ? "open" : split(row.text, this.#header.delimiter);
    this.#open = cells === "open" ? row : undefined;
    if (cells === "open") {
      if (row.text.length > MAX_ROW_LENGTH) this.end();
      return undefined;
    }
    if (cells !== "malformed") return rowOf(row.number, cells, this.#header);
    const extent = row === line ? "" : `, so lines ${row.number} to ${line.number} were not read`;
    return { line: row.number, problem: `a quote is out of place${extent}; write a quote inside a cell as ""` };
  }

  end(): void {
    if (!this.#header) throw new UserError(NO_HEADER);
    if (this.#open) throw new UserError(`line ${this.#open.number}: a quote is never closed, so the rest was not read`);
  }
}

function headerIn({ number, text }: Line): Header | undefined {
  for (const delimiter of DELIMITERS) {
    const cells = split(text, delimiter);
    if (typeof cells === "string") continue;
    const fields = cells.map((cell) => FIELDS.get(cell.toLowerCase().replace(/[\s_.-]/g, "")));
    if (!fields.includes("label") || !(fields.includes("decision_id") || fields.includes("external_ref"))) continue;
    const repeated = fields.find((field, column) => field && fields.indexOf(field) !== column);
    if (repeated) throw new UserError(`line ${number}: the header has two ${repeated} columns`);
    return { delimiter, fields };
  }
  return undefined;
}

function split(text: string, delimiter: string): string[] | "open" | "malformed" {
  const { data, errors } = Papa.parse<string[]>(text, { delimiter, newline: "\n" });
  const cells = data[0] ?? [];
  // People type a space after each comma, which hides the quote that opens a cell.
  const spaced = delimiter.length === 1 && cells.some((cell) => cell.startsWith(' "'));
  if (spaced && text.includes(`${delimiter} "`)) return split(text, `${delimiter} `);
  if (errors.some(({ code }) => code === "InvalidQuotes")) return "malformed";
  return errors.length > 0 ? "open" : cells.map((cell) => cell.trim());
}

function rowOf(line: number, cells: string[], header: Header): Row | undefined {
  if (!cells.some(Boolean)) return undefined;
  if (cells.slice(header.fields.length).some(Boolean)) {
    return { line, problem: `more cells than the header has; put quotes around text that holds "${header.delimiter}"` };
  }
  const fields: Record<string, string> = {};
  for (const [column, field] of header.fields.entries()) {
    if (field && cells[column]) fields[field] = withoutFormulaGuard(cells[column]);
  }
  if (!fields.decision_id && /^\d[.,]\d+E\+\d+$/.test(fields.external_ref ?? "")) {
    return { line, problem: `a spreadsheet rounded external_ref to ${fields.external_ref}; format the column as text` };
  }
  return { line, fields };
}
