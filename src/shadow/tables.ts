import { bigint, boolean, date, doublePrecision, integer, text, timestamp, uuid } from "drizzle-orm/pg-core";
import { AS_NUMBER, decilog, ZONED } from "../store/schema/tables.js";

export const shadowRows = decilog.table("shadow_rows", {
  decision_id: uuid().notNull(),
  shadow_id: uuid().notNull(),
  ts: timestamp(ZONED).notNull(),
  series_id: bigint(AS_NUMBER).notNull(),
  model_probability: doublePrecision(),
  probability: doublePrecision(),
  model_answer_index: integer(),
  answer_index: integer(),
  failed: boolean().notNull(),
  candidate: text().notNull(),
  candidate_requested: text().notNull(),
  probabilities: text(),
});

export const shadowBudgets = decilog.table("shadow_budgets", {
  project: text().notNull(),
  upstream: text().notNull(),
  model: text().notNull(),
  day: date().notNull(),
  spent_usd: doublePrecision().notNull(),
});
