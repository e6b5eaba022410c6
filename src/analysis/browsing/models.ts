import { sql } from "drizzle-orm";
import type { Database } from "../../store/connection/database.js";
import { ofProjects, type Projects, select } from "./select.js";

const MAX_MODELS = 1000;
const MAX_REQUESTED_NAMES = 100;

interface ServedModel {
  model: string;
  first_seen: string;
  last_seen: string;
  serves_now: boolean;
}

/** A requested name that more than one model has answered. */
export interface Succession {
  project: string;
  upstream: string;
  model_requested: string;
  /** In the order in which they first answered. */
  models: ServedModel[];
}

/** Those in which a later model came, or was withdrawn, since this moment. Latest first. */
export function successionsSince(database: Database, projects: Projects, since: Date): Promise<Succession[]> {
  return select(
    database,
    sql`select project, upstream, model_requested,
        json_agg(json_build_object('model', model_served, 'first_seen', first_seen, 'last_seen', last_seen, 'serves_now', serves_now)
          order by first_seen, model_served) as models
      from served_models where ${ofProjects(projects)}
      group by project, upstream, model_requested
      having count(*) > 1 and (max(first_seen) >= ${since.toISOString()}
        or (array_agg(not serves_now and last_seen >= ${since.toISOString()} order by first_seen desc))[1])
      order by max(first_seen) desc limit ${MAX_REQUESTED_NAMES}`,
  );
}

/** Every served model, oldest first. A new one joins at the end, so each keeps its place. */
export async function modelsByAge(database: Database, projects: Projects): Promise<(string | null)[]> {
  const rows = await select<{ model_served: string | null }>(
    database,
    sql`select model_served from request_hours where ${ofProjects(projects)}
      group by model_served order by min(ts), model_served limit ${MAX_MODELS}`,
  );
  return rows.map(({ model_served }) => model_served);
}
