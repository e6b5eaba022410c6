import { createReadStream } from "node:fs";
import { messageOf, UserError } from "../../errors.js";
import { CsvReader } from "./csv.js";
import { JSON_LIST, JsonLinesReader, jsonItems } from "./json.js";
import { linesOf, type Row, type RowReader } from "./lines.js";

/** Enough of a file's start to tell what it is. */
const HEAD_LENGTH = 256;
/** By their first bytes, as UTF-8 decodes them. */
const WORKBOOKS: [start: string, name: string][] = [
  ["PK\x03\x04", "a spreadsheet workbook (.xlsx or .ods) or another zip archive"],
  ["\uFFFD\uFFFD\x11", "an Excel workbook (.xls)"],
];

interface LabelFile {
  isCsv: boolean;
  rows: AsyncIterable<Row[]>;
}

/** Opens CSV, JSON Lines or a JSON array. `-` is standard input. */
export async function openLabelFile(file: string): Promise<LabelFile> {
  const rest = chunksOf(file);
  let head = "";
  while (head.length < HEAD_LENGTH) {
    const { done, value } = await rest.next();
    if (done) break;
    head += value;
  }
  if (head.trim() === "") throw new UserError("the file is empty");
  const workbook = WORKBOOKS.find(([start]) => head.startsWith(start));
  if (workbook) throw new UserError(`the file is ${workbook[1]}; save the sheet as CSV (UTF-8) and import that`);

  const chunks = (async function* () {
    yield head;
    yield* rest;
  })();
  if (JSON_LIST.test(head) || /^\s*\{\s*\n/.test(head)) return { isCsv: false, rows: jsonItems(chunks) };
  const isCsv = !/\.(jsonl|ndjson|json)$/i.test(file) && !/^\s*\{/.test(head);
  return { isCsv, rows: rowsOf(chunks, isCsv ? new CsvReader() : new JsonLinesReader()) };
}

async function* chunksOf(file: string): AsyncGenerator<string> {
  try {
    yield* file === "-" ? process.stdin.setEncoding("utf8") : createReadStream(file, "utf8");
  } catch (error) {
    throw new UserError(`cannot read the file: ${messageOf(error)}`);
  }
}

async function* rowsOf(chunks: AsyncIterable<string>, reader: RowReader): AsyncGenerator<Row[]> {
  for await (const lines of linesOf(chunks)) yield lines.flatMap((line) => reader.read(line) ?? []);
  reader.end();
}
