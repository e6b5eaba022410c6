import { sql } from "drizzle-orm";
import type { Database, Transaction } from "../connection/database.js";

const MAX_WEEKS = 60;
const TIMEOUT_MS = 30 * 60_000;

type Run = { suffixes: string; since: string; until: string };

/**
 * The first release made a partition for every week that it met, and one transaction can lock only so many. So before
 * such a database is migrated, its distant weeks are merged, a year to a partition and to a transaction.
 */
export async function mergeDistantWeeks(database: Database): Promise<void> {
  while (await database.transaction(mergeOneYear, { timeoutMs: TIMEOUT_MS }));
}

async function mergeOneYear(tx: Transaction): Promise<boolean> {
  await tx.execute(sql`set local lock_timeout = '10s'`);
  await tx.execute(sql`select pg_advisory_xact_lock(hashtext('decilog.migrate'))`);
  const [run] = await tx.execute<Run>(sql`
    with weeks as (
      select right(relname, 8) as suffix, bounds[1]::timestamptz as since, bounds[2]::timestamptz as until
      from pg_class join pg_namespace n on n.oid = relnamespace, regexp_match(pg_get_expr(relpartbound, 0), '''(.+)''.+''(.+)''') bounds
      where nspname = 'decilog' and relname ~ '^request_rows_[0-9]{8}$'
    )
    select string_agg(suffix, ' ' order by since) as suffixes, min(since)::text as since, max(until)::text as until
    from weeks
    where (select count(*) from weeks) > ${MAX_WEEKS} and since not between now() - interval '8 weeks' and now() + interval '8 weeks'
    group by date_bin('364 days', since, '2001-01-01'), since < now() having count(*) > 1
    order by min(since) limit 1`);
  if (!run) return false;
  await tx.execute(sql`select pg_advisory_xact_lock(hashtext('decilog.records'))`);
  for (const parent of ["request_rows", "decision_rows"]) {
    const weeks = run.suffixes.split(" ").map((suffix) => `${parent}_${suffix}`);
    await tx.execute(`
      create table merged (like ${parent});
      comment on table merged is 'Some weeks of ${parent}.';
      insert into merged ${weeks.map((week) => `table ${week}`).join(" union all ")};
      drop table ${weeks.join(", ")};
      alter table merged rename to ${weeks[0]};
      alter table ${parent} attach partition ${weeks[0]} for values from ('${run.since}') to ('${run.until}')`);
  }
  return true;
}
