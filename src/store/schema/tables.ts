import {
  bigint,
  boolean,
  customType,
  doublePrecision,
  integer,
  jsonb,
  numeric,
  pgSchema,
  text,
  timestamp,
  uuid,
} from "drizzle-orm/pg-core";

// migrations/ defines the tables, and a test holds these descriptions to them. A subject's own are in its tables.ts.
export const decilog = pgSchema("decilog");

/** A row as it arrives through JSON, where a time is RFC 3339. */
export type AsJson<Row> = { [Column in keyof Row]: Row[Column] extends Date ? string : Row[Column] };

export const bytea = customType<{ data: Buffer }>({ dataType: () => "bytea" });
export const ZONED = { withTimezone: true } as const;
export const AS_NUMBER = { mode: "number" } as const;

export const settings = decilog.table("settings", {
  name: text().primaryKey(),
  value: text().notNull(),
});

export const migrations = decilog.table("migrations", {
  name: text().primaryKey(),
  applied_at: timestamp(ZONED).notNull().defaultNow(),
  compatible: boolean().notNull().default(false),
});

export const routines = decilog.table("routines", {
  version: text().notNull(),
  hash: text().notNull(),
  names: jsonb().$type<string[]>().notNull(),
});

export const setAside = decilog.table("set_aside", {
  request_id: uuid().primaryKey(),
  set_aside_at: timestamp(ZONED).notNull().defaultNow(),
  error: text().notNull(),
  record: text().notNull(),
  definitions: text(),
});

/** What a call has whether it was billed or failed. */
const callColumns = {
  request_id: uuid().notNull(),
  ts: timestamp(ZONED).notNull(),
  project: text().notNull(),
  upstream: text().notNull(),
  model_requested: text(),
  key_name: text(),
  latency_ms: doublePrecision(),
  tags: jsonb().$type<Record<string, string>>(),
  tags_erased: boolean(),
  external_ref: text(),
  upstream_request_id: text(),
};

export const requestRows = decilog.table("request_rows", {
  ...callColumns,
  format: text().notNull(),
  kind: text(),
  unread: text(),
  shadow_of: uuid(),
  model_served: text(),
  model_alias: text(),
  question_count: integer().notNull(),
  input_tokens: bigint(AS_NUMBER),
  cached_tokens: bigint(AS_NUMBER),
  cache_write_tokens: bigint(AS_NUMBER),
  cache_write_1h_tokens: bigint(AS_NUMBER),
  output_tokens: bigint(AS_NUMBER),
  billed_decisions: bigint(AS_NUMBER),
  service_tier: text(),
  extra_usage: jsonb().$type<Record<string, number>>(),
  reported_cost_usd: doublePrecision(),
  cost_usd: doublePrecision(),
  cost_source: text(),
  delivered: boolean().notNull(),
  state_hash: bytea(),
});

export const failureRows = decilog.table("failure_rows", {
  ...callColumns,
  reason: text().notNull(),
  code: integer(),
  retry_after_s: doublePrecision(),
});

export const decisionRows = decilog.table("decision_rows", {
  decision_id: uuid().notNull(),
  ts: timestamp(ZONED).notNull(),
  series_id: bigint(AS_NUMBER).notNull(),
  probability: doublePrecision(),
  answer_index: integer(),
  probabilities: text(),
  action: text(),
});

export const modelSightings = decilog.table("model_sightings", {
  project: text().notNull(),
  upstream: text().notNull(),
  model_alias: text().notNull(),
  model_served: text().notNull(),
  first_seen: timestamp(ZONED).notNull(),
  last_seen: timestamp(ZONED).notNull(),
});

export const arrivals = decilog.table("arrivals", {
  arrival: bigint(AS_NUMBER).primaryKey(),
  written_at: timestamp(ZONED).notNull().defaultNow(),
  request_ids: uuid().array().notNull(),
});

const callCounts = {
  ts: timestamp(ZONED).notNull(),
  project: text().notNull(),
  calls: bigint(AS_NUMBER).notNull(),
  unpriced_calls: bigint(AS_NUMBER).notNull(),
  unread_calls: bigint(AS_NUMBER).notNull(),
};

export const requestHours = decilog.table("request_hours", {
  ...callCounts,
  upstream: text().notNull(),
  model_served: text(),
  key_name: text(),
  questions_asked: bigint(AS_NUMBER).notNull(),
  input_tokens: numeric().notNull(),
  output_tokens: numeric().notNull(),
  cost_usd: doublePrecision().notNull(),
  latencies: numeric().notNull(),
});

export const tagDays = decilog.table("tag_days", {
  ...callCounts,
  tag_key: text().notNull(),
  tag_value: text().notNull(),
  tags_erased: boolean().notNull(),
  cost_usd: numeric().notNull(),
});

export const decisionHours = decilog.table("decision_hours", {
  ts: timestamp(ZONED).notNull(),
  series_id: bigint(AS_NUMBER).notNull(),
  decisions: bigint(AS_NUMBER).notNull(),
  delivered: bigint(AS_NUMBER).notNull(),
  refusals: bigint(AS_NUMBER).notNull(),
  unpriced: bigint(AS_NUMBER).notNull(),
  cost_usd: doublePrecision().notNull(),
  probabilities: numeric().notNull(),
  answers: numeric().notNull(),
  lowest: doublePrecision(),
  highest: doublePrecision(),
});

export const errorCounts = decilog.table("error_counts", {
  count_id: uuid().primaryKey(),
  ts: timestamp(ZONED).notNull(),
  project: text().notNull(),
  upstream: text().notNull(),
  reason: text().notNull(),
  code: integer().notNull(),
  calls: bigint(AS_NUMBER).notNull(),
});

const servedName = {
  project: text().notNull(),
  upstream: text().notNull(),
  model_requested: text().notNull(),
  model_served: text().notNull(),
};

export const modelChanges = decilog
  .view("model_changes", { ...servedName, ts: timestamp(ZONED).notNull(), previous_model: text().notNull() })
  .existing();

export const servedModels = decilog
  .view("served_models", {
    ...servedName,
    first_seen: timestamp(ZONED).notNull(),
    last_seen: timestamp(ZONED).notNull(),
    serves_now: boolean().notNull(),
  })
  .existing();
