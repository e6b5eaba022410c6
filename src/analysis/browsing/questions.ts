import { sql } from "drizzle-orm";
import type { Definition, QuestionType } from "../../formats/types.js";
import type { Database } from "../../store/connection/database.js";
import { ofProjects, type Projects, projectList, select } from "./select.js";

const MAX_SUGGESTIONS = 200;
const MAX_WORDING_CHARACTERS = 200;
const MAX_OTHER_WORDINGS = 10;

interface QuestionName {
  project: string;
  question_id: string;
  question_name: string | null;
}

export interface BusyQuestion extends QuestionName {
  type: QuestionType;
  /** Its start; null for a question that was sent with a name alone. */
  wording: string | null;
  models: (string | null)[];
  decisions: number;
  unpriced_decisions: number;
  cost_usd: number | null;
  /** These two count the questions past the limit too. */
  all_questions: number;
  all_decisions: number;
}

/** `question_totals`, cut in the database: an app that rewords every call has as many questions as decisions. */
export function busiestQuestions(
  database: Database,
  projects: Projects,
  since: Date,
  limit: number,
): Promise<BusyQuestion[]> {
  return select(
    database,
    sql`select busiest.*, case when definition #> '{instructions,$name}' is null
        then left(definition ->> 'instructions', ${MAX_WORDING_CHARACTERS}) end as wording
      from (
        select project, question_id, min(question_name) as question_name, min(type) as type,
          array_agg(model_served order by decisions desc) as models, sum(decisions) as decisions,
          sum(unpriced_decisions) as unpriced_decisions, sum(cost_usd) as cost_usd,
          count(*) over () as all_questions, sum(sum(decisions)) over () as all_decisions
        from question_totals(since => ${since.toISOString()}, projects => ${projectList(projects)})
        group by project, question_id order by sum(decisions) desc, question_name, question_id limit ${limit}
      ) busiest
      left join questions using (question_id)
      order by decisions desc, question_name, question_id`,
  );
}

export interface QuestionWording extends QuestionName {
  definition: Definition;
  /** The ids of other questions that the project asks under the same name. */
  otherWordings: string[];
}

/** Definitions are shared between projects, so one is found only through a project that has asked it. */
export async function readQuestion(
  database: Database,
  projects: Projects,
  id: string,
): Promise<QuestionWording | undefined> {
  const [question] = await select<QuestionWording>(
    database,
    sql`select project, question_id, question_name, definition, array(
        select distinct question_id from series other
        where other.project = s.project and other.question_name = s.question_name and other.question_id <> s.question_id
        limit ${MAX_OTHER_WORDINGS}
      ) as "otherWordings"
      from series s join questions using (question_id)
      where question_id = ${id} and ${ofProjects(projects)} order by series_id limit 1`,
  );
  return question;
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
