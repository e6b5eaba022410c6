import { type SQL, sql } from "drizzle-orm";
import type { ByAnswer } from "../../config/types.js";
import type { Transaction } from "../../store/connection/database.js";
import { noSuchQuestion } from "../report/no-such-question.js";
import type { OfQuestion, Section } from "../scope.js";
import { statistic } from "../statistics.js";
import { bySection, sectionOf } from "../thresholds/by-section.js";
import { findAnswers } from "../thresholds/named-answers.js";
import { type Drawn, type Plan, planDraw } from "./plan.js";
import { draws } from "./tables.js";

export interface DrawScope extends Omit<OfQuestion, "until"> {
  max_error?: ByAnswer;
  /** A candidate model: only its disagreements are drawn. */
  against?: string;
}

/** A scope narrowed to the one section that it draws from. */
export type Source = DrawScope & { section: Section; start: string | null };

/** How far a draw looks ahead for decisions that help, such as those with a rare answer. */
const MAX_RESERVE = 30_000;

/** Finds the section that served last, and keeps other draws and erasures away until the transaction ends. */
export async function openSource(tx: Transaction, scope: DrawScope): Promise<Source> {
  const { question, projects, model, against } = scope;
  const [found] = await statistic(tx, "serving_section", { question, projects, model, candidate: against });
  if (!found) throw await noSuchQuestion(tx, question, projects);
  if (typeof scope.max_error === "object") await findAnswers(tx, scope, Object.keys(scope.max_error));
  await tx.execute(sql`select lock_records(exclusive => false), lock_draws(${found.project})`);
  const start = scope.since === undefined ? null : new Date(scope.since).toISOString();
  return {
    ...scope,
    projects: [found.project],
    model: found.model_served ?? undefined,
    section: sectionOf(found),
    start,
  };
}

export function figuresOf({ question, since, projects, model }: Source): OfQuestion {
  return { question, since, projects, model };
}

/** The rows of `section_draws` or `draw_states` for a source. */
export function drawsOf(routine: "section_draws" | "draw_states", source: Source): SQL {
  const { question, start, model, against, section } = source;
  return sql`${sql.identifier(routine)}(${question}, ${start}, null, array[${section.project}], ${model ?? null}, ${against ?? null}) d
    where section = ${section.section}`;
}

/** Asks for the labels of up to `size` more decisions. */
export async function drawMore(tx: Transaction, source: Source, size: number): Promise<void> {
  const { question, start, against = null, section } = source;
  // A reserve suits only the period that it was drawn from.
  const dropReserve = sql`select drop_reserve(${question}, ${section.section}, ${against}, ${start !== null})`;
  await tx.execute(dropReserve);

  let plan = await planFor(tx, source, size);
  for (let step = 3 * size + 50, hasMore = true; plan.ranOut && hasMore && plan.reserve < MAX_RESERVE; step *= 5) {
    const wanted = Math.min(step, MAX_RESERVE - plan.reserve);
    const [row] = await tx.execute<{ added: number }>(
      sql`select added::integer from extend_order(${question}, ${section.section}, ${wanted}, ${start}, ${against})`,
    );
    hasMore = (row?.added ?? 0) >= wanted;
    // The new ones may have labels already, which move the search on.
    plan = await planFor(tx, source, size);
  }
  await tx
    .update(draws)
    .set({ asked_at: sql`statement_timestamp()` })
    .where(sql`place = any (${`{${plan.places}}`}::bigint[])`);
  if (start !== null) await tx.execute(dropReserve);
}

async function planFor(tx: Transaction, source: Source, size: number): Promise<Plan> {
  const { question, max_error: limits, against, section } = source;
  const order = await tx.execute<Drawn>(sql`
    select place::float8, probability, answer_index, is_asked, is_open, label_index is not null as is_labelled
    from ${drawsOf("draw_states", source)} and not is_audit and scope = ${question} order by d.place`);
  if (limits === undefined || against !== undefined) return planDraw(order, size);
  const searches = await statistic(tx, "best_thresholds", { ...figuresOf(source), limits });
  return planDraw(order, size, bySection(searches)(section));
}
