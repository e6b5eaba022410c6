import { sql } from "drizzle-orm";
import type { Database } from "../../store/connection/database.js";
import type { StatisticRow } from "../statistics.js";
import { ofProjects, type Projects, projectList, select } from "./select.js";

const MAX_MODEL_CHANGES = 100;

export interface ModelChange {
  ts: string;
  project: string;
  upstream: string;
  model_requested: string;
  previous_model: string;
  model_served: string;
}

export type Drift = StatisticRow<"drift"> & { psi: number };

/** Latest first. */
export function modelChangesSince(database: Database, projects: Projects, since: Date): Promise<ModelChange[]> {
  return select(
    database,
    sql`select * from model_changes where ts >= ${since.toISOString()} and ${ofProjects(projects)}
      order by ts desc limit ${MAX_MODEL_CHANGES}`,
  );
}

/** The questions that have enough decisions for a figure, highest first. */
export function measuredDrift(database: Database, projects: Projects, question?: string): Promise<Drift[]> {
  return select(
    database,
    sql`select * from drift(question => ${question ?? null}, projects => ${projectList(projects)})
      where psi is not null order by psi desc`,
  );
}
