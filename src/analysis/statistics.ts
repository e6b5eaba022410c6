import { sql } from "drizzle-orm";
import type { Transaction } from "../store/connection/database.js";
import { textArray } from "../store/connection/text-array.js";
import type { ComparisonStatistics } from "./comparison/statistics.js";
import type { CostStatistics } from "./cost/statistics.js";
import type { DecisionStatistics } from "./decisions/statistics.js";
import type { DriftStatistics } from "./drift/statistics.js";
import type { FailureStatistics } from "./failures/statistics.js";
import type { QualityStatistics } from "./quality/statistics.js";
import type { QuestionStatistics } from "./questions/statistics.js";
import type { ThresholdStatistics } from "./thresholds/statistics.js";

/** For each SQL function, its named arguments and its row. */
export type Statistics = CostStatistics &
  FailureStatistics &
  QuestionStatistics &
  DriftStatistics &
  QualityStatistics &
  ThresholdStatistics &
  ComparisonStatistics &
  DecisionStatistics;

export type StatisticArguments<Name extends keyof Statistics> = Statistics[Name][0];
export type StatisticRow<Name extends keyof Statistics> = Statistics[Name][1];

/** Calls one of the SQL functions of docs/sql.md. An undefined argument takes its default. */
export async function statistic<Name extends keyof Statistics>(
  tx: Transaction,
  name: Name,
  args: StatisticArguments<Name>,
): Promise<StatisticRow<Name>[]> {
  const named = Object.entries(args)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => sql`${sql.identifier(key)} => ${parameter(value)}`);
  // Through JSON, a bigint arrives as a number and a time as RFC 3339.
  const [result] = await tx.execute<{ rows: string }>(
    sql`select coalesce(json_agg(found), '[]')::text as rows from ${sql.identifier(name)}(${sql.join(named, sql`, `)}) found`,
  );
  return JSON.parse(result?.rows as string);
}

function parameter(value: unknown): unknown {
  if (value instanceof Date) return value.toISOString();
  if (Array.isArray(value)) return textArray(value);
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}
