import type { Latency, Period, Step, Stepped } from "../scope.js";

interface Amounts extends Step {
  calls: number;
  unpriced_calls: number;
  input_tokens: number | null;
  output_tokens: number | null;
  cost_usd: number | null;
}

export interface CostStatistics {
  request_totals: [
    Period & Stepped,
    Amounts & { project: string; upstream: string; model_served: string | null; key_name: string | null },
  ];
  request_latency: [Period & Stepped, Step & Latency];
  spend: [Period & Stepped & { split_by?: string }, Amounts & { name: string | null }];
}
