import { createReadStream } from "node:fs";
import { labelledQuestions } from "../../analysis/outcomes/labelled-questions.js";
import { storeOutcomes } from "../../analysis/outcomes/store-outcomes.js";
import { UserError } from "../../errors.js";
import type { QuestionType } from "../../formats/types.js";
import type { Database } from "../../store/connection/database.js";
import { type DateOptions, dateReader } from "../dates.js";
import { CsvReader } from "./csv.js";
import { JsonLinesReader } from "./json-lines.js";
import { labelFrom } from "./labels.js";
import { type Line, linesOf, type Row, type RowReader } from "./lines.js";

const BATCH_SIZE = 1000;

export interface ImportOptions extends DateOptions {
  project: string;
  type?: QuestionType;
}

export interface Progress {
  stored: number;
  duplicates: number;
  /** Of the rows not rejected, those whose decision is not stored. */
  unmatched: number;
  /** Those among them whose question has never been recorded, which is often a slip of spelling. */
  unknownQuestions: { line: number; question: string }[];
  rejected: { line: number; problem: string }[];
}

type Fields = Record<string, unknown>;

/** Stores a file's outcomes in order, and tells of each batch once it is committed. `-` is standard input. */
export async function* importOutcomes(
  database: Database,
  file: string,
  options: ImportOptions,
): AsyncGenerator<Progress> {
  const readDate = dateReader(options);
  const input = file === "-" ? process.stdin.setEncoding("utf8") : createReadStream(file, "utf8");
  let reader: RowReader | undefined;
  let batch: Row[] = [];
  const store = (): Promise<Progress> => {
    const rows = batch.map((row) => amended(row, (fields) => tidied(fields, readDate)));
    batch = [];
    return storeRows(database, rows, { ...options, labelsAreText: reader instanceof CsvReader });
  };

  for await (const lines of linesOf(input)) {
    for (const line of lines) {
      reader ??= readerFor(file, line);
      const row = reader?.read(line);
      if (row && batch.push(row) === BATCH_SIZE) yield await store();
    }
  }
  if (batch.length > 0) yield await store();
  if (!reader) throw new UserError("the file is empty");
  reader.end();
}

function readerFor(file: string, { text }: Line): RowReader | undefined {
  if (text.trim() === "") return undefined;
  const isJson = /\.(jsonl|ndjson|json)$/i.test(file) || /^\s*(\{|\[\s*(\{|$))/.test(text);
  return isJson ? new JsonLinesReader() : new CsvReader();
}

/** Keeps the fields of an outcome, so that a file from `export` with a label added can be imported as it is. */
function tidied(fields: Fields, readDate: (text: string) => string): Fields {
  const { decision_id, external_ref, label, outcome_id, source, observed_at } = fields;
  if (label === undefined || label === null) throw new RangeError("the label is missing");
  const question = composed(fields.question ?? fields.question_id ?? fields.question_name);
  const time = unlessBlank(observed_at);
  const outcome = {
    ...(decision_id ? { decision_id } : { external_ref: idFrom(external_ref), question }),
    label: composed(label),
    outcome_id: idFrom(unlessBlank(outcome_id)),
    source: composed(unlessBlank(source)),
    observed_at: typeof time === "string" ? readDate(time.trim()) : time,
  };
  const present = Object.entries(outcome).filter(([, value]) => value !== undefined && value !== null);
  const garbled = present.find(([, value]) => typeof value === "string" && value.includes("\uFFFD"));
  if (garbled) throw new RangeError(`${garbled[0]} is not UTF-8 text; save the file as UTF-8`);
  return Object.fromEntries(present);
}

/** An order or row number comes out of most tools as a JSON number. */
function idFrom(value: unknown): unknown {
  return Number.isSafeInteger(value) ? String(value) : value;
}

/** A table turned into JSON has "" for its empty cells. */
function unlessBlank(value: unknown): unknown {
  return value === "" ? undefined : value;
}

function composed(value: unknown): unknown {
  return typeof value === "string" ? value.normalize("NFC") : value;
}

async function storeRows(
  database: Database,
  rows: Row[],
  { project, type, labelsAreText }: ImportOptions & { labelsAreText: boolean },
): Promise<Progress> {
  const questions = await labelledQuestions(
    database,
    project,
    rows.map((row) => ("fields" in row ? row.fields : {})),
  );
  const typed = rows.map((row, place) => ({
    ...questions[place],
    ...amended(row, (fields) => {
      if (!labelsAreText || typeof fields.label !== "string") return fields;
      return { ...fields, label: labelFrom(fields.label, questions[place]?.definition, type) };
    }),
  }));
  const sent = typed.filter((row) => "fields" in row);
  const reply = await storeOutcomes(
    database,
    project,
    sent.map(({ fields }) => fields),
    { fromFile: true },
  );
  const messages = new Map(reply.rejected.map(({ index, message }) => [sent[index], message]));
  const rejected = typed.flatMap((row) => {
    const problem = "problem" in row ? row.problem : messages.get(row);
    return problem === undefined ? [] : [{ line: row.line, problem }];
  });
  const unmatched = sent.filter((row) => !row.matched && !messages.has(row));
  const unknownQuestions = unmatched.flatMap(({ line, definition, fields: { question } }) =>
    !definition && typeof question === "string" ? [{ line, question }] : [],
  );
  return { ...reply, unmatched: unmatched.length, unknownQuestions, rejected };
}

/** The row with its fields changed, or with the message of the RangeError that the change threw. */
function amended(row: Row, change: (fields: Fields) => Fields): Row {
  try {
    return "fields" in row ? { line: row.line, fields: change(row.fields) } : row;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return { line: row.line, problem: error.message };
  }
}
