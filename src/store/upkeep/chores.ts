import { sql } from "drizzle-orm";
import type { Database, Transaction } from "../connection/database.js";

const TIMEOUT_MS = 10 * 60_000;
const MAX_DAYS_IN_SINGLE_WEEKS = 366;
const NEW_WEEK_BYTES = 64 * 1024;

/** Gives whether there was anything to do. */
type Chore = (tx: Transaction) => Promise<boolean>;

/**
 * Does whatever is due, and says whether anything was. Of several replicas, one gets the lock, and those that come
 * after it find nothing due.
 */
export async function runUpkeep(database: Database, { retentionDays }: { retentionDays?: number }): Promise<boolean> {
  const run = (chore: Chore): Promise<boolean> =>
    database.transaction(async (tx) => (await isMyTurn(tx)) && chore(tx), { timeoutMs: TIMEOUT_MS });
  let worked = false;
  for (const chore of [(tx: Transaction) => createWeeks(tx, retentionDays), analyzeIfGrown, analyzeNewWeeks]) {
    if (await run(chore)) worked = true;
  }
  while (retentionDays !== undefined && (await run((tx) => expireOldest(tx, retentionDays)))) worked = true;
  return worked;
}

async function isMyTurn(tx: Transaction): Promise<boolean> {
  const [row] = await tx.execute<{ locked: boolean }>(sql`
    select pg_try_advisory_xact_lock(hashtext('decilog.upkeep')) as locked, set_config('lock_timeout', '5s', true)`);
  return row?.locked === true;
}

async function createWeeks(tx: Transaction, retentionDays = Number.POSITIVE_INFINITY): Promise<boolean> {
  const widen = retentionDays > MAX_DAYS_IN_SINGLE_WEEKS;
  const [row] = await tx.execute<{ created: boolean }>(
    sql`select bool_or(ensure_week(now() + ahead, widen => ${widen})) as created from unnest('{0,7 days}'::interval[]) ahead`,
  );
  return row?.created === true;
}

/** Autovacuum never analyzes a partitioned table, and joins are planned by its statistics. */
async function analyzeIfGrown(tx: Transaction): Promise<boolean> {
  const due = await tx.execute(sql`
    insert into settings (name, value)
    select 'upkeep_analyzed', json_build_object('at', now(), 'calls', sum(calls)) from request_hours having sum(calls) >= 1000
    on conflict (name) do update set value = excluded.value
    where (settings.value::json ->> 'at')::timestamptz < now() - interval '1 day'
      or (settings.value::json ->> 'calls')::bigint * 4 < (excluded.value::json ->> 'calls')::bigint
    returning name`);
  if (due.length > 0) await tx.execute(sql`analyze request_rows, decision_rows`);
  return due.length > 0;
}

/** Until a week has statistics, a look-up by id expects thousands of its rows and joins whole tables to suit. */
async function analyzeNewWeeks(tx: Transaction): Promise<boolean> {
  const weeks = await tx.execute<{ name: string }>(sql`
    select relname as name from pg_class
    where relnamespace = 'decilog'::regnamespace and relkind = 'r' and relispartition
      and reltuples <= 0 and pg_relation_size(oid) > ${NEW_WEEK_BYTES}`);
  let analyzed = false;
  for (const week of weeks.map(({ name }) => sql.identifier(name))) {
    // An erasure leaves a week large and empty.
    if ((await tx.execute(sql`select from ${week} limit 1`)).length === 0) continue;
    await tx.execute(sql`analyze (skip_locked) ${week}`);
    analyzed = true;
  }
  return analyzed;
}

async function expireOldest(tx: Transaction, retentionDays: number): Promise<boolean> {
  const [row] = await tx.execute<{ expired: boolean }>(
    sql`select expire_weeks_before(now() - ${retentionDays}::float8 * interval '24 hours') as expired`,
  );
  return row?.expired === true;
}
