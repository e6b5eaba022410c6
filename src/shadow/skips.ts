/** Why a call that was drawn for a shadow got none. The metric and the docs have the same list. */
export const SKIPS = {
  busy: "the candidate has too many shadows waiting already",
  rate_limited: "its upstream has answered 429",
  budget: "max_usd_per_day is spent",
  budget_unknown: "today's spend cannot be known, as the model has no price or the database is away",
  too_large: "the request is too large to keep in memory",
  untranslatable: "the request cannot be put to the candidate exactly",
} as const;

export type Skip = keyof typeof SKIPS;
