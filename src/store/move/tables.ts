import { type SQL, sql } from "drizzle-orm";
import type { Database, Transaction } from "../connection/database.js";
import { mergeErrorCounts } from "../ingest/store-error-counts.js";
import { purgeSetAside } from "../set-aside/purge.js";

const PAGE_ROWS = 2000;

export interface CopiedTable {
  name: string;
  /** A unique, indexed key to page by. */
  key: string;
  /** Merges rows into the target's table. `rows` is a FROM item with that table's columns. */
  merge(tx: Transaction, rows: SQL): Promise<unknown>;
}

const keepBoth = (name: string, key: string, where = sql`true`): CopiedTable => ({
  name,
  key,
  merge: (tx, rows) =>
    tx.execute(sql`insert into ${sql.identifier(name)} select * from ${rows} where ${where} on conflict do nothing`),
});

/** What cannot be rebuilt from the calls. It goes first, so that each call finds its outcomes waiting. */
export const COPIED_TABLES: CopiedTable[] = [
  keepBoth("settings", "name", sql`name = 'secret_fingerprint'`),
  {
    name: "set_aside",
    key: "request_id",
    async merge(tx, rows) {
      await tx.execute(sql`insert into set_aside select * from ${rows} on conflict do nothing`);
      await purgeSetAside(tx, sql`erased_part(ts, project, external_ref, tags) is not null`);
    },
  },
  { name: "outcomes", key: "project, outcome_id", merge: mergeOutcomes },
  {
    name: "erasures",
    key: "erasure_id",
    merge: (tx, rows) =>
      tx.execute(sql`
        insert into erasures (erasure_id, erased_at, before, project_hash, reference_hash, tag_hash)
        select erasure_id, erased_at, before, project_hash, reference_hash, tag_hash from ${rows} on conflict do nothing`),
  },
  { name: "error_counts", key: "count_id", merge: mergeErrorCounts },
  {
    // A first sighting outlives its call.
    name: "model_sightings",
    key: "project, upstream, model_alias, model_served",
    merge: (tx, rows) =>
      tx.execute(sql`
        insert into model_sightings as known select * from ${rows}
        on conflict (project, upstream, model_alias, model_served)
        do update set first_seen = least(known.first_seen, excluded.first_seen),
          last_seen = greatest(known.last_seen, excluded.last_seen)`),
  },
];

/** Gives the number of rows read. */
export async function copyTable(source: Database, target: Database, table: CopiedTable): Promise<number> {
  const name = sql.identifier(table.name);
  const key = sql.raw(table.key);
  let total = 0;
  for (let after = sql`true`; ; ) {
    const page = await source.transaction((tx) =>
      tx.execute<{ json: string }>(
        sql`select to_json(t)::text as json from ${name} t where ${after} order by ${key} limit ${PAGE_ROWS}`,
      ),
    );
    const last = page.at(-1);
    if (!last) return total;
    const rows = `[${page.map((row) => row.json).join(",")}]`;
    await target.transaction((tx) => table.merge(tx, sql`json_populate_recordset(null::${name}, ${rows}::json)`));
    total += page.length;
    after = sql`(${key}) > (select ${key} from json_populate_record(null::${name}, ${last.json}::json))`;
  }
}

async function mergeOutcomes(tx: Transaction, rows: SQL): Promise<void> {
  await tx.execute(sql`select lock_records(exclusive => false), lock_labels()`);
  await tx.execute(sql`
    insert into outcomes select * from ${rows}
    where erased_part(received_at, project, external_ref, null) is null on conflict do nothing`);
  // Later arrivals must still come later, and the target may already hold the decisions.
  await tx.execute(sql`
    select setval(sequence, greatest(max(arrival), nextval(sequence))), relabel(array_agg(decision_id), array_agg(external_ref))
    from ${rows}, pg_get_serial_sequence('outcomes', 'arrival') as sequence group by sequence`);
}
