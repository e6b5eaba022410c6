/** A list price counts as the upstream's. */
export type CostSource = "project" | "reported" | "upstream";

export interface Cost {
  usd: number;
  source: CostSource;
}

/** USD per million tokens, except `per_decision`. */
export interface Price {
  input?: number;
  cached_input?: number;
  cache_write?: number;
  cache_write_1h?: number;
  output?: number;
  per_decision?: number;
  long_context?: { above_tokens: number; multiplier: number; output_multiplier?: number };
  /** What each tier multiplies the cost by. */
  service_tiers?: Record<string, number>;
}

export type PriceTable = ReadonlyMap<string, Price>;

/** A project or an upstream. */
export interface Priced {
  prices?: PriceTable;
  /** Whose list prices apply: a vendor's id in the library. */
  priceList?: string;
  format?: string;
}
