import { sql } from "drizzle-orm";
import type { Json } from "../../formats/json.js";
import type { Definition } from "../../formats/types.js";
import type { Database } from "../../store/connection/database.js";
import type { StatisticRow } from "../statistics.js";
import { ofProjects, type Projects, select } from "./select.js";

export type DecisionDetail = StatisticRow<"latest_decisions"> & { definition: Definition | null };

export interface ReceivedOutcome {
  label: Json;
  source: string | null;
  observed_at: string;
  by_reference: boolean;
}

export async function readDecision(
  database: Database,
  projects: Projects,
  id: string,
): Promise<DecisionDetail | undefined> {
  const [decision] = await select<DecisionDetail>(
    database,
    sql`select d.*, q.definition from decision_details d left join questions q using (question_id)
      where ts = ts_of(${id}::uuid) and decision_id = ${id}::uuid and ${ofProjects(projects)}`,
  );
  return decision;
}

/** The outcomes that name a decision or its reference, latest first. */
export function readOutcomes(database: Database, decision: DecisionDetail, limit: number): Promise<ReceivedOutcome[]> {
  const { project, decision_id, external_ref, question_id, question_name } = decision;
  return select(
    database,
    sql`select label, source, observed_at, decision_id is null as by_reference from outcomes
      where project = ${project} and (decision_id = ${decision_id}::uuid
        or decision_id is null and external_ref = ${external_ref} and question in (${question_id}, ${question_name}))
      order by observed_at desc, arrival desc limit ${limit}`,
  );
}
