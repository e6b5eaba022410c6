import { sql } from "drizzle-orm";
import type { Database, Transaction } from "../../store/connection/database.js";
import { statistic } from "../statistics.js";
import type { ComparisonRow, ComparisonScope } from "./statistics.js";

const DEFAULTS = { margin: 0.01, max_error: 0.05 };

export interface Comparison extends ComparisonRow {
  margin: number;
  max_error: number;
}

/** The most recent first. */
export async function readComparisons(database: Database, scope: ComparisonScope): Promise<Comparison[]> {
  const { margin = DEFAULTS.margin, max_error = DEFAULTS.max_error } = scope;
  const rows = await database.transaction((tx) => statistic(tx, "compare", { ...scope, margin, max_error }), {
    readOnly: true,
    timeoutMs: scope.latest_only ? undefined : 0,
  });
  return rows.map((row) => ({ ...row, margin, max_error }));
}

/** Whether a comparison may find pairs: the question has shadows, or two models have answered it. */
export async function hasCandidates(tx: Transaction, question: string, project: string): Promise<boolean> {
  const [row] = await tx.execute<{ found: boolean }>(sql`
    with asked as materialized (select series_id, model_served from question_series(${question}, array[${project}]))
    select (select min(model_served) <> max(model_served) from asked)
      or exists (select from asked join shadow_rows using (series_id)) as found`);
  return row?.found === true;
}
