import type { Period } from "../scope.js";

interface Drift {
  project: string;
  question_id: string;
  question_name: string | null;
  model_requested: string;
  baseline_decisions: number;
  recent_decisions: number;
  probability_psi: number | null;
  answer_psi: number | null;
  psi: number | null;
  shifted: boolean | null;
  /** The shift in words. */
  what: string | null;
  /** The busiest of the last 24 hours. */
  model_served: string | null;
}

export interface DriftStatistics {
  drift: [Omit<Period, "since"> & { question?: string }, Drift];
}
