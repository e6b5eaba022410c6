import { boolean, doublePrecision, integer, jsonb, text, timestamp, uuid } from "drizzle-orm/pg-core";
import type { QuestionType } from "../../formats/types.js";
import { decilog, ZONED } from "./tables.js";

export const decisionDetails = decilog
  .view("decision_details", {
    decision_id: uuid().notNull(),
    request_id: uuid().notNull(),
    ts: timestamp(ZONED).notNull(),
    project: text().notNull(),
    upstream: text().notNull(),
    format: text().notNull(),
    question_id: text().notNull(),
    question_name: text(),
    type: text().$type<QuestionType>().notNull(),
    model_requested: text(),
    model_served: text(),
    probabilities: doublePrecision().array(),
    refusal: boolean().notNull(),
    latency_ms: doublePrecision(),
    cost_usd: doublePrecision(),
    tags: jsonb().$type<Record<string, string>>().notNull(),
    external_ref: text(),
    state_hash: text(),
    answer: text(),
    probability: doublePrecision(),
    outcome: text(),
    correct: boolean(),
    delivered: boolean().notNull(),
    answer_index: integer(),
    outcome_index: integer(),
    action: text(),
  })
  .existing();
