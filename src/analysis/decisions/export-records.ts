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

/** In record/1 both model names are text, even where neither the request nor the reply had one. */
const NO_MODEL = "unknown";
const PAGE_TIMEOUT_MS = 300_000;
const ID_PREFIX = 32;

type DecisionRow = [id: string, seriesId: string, probabilities: string];
type Series = [id: number, questionId: string, name: string | null, type: string, model: string | null];
type Call = [
  id: string,
  format: string,
  model: string | null,
  latencyMs: unknown,
  costUsd: unknown,
  tags: unknown,
  reference: unknown,
  stateHash: unknown,
];

/** What a page's decisions share with their calls and series comes once, and is joined here. */
interface Page {
  decisions: DecisionRow[];
  series: Series[];
  calls: Call[];
}

/**
 * `record/1` as JSON texts, oldest first, a page at a time. Each page is a short transaction of its own, so a slow
 * reader holds up neither the writer nor retention.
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
      if (page.decisions.length > 0) yield recordsOf(page);
    }
  }
}

async function readPage(tx: Transaction, condition: SQL | undefined, size: number): Promise<Page> {
  await walkIndexes(tx);
  // One text costs the driver far less than thousands of rows.
  const [page] = await tx.execute<{ lines: string | null }>(sql`
    select string_agg(concat_ws('|', decision_id, series_id, coalesce(probabilities, 'null')), ';') as lines
    from (select decision_id, series_id, probabilities from decision_rows where ${condition} order by ts, decision_id limit ${size}) page`);
  const decisions = (page?.lines?.split(";") ?? []).map((line) => line.split("|") as DecisionRow);
  const seriesIds = new Set(decisions.map(([, seriesId]) => seriesId));
  const requestIds = [...new Set(decisions.map(([id]) => id.slice(0, ID_PREFIX)))].map((prefix) => `${prefix}0000`);
  const [shared] = await tx.execute<Omit<Page, "decisions">>(sql`
    select (
      select coalesce(json_agg(json_build_array(series_id, question_id, question_name, type, model_served)), '[]')
      from series where series_id = any (${`{${[...seriesIds]}}`}::bigint[])
    ) as series, (
      select coalesce(json_agg(json_build_array(request_id, format, model_requested, latency_ms,
        cost_share(cost_usd, question_count), tags, external_ref, state_hash)), '[]')
      from calls_by_id(${`{${requestIds}}`}::uuid[])
    ) as calls`);
  return { decisions, series: shared?.series ?? [], calls: shared?.calls ?? [] };
}

function recordsOf(page: Page): string[] {
  const allSeries = new Map(page.series.map((series) => [String(series[0]), seriesMembers(series)]));
  const calls = new Map(page.calls.map((call) => [call[0].slice(0, ID_PREFIX), callMembers(call)]));
  const records = [];
  for (const [id, seriesId, probabilities] of page.decisions) {
    const [series, call] = [allSeries.get(seriesId), calls.get(id.slice(0, ID_PREFIX))];
    // It was erased while the page was read.
    if (!series || !call) continue;
    const answer = `"probabilities":${probabilities},"refusal":${probabilities === "null"}`;
    records.push(
      `{"schema":"record/1","decision_id":"${id}",${call.first},${series.question},${call.model},${series.model},${answer},${call.last}}`,
    );
  }
  return records;
}

function seriesMembers([, question_id, question_name, type, model]: Series): Record<"question" | "model", string> {
  return {
    question: members({ question_id, question_name, type }),
    model: members({ model_served: model || NO_MODEL }),
  };
}

function callMembers(call: Call): Record<"first" | "model" | "last", string> {
  const [request_id, format, model, latency_ms, cost_usd, tags, external_ref, state_hash] = call;
  return {
    first: members({ request_id, ts: timeOf(request_id), format }),
    model: members({ model_requested: model || NO_MODEL }),
    last: members({ latency_ms, cost_usd, tags, external_ref, state_hash, state_hash_alg: "hmac-sha256/1" }),
  };
}

function members(object: object): string {
  return JSON.stringify(object).slice(1, -1);
}

function timeOf(id: string): string {
  return new Date(millisecondOf(id)).toISOString();
}
