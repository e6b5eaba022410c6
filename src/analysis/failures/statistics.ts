import type { Period, Step, Stepped } from "../scope.js";

export interface FailureStatistics {
  error_totals: [
    Period & Stepped,
    Step & { project: string; upstream: string; reason: string; code: number; calls: number },
  ];
}
