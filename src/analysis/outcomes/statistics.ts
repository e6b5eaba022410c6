import type { AsJson } from "../../store/schema/tables.js";
import type { outcomes } from "./tables.js";

type Received = Pick<AsJson<typeof outcomes.$inferSelect>, "outcome_id" | "label" | "source" | "observed_at">;

interface Standing {
  by_reference: boolean;
  counts: boolean;
  /** Why it does not count. */
  reason: string | null;
  /** The decision that it went to instead. */
  other_decision_id: string | null;
}

export interface OutcomeStatistics {
  decision_outcomes: [{ decision_id: string; max_rows?: number }, Received & Standing];
}
