import { sql } from "drizzle-orm";
import type { Database } from "../../store/connection/database.js";

type QuestionDrift = {
  project: string;
  question: string;
  model_requested: string;
  psi: number | null;
  shifted: boolean;
};

/**
 * At most 100 questions that have enough decisions: the shifted ones, then the busiest. Each goes by its name, or by
 * its id where that would be ambiguous.
 */
export function readDrift(database: Database): Promise<QuestionDrift[]> {
  return database.transaction(
    async (tx) => [
      ...(await tx.execute<QuestionDrift>(sql`
        select project, model_requested, psi, shifted, case
          when question_name <> '' and count(*) over (partition by project, question_name, model_requested) = 1
          then question_name else question_id end as question
        from drift() where shifted is not null order by shifted desc, recent_decisions desc, question_id limit 100`)),
    ],
    { readOnly: true },
  );
}
