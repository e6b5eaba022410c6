import { bigint, boolean, doublePrecision, integer, jsonb, numeric, text, timestamp, uuid } from "drizzle-orm/pg-core";
import type { Definition, QuestionType } from "../../formats/types.js";
import { AS_NUMBER, decilog, ZONED } from "../../store/schema/tables.js";

export const questions = decilog.table("questions", {
  question_id: text().primaryKey(),
  type: text().$type<QuestionType>().notNull(),
  definition: jsonb().$type<Definition>().notNull(),
});

const askedOfModel = {
  project: text().notNull(),
  question_id: text().notNull(),
  type: text().$type<QuestionType>().notNull(),
  model_alias: text().notNull(),
  model_served: text(),
};

export const series = decilog.table("series", {
  ...askedOfModel,
  series_id: bigint(AS_NUMBER).primaryKey(),
  fingerprint: uuid(),
  question_name: text(),
  pool_id: uuid(),
  template: uuid(),
  first_asked: timestamp(ZONED),
  place: integer(),
  is_sorted: boolean().notNull(),
});

export const questionNames = decilog.table("question_names", {
  project: text().notNull(),
  question_name: text().notNull(),
  family: text(),
  first_asked: timestamp(ZONED),
  wordings: integer().notNull(),
  is_dynamic: boolean().notNull(),
  is_fleeting: boolean().notNull(),
  has_kin: boolean().notNull(),
  in_dynamic_family: boolean().notNull(),
  is_stale: boolean().notNull(),
});

export const pools = decilog.table("pools", {
  ...askedOfModel,
  pool_id: uuid().primaryKey(),
  question_name: text().notNull(),
  family: text(),
  is_dynamic: boolean().notNull(),
  checked_at: timestamp(ZONED),
  closed_at: timestamp(ZONED),
});

export const poolHours = decilog.table("pool_hours", {
  ts: timestamp(ZONED).notNull(),
  pool_id: uuid().notNull(),
  decisions: bigint(AS_NUMBER).notNull(),
  delivered: bigint(AS_NUMBER).notNull(),
  refusals: bigint(AS_NUMBER).notNull(),
  unpriced: bigint(AS_NUMBER).notNull(),
  cost_usd: doublePrecision().notNull(),
  probabilities: numeric().notNull(),
  answers: numeric().notNull(),
});
