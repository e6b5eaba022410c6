import { type SQL, sql } from "drizzle-orm";
import type { Database } from "../../store/connection/database.js";
import type { Statistics } from "../statistics.js";
import { type StatisticArguments, type StatisticRow, statistic } from "../statistics.js";

/** A reader is better served by an error page than by a longer wait. */
const LIMITS = { readOnly: true, timeoutMs: 10_000 };

/** The projects that the reader may see; undefined for all. */
export type Projects = string[] | undefined;

/** Each read is a transaction of its own, so that a view's reads run side by side and the writer gets its turns. */
export function readStatistic<Name extends keyof Statistics>(
  database: Database,
  name: Name,
  args: StatisticArguments<Name> & { projects: Projects },
): Promise<StatisticRow<Name>[]> {
  return database.transaction((tx) => statistic(tx, name, args), LIMITS);
}

/** Rows in the form that `statistic` gives them. */
export async function select<Row>(database: Database, query: SQL): Promise<Row[]> {
  const asJson = sql`select to_json(found)::text as json from (${query}) found`;
  const rows = await database.transaction((tx) => tx.execute<{ json: string }>(asJson), LIMITS);
  return rows.map(({ json }) => JSON.parse(json));
}

export function projectList(projects: Projects): SQL {
  return projects
    ? sql`array[${sql.join(
        projects.map((name) => sql`${name}`),
        sql`, `,
      )}]::text[]`
    : sql`null::text[]`;
}

export function ofProjects(projects: Projects): SQL {
  return projects ? sql`project in ${projects}` : sql`true`;
}
