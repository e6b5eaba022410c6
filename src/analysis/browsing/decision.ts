import { sql } from "drizzle-orm";
import type { Database } from "../../store/connection/database.js";
import type { StatisticRow } from "../statistics.js";
import { ofProjects, type Projects, select } from "./select.js";

export type DecisionDetail = StatisticRow<"latest_decisions">;

export interface ShadowAnswer {
  model_served: string | null;
  refusal: boolean;
  answer: string | null;
  probability: number | null;
  correct: boolean | null;
}

export async function readDecision(
  database: Database,
  projects: Projects,
  id: string,
): Promise<DecisionDetail | undefined> {
  const [decision] = await select<DecisionDetail>(
    database,
    sql`select * from details_by_id(array[${id}::uuid]) where ${ofProjects(projects)}`,
  );
  return decision;
}

export function readShadowAnswers(database: Database, { decision_id }: DecisionDetail): Promise<ShadowAnswer[]> {
  return select(
    database,
    sql`select model_served, refusal, answer, probability, correct from shadow_answers
      where decision_id = ${decision_id}::uuid order by model_served`,
  );
}

/** The position of the option that a person typed, by the rule for labels. */
export async function typedOption(
  database: Database,
  { question_id }: DecisionDetail,
  text: string,
): Promise<number | null> {
  const [found] = await select<{ index: number | null }>(
    database,
    sql`select label_index(type, definition, to_jsonb(${text}::text)) as index from questions where question_id = ${question_id}`,
  );
  return found?.index ?? null;
}
