import type { Database } from "../../store/connection/database.js";
import { statistic } from "../statistics.js";
import type { ComparisonRow, ComparisonScope } from "./statistics.js";

const DEFAULTS = { margin: 0.01, max_error: 0.05 };

export interface Comparison extends ComparisonRow {
  margin: number;
  max_error: number;
}

/** The most recent first. */
export async function readComparisons(
  database: Database,
  scope: ComparisonScope,
  timeoutMs?: number,
): Promise<Comparison[]> {
  const { margin = DEFAULTS.margin, max_error = DEFAULTS.max_error } = scope;
  const rows = await database.transaction((tx) => statistic(tx, "compare", { ...scope, margin, max_error }), {
    readOnly: true,
    timeoutMs,
  });
  return rows.map((row) => ({ ...row, margin, max_error }));
}
