import type { AsJson } from "../../store/schema/tables.js";
import type { decisionDetails } from "../../store/schema/views.js";

interface DecisionFilter {
  question?: string;
  model?: string;
  with_tags?: Record<string, string>;
  reference?: string;
  min_probability?: number;
  max_probability?: number;
  projects?: readonly string[];
  /** The last id of the page before. */
  before_id?: string;
  max_rows?: number;
}

export interface DecisionStatistics {
  latest_decisions: [DecisionFilter, AsJson<typeof decisionDetails.$inferSelect>];
}
