import { and, eq, isNotNull, sql } from "drizzle-orm";
import type { PgUpdateSetSource } from "drizzle-orm/pg-core";
import type { Config } from "../../config/types.js";
import { UserError } from "../../errors.js";
import type { Database, Transaction } from "../../store/connection/database.js";
import { storeOutcomes } from "../outcomes/store-outcomes.js";
import type { Section } from "../scope.js";
import type { Advice } from "../thresholds/advice.js";
import { adviseByLimit } from "../thresholds/by-limit.js";
import { type DrawScope, drawMore, drawsOf, figuresOf, openSource, type Source } from "./draw.js";
import { type Item, readItems } from "./items.js";
import { draws } from "./tables.js";

export type Progress = { labelled: number; skipped: number; waiting: number; recommendation?: Advice };

/** A decision that was drawn, and the projects that the caller may label. */
interface Target {
  decision_id: string;
  projects?: readonly string[];
}

type Reviewed = { project: string; label: string | null };

const LEASE = sql`clock_timestamp() + interval '10 minutes'`;
const DRAWN_AT_ONCE = 5;

/** The decision that a reviewer is to label now. It stays theirs until they answer or the lease runs out. */
export function nextReview(
  database: Database,
  config: Config,
  scope: DrawScope,
  reviewer: string,
): Promise<{ section: Section; item?: Item; progress: Progress }> {
  return database.transaction(async (tx) => {
    const source = await openSource(tx, scope);
    let queue = await readQueue(tx, source, reviewer);
    if (!queue.own && !queue.drawn) {
      await drawMore(tx, source, DRAWN_AT_ONCE);
      queue = await readQueue(tx, source, reviewer);
    }
    const { own, drawn, audit, ...counts } = queue;
    // Audits, newest first, take turns with the other draws, since a busy gate's never run out.
    const id = own ?? ((counts.labelled + counts.skipped) % 2 === 0 ? (audit ?? drawn) : (drawn ?? audit));
    if (id) await tx.update(draws).set({ reviewer, leased_until: LEASE }).where(eq(draws.decision_id, id));
    const [item] = id ? await readItems(tx, config, [id]) : [];
    const advised =
      scope.max_error && !scope.against ? await adviseByLimit(tx, figuresOf(source), scope.max_error) : [];
    const recommendation = advised.find(({ section }) => section === source.section.section);
    return { section: source.section, item, progress: { ...counts, recommendation } };
  });
}

type Queue = Omit<Progress, "recommendation"> & Record<"own" | "drawn" | "audit", string | null>;

async function readQueue(tx: Transaction, source: Source, reviewer: string): Promise<Queue> {
  const [queue] = await tx.execute<Queue>(sql`
    with asked as materialized (
      select decision_id, is_audit, asked_at, place, label_index is not null as is_labelled, skipped
      from ${drawsOf("section_draws", source)} and asked_at is not null
    ), leases as materialized (
      select decision_id, reviewer, leased_until from draws where leased_until > clock_timestamp()
    ), waiting as materialized (
      select decision_id, is_audit, asked_at, place, reviewer, leased_until
      from asked left join leases using (decision_id) where not is_labelled and not skipped
    )
    select count(*) filter (where is_labelled)::integer as labelled,
      count(*) filter (where skipped and not is_labelled)::integer as skipped,
      count(*) filter (where not skipped and not is_labelled)::integer as waiting,
      (select decision_id from waiting where reviewer = ${reviewer} order by leased_until desc limit 1) as own,
      (select decision_id from waiting where reviewer is null and not is_audit order by asked_at, place limit 1) as drawn,
      (select decision_id from waiting where reviewer is null and is_audit order by asked_at desc, place desc limit 1) as audit
    from asked`);
  return queue as Queue;
}

/** Stores a reviewer's label, in place of an earlier one. Like the next two, it is false for a decision that was not drawn. */
export async function labelReview(
  database: Database,
  { label_index, ...target }: Target & { label_index: number },
): Promise<boolean> {
  const { decision_id } = target;
  const found = await database.transaction(async (tx) => {
    const reviewed = await findDrawn(tx, target, label_index);
    if (reviewed?.label === null) throw new UserError(`the question has no answer at position ${label_index}`);
    if (reviewed) await takeBack(tx, reviewed.project, decision_id);
    return reviewed;
  });
  if (!found?.label) return false;
  const outcome = {
    decision_id,
    label: JSON.parse(found.label),
    outcome_id: outcomeIdOf(decision_id),
    source: "review",
  };
  const [rejection] = (await storeOutcomes(database, found.project, [outcome])).rejected;
  if (rejection) throw new UserError(rejection.message);
  return true;
}

/** "Can't tell": the decision leaves the queue, and stays in the sample as a gap. */
export function skipReview(database: Database, target: Target): Promise<boolean> {
  return changeDraw(database, target, { skipped: true });
}

/** Takes back a label or a "can't tell", and makes that decision the reviewer's next. */
export function undoReview(database: Database, target: Target, reviewer: string): Promise<boolean> {
  return changeDraw(database, target, { skipped: false, reviewer, leased_until: LEASE });
}

function changeDraw(database: Database, target: Target, change: PgUpdateSetSource<typeof draws>): Promise<boolean> {
  return database.transaction(async (tx) => {
    const found = await findDrawn(tx, target);
    if (!found) return false;
    await takeBack(tx, found.project, target.decision_id);
    await tx
      .update(draws)
      .set(change)
      .where(and(eq(draws.decision_id, target.decision_id), isNotNull(draws.asked_at)));
    return true;
  });
}

/** `label` is the JSON that names the answer at a position, or null if there is none. */
async function findDrawn(
  tx: Transaction,
  { decision_id, projects }: Target,
  position = 0,
): Promise<Reviewed | undefined> {
  const [found] = await tx.execute<Reviewed>(sql`
    select project, label_at(s.type, definition, ${position})::text as label
    from draws join series s using (series_id) left join questions using (question_id)
    where decision_id = ${decision_id} and asked_at is not null limit 1`);
  return found && (projects?.includes(found.project) ?? true) ? found : undefined;
}

function takeBack(tx: Transaction, project: string, decisionId: string): Promise<unknown> {
  return tx.execute(sql`select withdraw_outcome(${project}, ${outcomeIdOf(decisionId)})`);
}

function outcomeIdOf(decisionId: string): string {
  return `review-${decisionId}`;
}
