import { sql } from "drizzle-orm";
import { integer, jsonb, text, timestamp, uuid } from "drizzle-orm/pg-core";
import { bytea, decilog, ZONED } from "../schema/tables.js";

export const erasures = decilog.table("erasures", {
  erasure_id: uuid().primaryKey().defaultRandom(),
  erased_at: timestamp(ZONED).notNull().defaultNow(),
  before: timestamp(ZONED).notNull(),
  project_hash: bytea(),
  reference_hash: bytea(),
  tag_hash: bytea(),
  wording_hash: bytea(),
  wording_bytes: integer(),
  wording_first_byte: integer(),
  kept_tags: jsonb().notNull().default({}),
  subject_hash: bytea()
    .notNull()
    .generatedAlwaysAs(sql`coalesce(reference_hash, tag_hash, wording_hash, project_hash, '')`),
});

export const erasedIds = decilog.table("erased_ids", {
  id: uuid().primaryKey(),
  erased_at: timestamp(ZONED).notNull().defaultNow(),
  part: text({ enum: ["all", "item", "decision"] }).notNull(),
  kept_tags: text().array(),
  reference_hash: bytea(),
});
