import { sql } from "drizzle-orm";
import type { Database } from "../../store/connection/database.js";
import { ofProjects, type Projects, select } from "./select.js";

const MAX_MODELS = 1000;
const MAX_REQUESTED_NAMES = 100;

interface ServedModel {
  model: string;
  first_seen: string;
  last_seen: string;
}

/** A requested name that more than one model has answered. */
export interface Succession {
  project: string;
  upstream: string;
  model_requested: string;
  /** The one that serves now comes first, and then the one that answered before it. */
  models: [ServedModel, ServedModel, ...ServedModel[]];
}

/** Those in which a model came or went since this moment. Latest first. */
export function successionsSince(database: Database, projects: Projects, since: Date): Promise<Succession[]> {
  return select(
    database,
    sql`select project, upstream, model_requested,
        json_agg(json_build_object('model', model_served, 'first_seen', first_seen, 'last_seen', last_seen)
          order by serves_now desc, last_seen desc) as models
      from served_models, lateral (select case when serves_now then first_seen else last_seen end) change (ts)
      where ${ofProjects(projects)}
      group by project, upstream, model_requested having count(*) > 1 and max(ts) >= ${since.toISOString()}
      order by max(ts) desc limit ${MAX_REQUESTED_NAMES}`,
  );
}

/** When each model took over: at its first answer, or after a rollback at the last answer of the withdrawn one. */
export function takeovers({ models }: Succession): { at: number; model: string }[] {
  const byAge = models
    .map(({ model, first_seen, last_seen }) => ({ model, from: Date.parse(first_seen), to: Date.parse(last_seen) }))
    .sort((a, b) => a.from - b.from);
  return byAge.slice(1).flatMap(({ model, from, to }) => {
    const successor = byAge.findLast((other) => other.from <= to && other.to > to);
    const arrival = { at: from, model };
    return successor && successor.from < from ? [arrival, { at: to, model: successor.model }] : [arrival];
  });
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
