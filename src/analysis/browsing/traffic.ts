import { sql } from "drizzle-orm";
import type { Database } from "../../store/connection/database.js";
import { textArray } from "../../store/connection/text-array.js";
import { ofProjects, type Projects, select } from "./select.js";

const BURST = { leastFailures: 10, leastShare: 0.005, timesUsual: 10, alwaysShare: 0.05 };
const MAX_BURSTS = 100;

export interface ErrorBurst {
  project: string;
  upstream: string;
  first_hour: string;
  last_hour: string;
  failed: number;
  /** Of its calls in those hours. */
  share: number;
}

/** Runs of hours in which an upstream failed many calls, or far more than it usually does. Latest first. */
export function errorBursts(database: Database, projects: Projects, since: Date): Promise<ErrorBurst[]> {
  const from = since.toISOString();
  return select(
    database,
    sql`with hours as (
        select ts, project, upstream, sum(failed)::float8 as failed, sum(calls)::float8 as calls
        from (
          -- A call with an error in its body is among the answered ones too.
          select ts, project, upstream, calls as failed, calls * (reason <> 'in_body')::integer as calls
          from error_totals(since => ${from}, step => '1 hour', projects => ${textArray(projects)})
          union all
          select ts, project, upstream, 0, calls from request_hours where ts >= ${from} and ${ofProjects(projects)}
        ) counts
        group by ts, project, upstream
      ), bad_hours as (
        select *, ts - row_number() over (partition by project, upstream order by ts) * interval '1 hour' as run
        from (
          select *, (sum(failed) over others - failed) / greatest(sum(calls) over others - calls, 1) as usual_share
          from hours window others as (partition by project, upstream)
        ) compared
        where failed >= ${BURST.leastFailures} and failed >= calls *
          least(${BURST.alwaysShare}, greatest(${BURST.leastShare}, ${BURST.timesUsual} * usual_share))
      )
      select project, upstream, min(ts) as first_hour, max(ts) as last_hour, sum(failed) as failed,
        sum(failed) / greatest(sum(calls), sum(failed)) as share
      from bad_hours group by project, upstream, run order by last_hour desc limit ${MAX_BURSTS}`,
  );
}

/** The hour of the latest call, answered or failed. */
export async function latestCall(database: Database, projects: Projects): Promise<Date | undefined> {
  const latest = ["request_hours", "failures", "error_counts"].map(
    (relation) => sql`(select max(ts) from ${sql.identifier(relation)} where ${ofProjects(projects)})`,
  );
  const [found] = await select<{ ts: string | null }>(
    database,
    sql`select greatest(${sql.join(latest, sql`, `)}) as ts`,
  );
  return found?.ts ? new Date(found.ts) : undefined;
}

/** Failures that an earlier version counted by the hour. They are in `error_totals`, but have no rows. */
export async function failuresWithoutRows(database: Database, projects: Projects, since: Date): Promise<number> {
  const [found] = await select<{ calls: number | null }>(
    database,
    sql`select sum(calls) as calls from error_counts where ts >= ${since.toISOString()} and ${ofProjects(projects)}`,
  );
  return found?.calls ?? 0;
}
