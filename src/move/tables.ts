import { type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { outcomes } from "../analysis/outcomes/tables.js";
import { draws } from "../analysis/samples/tables.js";
import { shadowBudgets, shadowRows } from "../shadow/tables.js";
import type { Transaction } from "../store/connection/database.js";
import { erasedIds, erasures } from "../store/erasure/tables.js";
import { errorCounts, modelSightings, setAside, settings } from "../store/schema/tables.js";
import { insertPage, type Page, rowsOf } from "./pages.js";

/** A table that cannot be rebuilt from the calls. */
export interface CopiedTable {
  /** Its unique key, which also names the table. */
  key: [PgColumn, ...PgColumn[]];
  /** Merges the source's rows into the target's. */
  merge(tx: Transaction, page: Page): Promise<unknown>;
}

const callWith = (routine: SQL) => (tx: Transaction, page: Page) =>
  tx.execute(sql`select ${routine}(${page.json}::json)`);

export const OUTCOMES: CopiedTable = { key: [outcomes.project, outcomes.outcome_id], merge: mergeOutcomes };

/** Erasures go first, and erase in the target what an earlier move has put there. */
export const BEFORE_CALLS: CopiedTable[] = [
  { key: [erasures.erasure_id], merge: (tx, page) => insertPage(tx, erasures, page) },
  { key: [erasedIds.id], merge: callWith(sql`erase_entries`) },
  {
    key: [settings.name],
    merge: (tx, page) => insertPage(tx, settings, page, { where: sql`name in ('secret_fingerprint', 'keep_tags')` }),
  },
];

export const AFTER_CALLS: CopiedTable[] = [
  OUTCOMES,
  { key: [draws.place], merge: callWith(sql`import_draws`) },
  { key: [shadowRows.decision_id, shadowRows.shadow_id], merge: callWith(sql`import_shadow_rows`) },
  {
    key: [shadowBudgets.project, shadowBudgets.upstream, shadowBudgets.model],
    merge: (tx, page) => insertPage(tx, shadowBudgets, page),
  },
  { key: [setAside.request_id], merge: (tx, page) => insertPage(tx, setAside, page) },
  { key: [errorCounts.count_id], merge: (tx, page) => insertPage(tx, errorCounts, page) },
  {
    key: [modelSightings.project, modelSightings.upstream, modelSightings.model_alias, modelSightings.model_served],
    merge: mergeSightings,
  },
];

async function mergeOutcomes(tx: Transaction, page: Page): Promise<void> {
  await tx.execute(sql`select lock_records(exclusive => false), lock_labels()`);
  await insertPage(tx, outcomes, page);
  await tx.execute(sql`select purge_outcomes(${page.json}::json)`);
  // Later arrivals must still come later.
  await tx.execute(sql`
    select setval(sequence, greatest(max(arrival), nextval(sequence))),
      relabel(array_remove(array_agg(decision_id), null), array_remove(array_agg(distinct external_ref), null))
    from ${rowsOf(outcomes, page)}, pg_get_serial_sequence('outcomes', 'arrival') as sequence group by sequence`);
}

/** A sighting outlives its call, but not the erasure of its project's last call. */
function mergeSightings(tx: Transaction, page: Page): Promise<unknown> {
  return insertPage(tx, modelSightings, page, {
    where: sql`exists (select from request_hours where project = moved.project)
      or not exists (select from tombstones_reaching(last_seen, null, project, null, null, '{}'))`,
    onConflict: sql`(project, upstream, model_alias, model_served) do update set
      first_seen = least(known.first_seen, excluded.first_seen), last_seen = greatest(known.last_seen, excluded.last_seen)`,
  });
}
