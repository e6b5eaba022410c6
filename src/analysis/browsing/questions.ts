import { sql } from "drizzle-orm";
import type { Database } from "../../store/connection/database.js";
import { textArray } from "../../store/connection/text-array.js";
import type { StatisticRow } from "../statistics.js";
import { ofProjects, type Projects, select } from "./select.js";

const MAX_SUGGESTIONS = 200;
const MAX_VERSIONS = 500;

export type Version = Omit<StatisticRow<"question_wordings">, "definition" | "wording">;

/** Newest first, without their text: `readWordings` has as much of it as a page shows. */
export function readVersions(database: Database, projects: Projects, question: string): Promise<Version[]> {
  return select(
    database,
    sql`select project, question_name, question_id, type, example_id, dynamic, wordings, members, first_seen, last_seen,
        decisions, left(changes, 1000) as changes
      from question_wordings(${question}, ${textArray(projects)}) with ordinality
      order by ordinality desc limit ${MAX_VERSIONS}`,
  );
}

export async function familyOf(database: Database, project: string, name: string): Promise<string | undefined> {
  const [pool] = await select<{ question_name: string }>(
    database,
    sql`select question_name from pools where project = ${project} and question_name <> ${name} and pool_id =
      (select pool_id from series where question_name = ${name} and project = ${project} limit 1)`,
  );
  return pool?.question_name;
}

/** What to offer in the filters: the names among the newest series. */
export async function suggestedNames(database: Database, projects: Projects): Promise<Record<string, string[]>> {
  const [names] = await select<Record<string, string[]>>(
    database,
    sql`select coalesce(array_remove(array_agg(distinct question_name), null), '{}') as question,
        coalesce(array_remove(array_agg(distinct model_served), null), '{}') as model
      from (select question_name, model_served from series where ${ofProjects(projects)} order by series_id desc limit ${MAX_SUGGESTIONS}) newest`,
  );
  return names ?? {};
}
