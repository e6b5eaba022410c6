create or replace function drop_weeks_before(moment timestamptz) returns integer
language plpgsql set search_path = decilog set timezone = 'UTC' set lock_timeout = '5s' as $$
declare
  monday timestamptz := date_trunc('week', moment);
  expired text[];
  series_ids bigint[];
begin
  expired := array(
    select tablename from pg_tables
    where schemaname = 'decilog' and tablename ~ '^(request|decision)_rows_\d{8}$'
      and right(tablename, 8) < to_char(monday, 'YYYYMMDD')
    order by tablename
  );
  if expired = '{}' then return 0; end if;

  perform expire_outcomes(null, monday);
  perform lock_records(exclusive => true);
  delete from labels where ts < monday;
  delete from request_hours where ts < monday;
  with gone as (delete from decision_hours where ts < monday returning series_id)
  select array_agg(distinct series_id) into series_ids from gone;
  perform drop_unused_series(series_ids);
  -- Everyone queues behind a DROP that waits for a long query, so it gives up quickly and the next upkeep tries again.
  set local lock_timeout = '500ms';
  execute 'drop table ' || array_to_string(expired, ', ');
  return cardinality(expired) / 2;
end $$;
comment on function drop_weeks_before is 'Drops every week that ended by a moment, with what refers to it, and counts them.';
