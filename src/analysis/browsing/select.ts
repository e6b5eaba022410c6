import { type SQL, sql } from "drizzle-orm";
import type { Database, Transaction } from "../../store/connection/database.js";
import { type StatisticArguments, type StatisticRow, type Statistics, statistic } from "../statistics.js";

/** A reader is better served by an error page than by a longer wait. */
const LIMITS = { readOnly: true, timeoutMs: 10_000 };

/** The projects that the reader may see; undefined for all. */
export type Projects = string[] | undefined;

/** Each read is a transaction of its own, so that a view's reads run side by side and the writer gets its turns. */
export function read<Result>(database: Database, work: (tx: Transaction) => Promise<Result>): Promise<Result> {
  return database.transaction(work, LIMITS);
}

export function readStatistic<Name extends keyof Statistics>(
  database: Database,
  name: Name,
  args: StatisticArguments<Name> & { projects: Projects },
): Promise<StatisticRow<Name>[]> {
  return read(database, (tx) => statistic(tx, name, args));
}

/** Rows in the form that `statistic` gives them. */
export async function select<Row>(database: Database, query: SQL): Promise<Row[]> {
  const asJson = sql`select to_json(found)::text as json from (${query}) found`;
  const rows = await read(database, (tx) => tx.execute<{ json: string }>(asJson));
  return rows.map(({ json }) => JSON.parse(json));
}

export function ofProjects(projects: Projects): SQL {
  return projects ? sql`project in ${projects}` : sql`true`;
}
