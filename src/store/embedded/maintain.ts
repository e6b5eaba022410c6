import type { PGlite } from "@electric-sql/pglite";
import { wipeErased } from "./wipe.js";

/** What autovacuum and the checkpointer would do now, by thresholds close to their defaults. */
const CHORES = `
  select format('%s %s', case when vacuum then 'vacuum (analyze)' else 'analyze' end, relid::regclass) as statement
  from pg_stat_all_tables join pg_class on oid = relid,
    lateral (select n_dead_tup + n_ins_since_vacuum > 1000 + 0.2 * reltuples or age(relfrozenxid) > 2e8 as vacuum) as due
  where relkind in ('r', 'm') and relpersistence <> 't' and (vacuum or n_mod_since_analyze > 50 + 0.1 * reltuples)
  union all
  select 'checkpoint' from pg_control_checkpoint() where pg_current_wal_lsn() - redo_lsn > 16 * 1024 * 1024`;

/** PGlite has no background processes: left alone, its tables bloat, its plans go stale and its log grows for ever. */
export async function maintain(pglite: PGlite): Promise<void> {
  const { rows } = await pglite.query<{ statement: string }>(CHORES);
  for (const { statement } of rows) await pglite.exec(statement);
  await wipeErased(pglite);
}
