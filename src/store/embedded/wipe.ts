import type { PGlite } from "@electric-sql/pglite";

/** The tables that may hold erased text. `erase` notes in `settings` since when there is any. */
const TO_REWRITE = `
  select distinct oid::regclass::text as name
  from decilog.settings s, pg_class c left join decilog.partitions p on relname = 'request_rows_' || suffix
  where s.name = 'erased_since' and relnamespace = 'decilog'::regnamespace and relkind = 'r'
    and exists (select from pg_attribute where attrelid = c.oid and decilog.is_users_text(attname))
    and (suffix is null or exists (select from decilog.erased_ids
      where erased_at >= s.value::timestamptz and decilog.ts_of(id) >= since and decilog.ts_of(id) < until))`;

/** A deleted row stays in its table's files and in the write-ahead log until those are written anew. */
export async function wipeErased(pglite: PGlite): Promise<void> {
  const { rows } = await pglite.query<{ name: string }>(TO_REWRITE);
  if (rows.length === 0) return;
  try {
    await pglite.exec(`vacuum full pg_statistic, ${rows.map(({ name }) => name)}`);
    // A checkpoint removes the log's finished files. 0.1.0 kept some for reuse, which have to be used up.
    const { rows: logFiles } = await pglite.query(
      "select from pg_ls_waldir() where name >= pg_walfile_name(pg_current_wal_lsn())",
    );
    for (const _ of logFiles) {
      await pglite.exec("select pg_switch_wal()");
      await pglite.exec("checkpoint");
    }
  } finally {
    // On a disk too full for the copy, trying again and again would take the spool's room.
    await pglite.exec("delete from decilog.settings where name = 'erased_since'");
  }
}
