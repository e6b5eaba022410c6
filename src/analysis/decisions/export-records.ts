import { and, type SQL, sql } from "drizzle-orm";
import type { Database } from "../../store/connection/database.js";
import { walkIndexes } from "../../store/connection/walk-indexes.js";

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

const COMPUTED: Partial<Record<(typeof RECORD_COLUMNS)[number], string>> = {
  schema: "'record/1'",
  ts: `to_char(ts, 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`,
  state_hash_alg: "'hmac-sha256/1'",
};
const FIELDS = sql.raw(RECORD_COLUMNS.map((column) => `${COMPUTED[column] ?? column} as "${column}"`).join(", "));

const PAGE_TIMEOUT_MS = 300_000;

export interface ExportFilter {
  from?: string;
  /** Not included. */
  to?: string;
  project?: string;
  /** A name or an id. */
  question?: string;
}

/**
 * `record/1` as JSON texts, oldest first, a page at a time. Each page is a short transaction of its own, so a slow
 * reader holds up neither the writer nor retention.
 */
export async function* exportRecords(database: Database, filter: ExportFilter, size = 2000): AsyncGenerator<string[]> {
  const { from, to, project, question } = filter;
  const inPeriod = and(
    from === undefined ? undefined : sql`ts >= ${from}::timestamptz`,
    to === undefined ? undefined : sql`ts < ${to}::timestamptz`,
  );
  const ofSeries = and(
    project === undefined ? undefined : sql`project = ${project}`,
    question === undefined ? undefined : sql`${question} in (question_id, question_name)`,
  );
  // OFFSET 0 keeps each look-up a probe, so a page costs the same however much lies beyond it.
  const seriesFilter =
    ofSeries && sql`cross join lateral (select from series where series_id = d.series_id and ${ofSeries} offset 0) s`;
  let after: SQL | undefined;
  for (;;) {
    const query = sql`
      select to_json(record)::text as json
      from (
        select ts as page_ts, decision_id as page_id from decision_rows d ${seriesFilter}
        where ${and(sql`true`, inPeriod, after)} order by ts, decision_id limit ${size}
      ) page
      cross join lateral (select * from decisions where ts = page_ts and decision_id = page_id offset 0) found
      cross join lateral (select ${FIELDS}) record
      order by page_ts, page_id`;
    const rows = await database.transaction(
      async (tx) => {
        await walkIndexes(tx);
        return tx.execute<{ json: string }>(query);
      },
      { readOnly: true, timeoutMs: PAGE_TIMEOUT_MS },
    );
    const last = rows.at(-1);
    if (!last) return;
    yield rows.map(({ json }) => json);
    if (rows.length < size) return;
    const { ts, decision_id } = JSON.parse(last.json);
    after = sql`ts >= ${ts}::timestamptz and decision_id > ${decision_id}::uuid`;
  }
}
