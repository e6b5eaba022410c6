import { sql } from "drizzle-orm";
import type { DatabaseGauge } from "../../metrics/database-gauges.js";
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

/** The two gauges ask at the same moments, and share the read that is under way. */
const reading = new WeakMap<Database, Promise<QuestionDrift[]>>();

function driftGauge(figure: "psi" | "shifted", help: string): DatabaseGauge {
  return {
    name: `drift_${figure}`,
    help,
    labelNames: ["project", "question", "model_requested"],
    everyMs: 30_000,
    async read(database) {
      const rows = reading.get(database) ?? readDrift(database).finally(() => reading.delete(database));
      reading.set(database, rows);
      return (await rows).flatMap(({ project, question, model_requested, [figure]: value }) =>
        value === null ? [] : [[{ project, question, model_requested }, Number(value)]],
      );
    },
  };
}

export const DRIFT_GAUGES = [
  driftGauge("psi", "The last 24 hours of a question against the 7 days before."),
  driftGauge("shifted", "1 while a question's last 24 hours differ markedly from the 7 days before."),
];
