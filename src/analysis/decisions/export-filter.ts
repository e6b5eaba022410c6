import { and, type SQL, sql } from "drizzle-orm";
import type { Transaction } from "../../store/connection/database.js";
import { walkIndexes } from "../../store/connection/walk-indexes.js";
import { matches, type Tag } from "../../store/erasure/filter.js";
import { requestRows } from "../../store/schema/tables.js";

const CALLS_A_PAGE = 2000;

/** A decision is exported if it meets every condition given. */
export interface ExportFilter {
  from?: string;
  /** Not included. */
  to?: string;
  project?: string;
  /** A name, a family or an id. */
  question?: string;
  externalRef?: string;
  tags?: Tag[];
}

type Read = <T>(work: (tx: Transaction) => Promise<T>) => Promise<T>;

export function inPeriod({ from, to }: ExportFilter): SQL | undefined {
  return and(from === undefined ? undefined : sql`ts >= ${from}`, to === undefined ? undefined : sql`ts < ${to}`);
}

/** Conditions on decision_rows that select the filter's decisions, part by part and oldest first. */
export async function* exportConditions(read: Read, filter: ExportFilter): AsyncGenerator<SQL | undefined> {
  const ofSeries = await seriesCondition(read, filter);
  const { externalRef, tags = [] } = filter;
  // The conditions are those of `delete`, so that a person's export holds what their erasure would take.
  const ofCalls = and(matches(requestRows, { externalRef }), ...tags.map((tag) => matches(requestRows, { tag })));
  if (!ofCalls) return yield ofSeries;

  for (let after: SQL | undefined; ; ) {
    const calls = await read(async (tx) => {
      await walkIndexes(tx);
      return tx.execute<{ id: string; moment: string }>(sql`
        select request_id as id, ts::text as moment from ${requestRows}
        where ${and(ofCalls, inPeriod(filter), after)} order by ts, request_id limit ${CALLS_A_PAGE}`);
    });
    const last = calls.at(-1);
    if (!last) return;
    const [ids, moments] = [calls.map(({ id }) => id), calls.map(({ moment }) => moment)];
    const ofPage = sql`ts = any (${`{${moments}}`}::timestamptz[]) and request_of(decision_id) = any (${`{${ids}}`}::uuid[])`;
    yield and(ofSeries, ofPage);
    if (calls.length < CALLS_A_PAGE) return;
    after = sql`ts >= ${last.moment} and request_id > ${last.id}`;
  }
}

async function seriesCondition(read: Read, { project, question }: ExportFilter): Promise<SQL | undefined> {
  if (project === undefined && question === undefined) return undefined;
  const projects = project === undefined ? sql`null` : sql`array[${project}::text]`;
  const [series] = await read((tx) =>
    tx.execute<{ ids: string }>(
      sql`select array(select series_id from question_series(${question ?? null}, ${projects}))::text as ids`,
    ),
  );
  return sql`series_id = any (${series?.ids}::bigint[])`;
}
