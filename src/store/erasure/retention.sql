create or replace function drop_weeks_before(moment timestamptz) returns integer
language plpgsql set search_path = decilog set timezone = 'UTC' set lock_timeout = '5s' as $$
declare
  monday timestamptz := date_trunc('week', moment);
  weeks integer;
  series_ids bigint[];
begin
  if not holds_rows_before(monday) then return 0; end if;
  weeks := (select count(distinct date_trunc('week', ts)) from request_hours where ts < monday);

  perform expire_outcomes(null, monday);
  perform lock_records(exclusive => true);
  delete from labels where ts < monday;
  delete from request_hours where ts < monday;
  delete from tag_days where ts < monday;
  with gone as (delete from decision_hours where ts < monday returning series_id)
  select array_agg(distinct series_id) into series_ids from gone;
  perform drop_unused_series(series_ids);
  perform drop_rows_before(monday);
  return greatest(weeks, 1);
end $$;
comment on function drop_weeks_before is 'Drops every week that ended by a moment, with what refers to it, and counts them.';
