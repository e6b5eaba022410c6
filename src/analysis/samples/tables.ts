import { bigint, boolean, doublePrecision, integer, text, timestamp, uuid } from "drizzle-orm/pg-core";
import { decilog } from "../../store/schema/tables.js";

export const draws = decilog.table("draws", {
  place: bigint({ mode: "number" }).primaryKey().generatedByDefaultAsIdentity(),
  decision_id: uuid().notNull(),
  ts: timestamp({ withTimezone: true }).notNull(),
  series_id: bigint({ mode: "number" }).notNull(),
  probability: doublePrecision().notNull(),
  answer_index: integer().notNull(),
  is_audit: boolean().notNull().default(false),
  scope: text().notNull(),
  against: text(),
  drawn_from: bigint({ mode: "number" }),
  own_threshold: doublePrecision(),
  all_threshold: doublePrecision(),
  asked_at: timestamp({ withTimezone: true }),
  skipped: boolean().notNull().default(false),
  reviewer: text(),
  leased_until: timestamp({ withTimezone: true }),
});
