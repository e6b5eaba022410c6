import { type SQL, sql } from "drizzle-orm";
import type { Database, Transaction } from "../../store/connection/database.js";

export interface FollowFilter {
  project?: string;
  /** A name or an id. */
  question?: string;
}

export type FollowedDecision = {
  decision_id: string;
  ts: string;
  project: string;
  question_id: string;
  question_name: string | null;
  /** Null for a refusal. */
  answer: string | null;
  probability: number | null;
  model_served: string | null;
  latency_ms: number | null;
  cost_usd: number | null;
  external_ref: string | null;
  tags: Record<string, string>;
};

/** Rows are found by the transaction that wrote them, not by their time, so a slow call or a backlog is not missed. */
export class Follower {
  /** Every transaction before this one had ended at the last look. */
  #horizon?: string;
  /** What the last look found from its horizon on, and so the next may find again. */
  #seen = new Set<string>();
  readonly #matches: SQL;

  constructor(
    private readonly database: Database,
    { project, question }: FollowFilter,
  ) {
    const ofProject = project === undefined ? sql`true` : sql`project = ${project}`;
    const ofQuestion = question === undefined ? sql`true` : sql`${question} in (question_id, question_name)`;
    const all = project === undefined && question === undefined;
    this.#matches = all
      ? sql`true`
      : sql`series_id in (select series_id from series where ${ofProject} and ${ofQuestion})`;
  }

  /** The latest `count` decisions, oldest first. Following starts from here. */
  async latest(count: number): Promise<FollowedDecision[]> {
    await this.next();
    const latest = sql`select decision_id from decision_rows where ${this.#matches} order by ts desc, decision_id desc limit ${count}`;
    return this.database.transaction(async (tx) => {
      const ids = await idsOf(tx, latest);
      for (const id of ids) this.#seen.add(id);
      return describe(tx, ids);
    });
  }

  /** The decisions committed since the last look, of calls that arrived within the hour. */
  async next(): Promise<FollowedDecision[]> {
    const look = await this.database.transaction(async (tx) => {
      const [now] = await tx.execute<{ xid: string }>(
        sql`select pg_snapshot_xmin(pg_current_snapshot())::xid::text as xid`,
      );
      const found = await idsOf(
        tx,
        sql`select decision_id from decision_rows
          where ts > now() - interval '1 hour' and age(xmin) <= age(${this.#horizon ?? now?.xid}::xid) and ${this.#matches}`,
      );
      const unseen = found.filter((id) => !this.#seen.has(id));
      return { horizon: now?.xid, found, decisions: await describe(tx, unseen) };
    });
    this.#horizon = look.horizon;
    this.#seen = new Set(look.found);
    return look.decisions;
  }
}

async function idsOf(tx: Transaction, query: SQL): Promise<string[]> {
  return (await tx.execute<{ decision_id: string }>(query)).map((row) => row.decision_id);
}

async function describe(tx: Transaction, ids: string[]): Promise<FollowedDecision[]> {
  if (ids.length === 0) return [];
  return tx.execute<FollowedDecision>(sql`
    select decision_id, to_char(ts, 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') as ts, project, question_id, question_name,
      (select answer_text(d.type, definition, answer_index) from questions q where q.question_id = d.question_id) as answer,
      probability, model_served, latency_ms, cost_usd, external_ref, tags
    from unnest(${`{${ids.join(",")}}`}::uuid[]) as id
    cross join lateral (select * from decisions where ts = ts_of(id) and decision_id = id offset 0) d
    order by decision_id`);
}
