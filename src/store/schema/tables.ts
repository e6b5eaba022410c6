import { pgSchema, text, timestamp, uuid } from "drizzle-orm/pg-core";

// The relations that the code reaches through drizzle's query builder. migrations/ defines the whole schema.
const decilog = pgSchema("decilog");

export const settings = decilog.table("settings", {
  name: text().primaryKey(),
  value: text().notNull(),
});

export const setAside = decilog.table("set_aside", {
  request_id: uuid().primaryKey(),
  set_aside_at: timestamp({ withTimezone: true }).notNull().defaultNow(),
  error: text().notNull(),
  record: text().notNull(),
  definitions: text(),
});

export const modelChanges = decilog
  .view("model_changes", {
    ts: timestamp({ withTimezone: true }).notNull(),
    project: text().notNull(),
    upstream: text().notNull(),
    model_requested: text().notNull(),
    previous_model: text().notNull(),
    model_served: text().notNull(),
  })
  .existing();
