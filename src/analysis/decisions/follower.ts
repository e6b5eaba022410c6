import { asc, gt, max, sql } from "drizzle-orm";
import type { Database } from "../../store/connection/database.js";
import { type AsJson, arrivals } from "../../store/schema/tables.js";
import type { decisionDetails } from "../../store/schema/views.js";

const MAX_BATCHES = 10;
const COLUMNS = [
  "decision_id",
  "ts",
  "project",
  "question_id",
  "question_name",
  "answer",
  "probability",
  "model_served",
  "latency_ms",
  "cost_usd",
  "external_ref",
  "tags",
] as const;
const FIELDS = sql.raw(
  COLUMNS.map((column) => (column === "ts" ? `to_char(ts, 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') as ts` : column)).join(", "),
);

export interface FollowFilter {
  project?: string;
  /** A name, a family or an id. */
  question?: string;
}

export type FollowedDecision = Pick<AsJson<typeof decisionDetails.$inferSelect>, (typeof COLUMNS)[number]>;

/** Rows are found by the batch that wrote them, not by their time, so a slow call or an old backlog is not missed. */
export class Follower {
  /** More batches were waiting than the last look took. */
  isBehind = false;
  #arrival = 0;
  /** What `latest` gave, some of which may have arrived after following began. */
  #given = new Set<string>();
  readonly #projects;
  readonly #question;

  constructor(
    private readonly database: Database,
    { project, question }: FollowFilter,
  ) {
    this.#projects = project === undefined ? sql`null::text[]` : sql`array[${project}::text]`;
    this.#question = question ?? null;
  }

  /** The latest `count` decisions, oldest first. Following starts from here. */
  async latest(count: number): Promise<FollowedDecision[]> {
    const decisions = await this.database.transaction(async (tx) => {
      const [last] = await tx.select({ arrival: max(arrivals.arrival) }).from(arrivals);
      this.#arrival = last?.arrival ?? 0;
      return tx.execute<FollowedDecision>(sql`
        select ${FIELDS} from latest_decisions(${this.#question}, projects => ${this.#projects}, max_rows => ${count})
        order by decision_id`);
    });
    this.#given = new Set(decisions.map(({ decision_id }) => decision_id));
    return decisions;
  }

  /** The decisions committed since the last look. */
  async next(): Promise<FollowedDecision[]> {
    const batches = await this.database.transaction(async (tx) => {
      const found = await tx
        .select({ arrival: arrivals.arrival })
        .from(arrivals)
        .where(gt(arrivals.arrival, this.#arrival))
        .orderBy(asc(arrivals.arrival))
        .limit(MAX_BATCHES);
      // A writer lets go of this only once the workers of a Citus cluster have committed too.
      if (found.length > 0) await tx.execute(sql`select lock_labels()`);
      return found;
    });
    this.isBehind = batches.length === MAX_BATCHES;
    const last = batches.at(-1)?.arrival;
    if (last === undefined) return [];
    const decisions = await this.database.transaction((tx) =>
      tx.execute<FollowedDecision>(sql`
        select ${FIELDS} from details_by_id(array(
          select decision_id
          from decisions_of_calls(array(select unnest(request_ids) from arrivals where arrival > ${this.#arrival} and arrival <= ${last}))
          where (${this.#question}::text is null and ${this.#projects} is null)
            or series_id in (select series_id from question_series(${this.#question}, ${this.#projects}))
        ))
        order by decision_id`),
    );
    this.#arrival = last;
    return decisions.filter(({ decision_id }) => !this.#given.has(decision_id));
  }
}
