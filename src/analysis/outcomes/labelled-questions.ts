import { sql } from "drizzle-orm";
import type { Definition } from "../../formats/types.js";
import { storable } from "../../record/text.js";
import type { Database } from "../../store/connection/database.js";

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

export interface LabelledQuestion {
  /** Whether the outcome's decision is stored. */
  matched: boolean;
  /** That decision's, or else the newest under the question's name. */
  definition?: Definition;
}

/** For each outcome, which need not be valid, the question that it is about. */
export async function labelledQuestions(
  database: Database,
  project: string,
  outcomes: Record<string, unknown>[],
): Promise<LabelledQuestion[]> {
  const targets = outcomes.map(({ decision_id, external_ref, question }, place) => ({
    place,
    id: typeof decision_id === "string" && UUID.test(decision_id) ? decision_id : null,
    reference: typeof external_ref === "string" ? storable(external_ref) : null,
    question: typeof question === "string" ? storable(question) : null,
  }));
  const groups = await database.transaction(
    async (tx) => {
      await tx.execute(sql`set local jit = off`);
      return tx.execute<{ matched: boolean; places: number[]; definition: Definition | null }>(sql`
        with targets as (
          select * from json_to_recordset(${JSON.stringify(targets)}::json)
            as (place integer, id uuid, reference text, question text)
        ), newest as materialized (
          select question, (
            select question_id from series where project = ${project} and question in (question_id, question_name)
            order by series_id + 0 desc limit 1
          ) from targets where question is not null group by question
        ), groups as (
          select coalesce(d.question_id, newest.question_id) as question_id, d.question_id is not null as matched,
            json_agg(place) as places
          from targets t
          left join newest using (question)
          left join lateral (
            select question_id from decisions_named(${project}, t.id, t.reference, t.question)
            order by decision_id desc limit 1
          ) d on true
          group by 1, 2
        )
        select matched, places, (select definition from questions q where q.question_id = groups.question_id)
        from groups`);
    },
    { readOnly: true },
  );
  const found = new Array<LabelledQuestion>(outcomes.length);
  for (const { matched, places, definition } of groups) {
    for (const place of places) found[place] = { matched, definition: definition ?? undefined };
  }
  return found;
}
