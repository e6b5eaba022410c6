-- A query locks each partition that it cannot rule out, and Postgres has room for a few thousand locks in all. So a
-- partition holds up to thirteen weeks, unless retention is soon to drop its week.

create or replace view partitions as
select right(relname, 8) collate "default" as suffix, bounds[1]::timestamptz as since, bounds[2]::timestamptz as until
from pg_inherits join pg_class on oid = inhrelid, regexp_match(pg_get_expr(relpartbound, 0), '''(.+)''.+''(.+)''') bounds
where relnamespace = (select oid from pg_namespace where nspname = 'decilog') and relname ~ '^request_rows_\d{8}$';
comment on view partitions is 'The periods that request_rows and decision_rows each have a partition for.';

create or replace function partition_start(moment timestamptz) returns timestamptz stable
return (select max(since) from partitions where since < moment);
comment on function partition_start is 'Where the last partition that begins before a moment begins.';

-- With no statistics, the planner expects a reference on one call in 200 and plans a look-up as a large job. Those of a
-- single made-up row tell it that references are distinct, and hold no value.
create or replace function declare_references_rare(new_partition regclass) returns void language plpgsql as $$
begin
  execute format($sql$
    insert into %1$s (request_id, ts, question_count, delivered, project, upstream, format, external_ref)
    values (gen_random_uuid(), now(), 0, true, '', '', '', '');
    analyze %1$s (external_ref);
    truncate %1$s;
    alter table %1$s alter external_ref set statistics 0$sql$, new_partition);
end $$;
comment on function declare_references_rare is 'Gives an empty table like request_rows lasting statistics for external_ref.';

create or replace function ensure_week(moment timestamptz, widen boolean default false) returns boolean
language plpgsql set search_path = decilog set timezone = 'UTC' as $$
declare
  width interval := case when widen then '91 days' else '7 days' end;
  first_day timestamptz := step_of(moment, width);
  last_day timestamptz := first_day + width;
  parent text;
  child text;
begin
  if exists (select from partitions where since <= moment and moment < until) then return false; end if;
  perform pg_advisory_xact_lock(hashtext('decilog.partitions'));
  if exists (select from partitions where since <= moment and moment < until) then return false; end if;
  first_day := greatest(first_day, (select max(until) from partitions where until <= moment));
  last_day := least(last_day, (select min(since) from partitions where since > moment));

  foreach parent in array '{request_rows,decision_rows}'::text[] loop
    child := parent || to_char(first_day, '_YYYYMMDD');
    -- Unlike CREATE TABLE ... PARTITION OF, attaching blocks no reader or writer.
    execute format('create table %I (like %I)', child, parent);
    if parent = 'request_rows' then perform declare_references_rare(child::regclass); end if;
    perform keep_text_out_of_statistics(child::regclass);
    execute format('comment on table %I is %L', child, 'Some weeks of ' || parent || '.');
    execute format('alter table %I attach partition %I for values from (%L) to (%L)', parent, child, first_day, last_day);
  end loop;
  return true;
end $$;
comment on function ensure_week is 'Creates partitions for the week (Monday to Sunday, UTC) that holds a moment, or for the free weeks around it too, and says whether they were missing.';

create or replace function drop_rows_before(monday timestamptz) returns void
language plpgsql set search_path = decilog set lock_timeout = '5s' as $$
declare
  kept_since timestamptz := coalesce((select min(since) from partitions where until > monday), monday);
  ended text := (select string_agg(format('request_rows_%s, decision_rows_%1$s', suffix), ', ') from partitions where until <= monday);
begin
  if kept_since < monday then
    delete from decision_rows where ts >= kept_since and ts < monday;
    delete from request_rows where ts >= kept_since and ts < monday;
  end if;
  if ended is null then return; end if;
  -- Everyone queues behind a DROP that waits for a long query, so it gives up quickly and the next upkeep tries again.
  set local lock_timeout = '500ms';
  execute 'drop table ' || ended;
end $$;
comment on function drop_rows_before is 'Removes the calls and decisions from before the start of a week. Their summaries are the caller''s to remove.';
