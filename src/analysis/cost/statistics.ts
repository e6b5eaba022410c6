import type { Latency, Period, Step, Stepped } from "../scope.js";

/** Money, and how many of the calls it may be short of. */
interface Cost {
  calls: number;
  unpriced_calls: number;
  unread_calls: number;
  cost_usd: number | null;
}

interface Amounts extends Step, Cost {
  input_tokens: number | null;
  output_tokens: number | null;
}

type Zoned = Period & Stepped & { time_zone?: string };

export interface CostStatistics {
  request_totals: [
    Period & Stepped,
    Amounts & { project: string; upstream: string; model_served: string | null; key_name: string | null },
  ];
  request_latency: [Period & Stepped, Step & Latency];
  spend: [Zoned & { split_by?: string }, Amounts & { name: string | null }];
  spend_by: [Zoned & { splits: readonly string[] }, Amounts & { names: (string | null)[] }];
  tag_totals: [
    Period & { tag: string; max_rows?: number },
    Cost & { value: string | null; part: "tagged" | "others" | "untagged" | "erased" },
  ];
  tag_names: [Period, { name: string; last_day: string }];
}
