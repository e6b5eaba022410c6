import { sql } from "drizzle-orm";
import type { Config } from "../../config/types.js";
import type { Transaction } from "../../store/connection/database.js";
import { linkTo } from "./link.js";

/** What a person needs to label a decision. The model's answer is left out, so that it cannot sway them. */
export interface Item {
  decision_id: string;
  ts: string;
  project: string;
  question_name: string | null;
  question_id: string;
  external_ref: string | null;
  link: string | null;
}

export async function readItems(tx: Transaction, config: Config, ids: string[]): Promise<Item[]> {
  const list = sql`${`{${ids}}`}::uuid[]`;
  const rows = await tx.execute<Omit<Item, "link">>(sql`
    select decision_id, to_json(ts) #>> '{}' as ts, project, question_name, question_id, external_ref
    from unnest(${list}) with ordinality as wanted (decision_id, place) join decisions_by_id(${list}) using (decision_id)
    order by place`);
  return rows.map((row) => ({ ...row, link: linkTo(config.projects.get(row.project)?.link, row.external_ref) }));
}
