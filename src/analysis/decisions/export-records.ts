import { setImmediate } from "node:timers/promises";
import { and, type SQL, sql } from "drizzle-orm";
import { millisecondOf } from "../../record/ids.js";
import type { Database, Transaction } from "../../store/connection/database.js";
import { walkIndexes } from "../../store/connection/walk-indexes.js";
import { type ExportFilter, exportConditions, inPeriod } from "./export-filter.js";

export const RECORD_COLUMNS = [
  "schema",
  "decision_id",
  "request_id",
  "ts",
  "format",
  "question_id",
  "question_name",
  "type",
  "model_requested",
  "model_served",
  "probabilities",
  "refusal",
  "latency_ms",
  "cost_usd",
  "tags",
  "external_ref",
  "state_hash",
  "state_hash_alg",
] as const;

const PAGE_TIMEOUT_MS = 300_000;
const RECORDS_A_TURN = 100;
const ID_PREFIX = 32;

/** In record/1 both model names are text, even where neither the request nor the reply had one. */
const modelName = (column: string): string => `coalesce(nullif(${column}, ''), 'unknown')`;

/** What a decision shares with its series or its call is made JSON once: an id, then runs of a record's members. */
const SERIES_FIELDS = sql.raw(`series_id,
  ${members({ question_id: "question_id", question_name: "question_name", type: "type" })},
  ${members({ model_served: modelName("model_served") })}`);
const CALL_FIELDS = sql.raw(`left(request_id::text, ${ID_PREFIX}),
  ${members({ request_id: "request_id::text", ts: `to_char(ts, 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`, format: "format" })},
  ${members({ model_requested: modelName("model_requested") })},
  ${members({
    latency_ms: "latency_ms",
    cost_usd: "cost_share(cost_usd, question_count)",
    tags: "tags",
    external_ref: "external_ref",
    state_hash: "state_hash",
  })}`);

type Lines = string[][];

interface Page {
  decisions: Lines;
  series: Lines;
  calls: Lines;
}

/**
 * `record/1` as JSON texts, oldest first, a few at a time. Each page is read in a short transaction of its own, so a
 * slow reader holds up neither the writer nor retention.
 */
export async function* exportRecords(database: Database, filter: ExportFilter, size = 5000): AsyncGenerator<string[]> {
  const read = <T>(work: (tx: Transaction) => Promise<T>): Promise<T> =>
    database.transaction(work, { readOnly: true, timeoutMs: PAGE_TIMEOUT_MS });
  for await (const condition of exportConditions(read, filter)) {
    const pageAfter = (id?: string): Promise<Page> => {
      const after = id === undefined ? undefined : sql`ts >= ${timeOf(id)} and decision_id > ${id}`;
      const page = read((tx) => readPage(tx, and(sql`true`, inPeriod(filter), condition, after), size));
      // It may fail before it is awaited.
      page.catch(() => {});
      return page;
    };
    for (let next: Promise<Page> | undefined = pageAfter(); next; ) {
      const page: Page = await next;
      // The database reads the next page while this one is written.
      next = page.decisions.length === size ? pageAfter(page.decisions.at(-1)?.[0]) : undefined;
      yield* recordsOf(page);
    }
  }
}

async function readPage(tx: Transaction, condition: SQL | undefined, size: number): Promise<Page> {
  await walkIndexes(tx);
  const decisions = await readLines(
    tx,
    sql`decision_id, series_id, coalesce(probabilities, 'null')`,
    sql`(select decision_id, series_id, probabilities from decision_rows where ${condition}
      order by ts, decision_id limit ${size}) page`,
  );
  const seriesIds = [...new Set(decisions.map(([, seriesId]) => seriesId))];
  const requestIds = [...new Set(decisions.map(([id]) => id?.slice(0, ID_PREFIX)))].map((prefix) => `${prefix}0000`);
  return {
    decisions,
    series: await readLines(tx, SERIES_FIELDS, sql`series where series_id = any (${`{${seriesIds}}`}::bigint[])`),
    calls: await readLines(tx, CALL_FIELDS, sql`calls_by_id(${`{${requestIds}}`}::uuid[])`),
  };
}

/** One text costs the driver far less than thousands of rows. JSON's strings hold no raw tab or line feed. */
async function readLines(tx: Transaction, fields: SQL, from: SQL): Promise<Lines> {
  const [found] = await tx.execute<{ lines: string | null }>(
    sql`select string_agg(concat_ws(chr(9), ${fields}), chr(10)) as lines from ${from}`,
  );
  return found?.lines?.split("\n").map((line) => line.split("\t")) ?? [];
}

async function* recordsOf(page: Page): AsyncGenerator<string[]> {
  const byId = (lines: Lines): Map<unknown, string[]> => new Map(lines.map((fields) => [fields[0], fields]));
  const [series, calls] = [byId(page.series), byId(page.calls)];
  let records: string[] = [];
  for (const [id, seriesId, probabilities] of page.decisions) {
    const [, question, served] = series.get(seriesId) ?? [];
    const [, first, requested, last] = calls.get(id?.slice(0, ID_PREFIX)) ?? [];
    // It was erased while the page was read.
    if (!question || !first) continue;
    const answer = `"probabilities":${probabilities},"refusal":${probabilities === "null"}`;
    records.push(
      `{"schema":"record/1","decision_id":"${id}",${first},${question},${requested},${served},${answer},${last},"state_hash_alg":"hmac-sha256/1"}`,
    );
    if (records.length < RECORDS_A_TURN) continue;
    yield records;
    records = [];
    // Writing to a pipe or a file blocks, and the next page's queries advance only between turns of the event loop.
    await setImmediate();
  }
  if (records.length > 0) yield records;
}

/** SQL for the text of these members of a JSON object, given the SQL of each value. */
function members(values: Record<string, string>): string {
  const parts = Object.entries(values).map(
    ([name, value]) => `'"${name}":', coalesce(to_json(${value})::text, 'null')`,
  );
  return `concat(${parts.join(", ',', ")})`;
}

function timeOf(id: string): string {
  return new Date(millisecondOf(id)).toISOString();
}
