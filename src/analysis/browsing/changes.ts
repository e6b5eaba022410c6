import { and, desc, gte } from "drizzle-orm";
import type { Database } from "../../store/connection/database.js";
import { modelChanges } from "../../store/schema/tables.js";
import type { StatisticRow } from "../statistics.js";
import { ofProjects, type Projects, read, readStatistic } from "./select.js";

const MAX_MODEL_CHANGES = 100;

export type ModelChange = typeof modelChanges.$inferSelect;
export type Drift = StatisticRow<"drift"> & { psi: number };

/** Latest first. */
export function modelChangesSince(database: Database, projects: Projects, since: Date): Promise<ModelChange[]> {
  const wanted = and(gte(modelChanges.ts, since), ofProjects(projects));
  return read(database, (tx) =>
    tx.select().from(modelChanges).where(wanted).orderBy(desc(modelChanges.ts)).limit(MAX_MODEL_CHANGES),
  );
}

/** The questions that have enough decisions for a figure, highest first. */
export async function measuredDrift(database: Database, projects: Projects, question?: string): Promise<Drift[]> {
  const rows = await readStatistic(database, "drift", { question, projects });
  return rows.filter((row): row is Drift => row.psi !== null).sort((a, b) => b.psi - a.psi);
}
