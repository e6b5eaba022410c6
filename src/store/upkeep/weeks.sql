create or replace function ensure_week(moment timestamptz) returns boolean
language plpgsql set search_path = decilog set timezone = 'UTC' as $$
declare
  monday timestamptz := date_trunc('week', moment);
  parent text;
  child text;
  created boolean := false;
begin
  foreach parent in array '{request_rows,decision_rows}'::text[] loop
    child := parent || to_char(monday, '_YYYYMMDD');
    continue when exists (select from pg_tables where schemaname = 'decilog' and tablename = child);
    perform pg_advisory_xact_lock(hashtext('decilog.partitions'));
    continue when exists (select from pg_tables where schemaname = 'decilog' and tablename = child);
    -- Unlike CREATE TABLE ... PARTITION OF, attaching blocks no reader or writer.
    execute format('create table %I (like %I)', child, parent);
    execute format('alter table %I attach partition %I for values from (%L) to (%L)',
      parent, child, monday, monday + interval '7 days');
    execute format('comment on table %I is %L', child, 'One week of ' || parent || '.');
    created := true;
  end loop;
  return created;
end $$;
comment on function ensure_week is 'Creates the partitions for the week (Monday to Sunday, UTC) that holds a moment, and says whether any was missing.';
