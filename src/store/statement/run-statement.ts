import { Stream } from "node:stream";
import type { PostgresJsSession } from "drizzle-orm/postgres-js";
import type { Row, RowList, Sql } from "postgres";
import { UserError } from "../../errors.js";
import type { Database, Transaction } from "../connection/database.js";
import { RowBuffer } from "./row-buffer.js";

export interface StatementResult {
  /** Such as `DELETE 3`. */
  summary: string;
  /** Made unique, so that they can be an object's keys. */
  columns: string[];
  /** At least one, to be read once. */
  pages: Iterable<Record<string, unknown>[]>;
}

const TYPE = { bytea: 17, int8: 20, float4: 700, float8: 701, timestamp: 1114, timestamptz: 1184, numeric: 1700 };
const ARRAY_OF = { int8: 1016, date: 1182, timestamp: 1115, timestamptz: 1185, numeric: 1231 };

type Parser = (text: string) => unknown;
type OnRow = (values: unknown[], result: object) => void;

/**
 * Runs a user's own SQL in one transaction and gives its last statement's result. `bigint` and `numeric` keep their
 * digits as strings unless `asNumbers` is set; times are RFC 3339.
 */
export async function runStatement(database: Database, text: string, asNumbers: boolean): Promise<StatementResult> {
  let buffer = new RowBuffer();
  let buffered: unknown;
  const onRow: OnRow = (values, result) => {
    if (result !== buffered) {
      buffer.close();
      [buffer, buffered] = [new RowBuffer(), result];
    }
    buffer.add(values);
  };
  const results = await database.transaction((tx) => send(tx, text, parsersFor(asNumbers), onRow), { timeoutMs: 0 });
  const last = ("command" in results ? results : (results as object[]).at(-1)) as RowList<Row[]>;
  const columns = distinct((last.columns ?? []).map((column) => column.name));
  return {
    summary: [last.command, last.count].filter((part) => part !== null).join(" "),
    columns,
    pages: named(last === buffered ? buffer.pages() : [[]], columns),
  };
}

function* named(pages: Iterable<unknown[][]>, columns: string[]): StatementResult["pages"] {
  for (const page of pages) {
    yield page.map((values) => Object.fromEntries(columns.map((column, index) => [column, values[index]])));
  }
}

/** Gives one result, or an array of them. It goes past drizzle, which would merge columns of the same name. */
async function send(tx: Transaction, text: string, parsers: Record<number, Parser>, onRow: OnRow): Promise<object> {
  const { client } = tx._.session as PostgresJsSession<Sql, Record<string, never>, Record<string, never>>;
  const results = await client.unsafe(text).parsers(parsers).values().forEach(onRow);
  if (!(results instanceof Stream)) return results;
  results.on("error", () => {});
  throw new UserError("COPY to or from the client needs psql; for CSV, run the query with --csv");
}

function parsersFor(asNumbers: boolean): Record<number, Parser> {
  const exact = asNumbers ? number : String;
  return {
    [TYPE.bytea]: String,
    [TYPE.int8]: exact,
    [TYPE.numeric]: exact,
    [TYPE.float4]: float,
    [TYPE.float8]: float,
    [TYPE.timestamp]: time,
    [TYPE.timestamptz]: time,
    [ARRAY_OF.int8]: arrayOf(exact),
    [ARRAY_OF.numeric]: arrayOf(exact),
    [ARRAY_OF.date]: arrayOf(String),
    [ARRAY_OF.timestamp]: arrayOf(time),
    [ARRAY_OF.timestamptz]: arrayOf(time),
  };
}

/** JSON has no NaN or Infinity. */
function float(text: string): number | string {
  return Number.isFinite(Number(text)) ? Number(text) : text;
}

/** A reader of JSON would round an integer past 2^53. */
function number(text: string): number | string {
  return Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER ? Number(text) : text;
}

function time(text: string): string {
  return text
    .replace(/^([\d-]+) /, "$1T")
    .replace(/\+00$/, "Z")
    .replace(/(:[\d.]+[+-]\d\d)$/, "$1:00");
}

/** For the types whose text holds no brace, comma or quote. */
function arrayOf(parse: Parser): Parser {
  const asJson = (item: string): string => (item === "NULL" ? "null" : JSON.stringify(parse(item.replaceAll('"', ""))));
  return (text) =>
    JSON.parse(
      text
        .replace(/^[^{]*/, "")
        .replace(/[^{},]+/g, asJson)
        .replaceAll("{", "[")
        .replaceAll("}", "]"),
    );
}

function distinct(names: string[]): string[] {
  const taken = new Set<string>();
  for (const name of names) {
    let candidate = name;
    for (let copy = 2; taken.has(candidate); copy++) candidate = `${name}_${copy}`;
    taken.add(candidate);
  }
  return [...taken];
}
