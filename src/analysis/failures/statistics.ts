import type { AsJson, failureRows } from "../../store/schema/tables.js";
import type { Period, Step, Stepped } from "../scope.js";

interface FailureFilter extends Period {
  of_upstream?: string;
  of_reason?: string;
  of_code?: number;
  with_tags?: Record<string, string>;
  reference?: string;
}

type Failure = Omit<AsJson<typeof failureRows.$inferSelect>, "tags" | "tags_erased"> & { tags: Record<string, string> };
type FailureTotal = Step & Pick<Failure, "project" | "upstream" | "reason" | "code"> & { calls: number };

export interface FailureStatistics {
  error_totals: [Period & Stepped, FailureTotal & { code: number }];
  failure_totals: [FailureFilter & Stepped, FailureTotal & { first_ts: string; last_ts: string }];
  failure_tags: [FailureFilter & { max_rows?: number }, { name: string; value: string; calls: number }];
  latest_failures: [FailureFilter & { before_id?: string; max_rows?: number }, Failure];
}
