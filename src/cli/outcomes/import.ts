import { sql } from "drizzle-orm";
import { labelledQuestions, recordedSpellings } from "../../analysis/outcomes/labelled-questions.js";
import { type StoreOptions, storeOutcomes } from "../../analysis/outcomes/store-outcomes.js";
import { idText } from "../../formats/json.js";
import type { QuestionType } from "../../formats/types.js";
import type { Database } from "../../store/connection/database.js";
import { type DateOptions, dateReader } from "../dates.js";
import { openLabelFile } from "./file.js";
import { labelFrom, labelFromJson } from "./labels.js";
import type { Row } from "./lines.js";

const BATCH_SIZE = 1000;

export interface ImportOptions extends DateOptions, StoreOptions {
  project: string;
  type?: QuestionType;
  /** Takes the place of each row's own. */
  source?: string;
}

export interface Progress {
  stored: number;
  duplicates: number;
  /** Decisions of a sample or an export that nobody has filled in yet. */
  blank: number;
  /** The rows that were not rejected, but whose decision is not stored. A question never recorded is often misspelt. */
  unmatched: { line: number; unknownQuestion?: unknown }[];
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
  const { isCsv, rows } = await openLabelFile(file);
  // A row may repeat an earlier row of this run to have the last word, but never one of a run before.
  const [start] = await database.transaction((tx) => tx.execute<{ now: string }>(sql`select now()::text`));
  const store = async (batch: Row[]): Promise<Progress> => {
    const filled = batch
      .filter((row) => !("fields" in row && row.fields.decision_id && !isGiven(row.fields.label)))
      .map((row) => amended(row, (fields) => tidied({ ...fields, source: options.source ?? fields.source }, readDate)));
    const progress = await storeRows(database, filled, { ...options, isCsv, repeatsSince: start?.now });
    return { ...progress, blank: batch.length - filled.length };
  };

  const waiting: Row[] = [];
  try {
    for await (const some of rows) {
      for (const row of some) if (waiting.push(row) === BATCH_SIZE) yield await store(waiting.splice(0));
    }
  } finally {
    // The rows before a fault in the file are stored too.
    if (waiting.length > 0) yield await store(waiting);
  }
}

/** Keeps the fields of an outcome, so that a file from `export` with a label added can be imported as it is. */
function tidied(fields: Fields, readDate: (text: string) => string): Fields {
  const { decision_id, external_ref, label, outcome_id, source, observed_at } = fields;
  if (label === undefined || label === null) throw new RangeError("the label is missing");
  // Two names may share a wording, so the name says more than the id.
  const question = [fields.question, fields.question_name, fields.question_id].find(isGiven);
  const outcome = {
    ...(decision_id ? { decision_id } : { external_ref: idText(external_ref), question }),
    outcome_id: idText(outcome_id),
    source: composed(source),
    observed_at: typeof observed_at === "string" && observed_at !== "" ? readDate(observed_at.trim()) : observed_at,
  };
  const present = [["label", composed(label)], ...Object.entries(outcome).filter(([, value]) => isGiven(value))];
  const garbled = present.find(([, value]) => typeof value === "string" && value.includes("\uFFFD"));
  if (garbled) throw new RangeError(`${garbled[0]} is not UTF-8 text; save the file as UTF-8`);
  return Object.fromEntries(present);
}

/** A table turned into JSON has "" for its empty cells. */
function isGiven(value: unknown): boolean {
  return value !== undefined && value !== null && value !== "";
}

function composed(value: unknown): unknown {
  return typeof value === "string" ? value.normalize("NFC") : value;
}

async function storeRows(
  database: Database,
  rows: Row[],
  { project, type, isCsv, ...options }: ImportOptions & { isCsv: boolean },
): Promise<Omit<Progress, "blank">> {
  const targets = rows.map((row) => ("fields" in row ? row.fields : {}));
  const names = targets.map(({ question }) => question);
  const spellings = await recordedSpellings(database, project, names);
  for (const target of targets) if (spellings.has(target.question)) target.question = spellings.get(target.question);
  const questions = await labelledQuestions(database, project, targets);
  const readLabel = isCsv ? labelFrom : labelFromJson;
  const typed = rows.map((row, place) => ({
    ...questions[place],
    ...amended(row, (fields) => {
      if (typeof fields.label !== "string") return fields;
      return { ...fields, label: readLabel(fields.label, questions[place]?.definition, type) };
    }),
  }));
  const sent = typed.filter((row) => "fields" in row);
  const outcomes = sent.map(({ fields }) => fields);
  const reply = await storeOutcomes(database, project, outcomes, options);
  const messages = new Map(reply.rejected.map(({ index, message }) => [sent[index], message]));
  const rejected = typed.flatMap((row) => {
    const problem = "problem" in row ? row.problem : messages.get(row);
    return problem === undefined ? [] : [{ line: row.line, problem }];
  });
  const unmatched = sent
    .filter((row) => !row.matched && !messages.has(row))
    .map(({ line, definition, fields }) => ({ line, unknownQuestion: definition ? undefined : fields.question }));
  return { ...reply, unmatched, rejected };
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
