import { bigint, boolean, doublePrecision, integer, jsonb, text, timestamp, uuid } from "drizzle-orm/pg-core";
import type { Json } from "../../formats/json.js";
import { AS_NUMBER, bytea, decilog, ZONED } from "../../store/schema/tables.js";

export const outcomes = decilog.table("outcomes", {
  project: text().notNull(),
  outcome_id: text().notNull(),
  decision_id: uuid(),
  external_ref: text(),
  question: text(),
  label: jsonb().$type<Json>().notNull(),
  source: text(),
  observed_at: timestamp(ZONED).notNull(),
  received_at: timestamp(ZONED).notNull(),
  arrival: bigint(AS_NUMBER).notNull(),
  content_hash: bytea().notNull(),
  reached: uuid().array().notNull(),
  borrowed: uuid().array().notNull(),
  settled_at: timestamp(ZONED).notNull(),
});

export const labels = decilog.table("labels", {
  decision_id: uuid().primaryKey(),
  ts: timestamp(ZONED).notNull(),
  series_id: bigint(AS_NUMBER).notNull(),
  probability: doublePrecision(),
  answer_index: integer(),
  label_index: integer().notNull(),
  correct: boolean(),
  brier: doublePrecision(),
  log_loss: doublePrecision(),
  by_reference: boolean().notNull(),
  is_borrowed: boolean(),
  is_random: boolean(),
  source: text(),
  observed_at: timestamp(ZONED),
  arrival: bigint(AS_NUMBER),
});
