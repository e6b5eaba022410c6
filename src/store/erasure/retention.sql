create or replace function expire_weeks_before(moment timestamptz) returns boolean
language plpgsql set search_path = decilog set timezone = 'UTC' set lock_timeout = '5s' as $$
declare
  -- A dropped table holds its locks until commit, so a long history goes twenty partitions at a time.
  monday timestamptz := least(date_trunc('week', moment), (select until from partitions order by until offset 19 limit 1));
  series_ids bigint[];
begin
  if not (
    exists (select from partitions where until <= monday)
    or exists (select from request_hours where ts < monday)
    or exists (select from failure_rows where ts < monday)
    or exists (select from error_counts where ts < monday)
    or exists (select from set_aside where least(ts_of(request_id), set_aside_at) < monday)
  ) then return false; end if;

  perform expire_outcomes(null, monday);
  perform lock_records(exclusive => true);
  delete from failure_rows where ts < monday;
  delete from error_counts where ts < monday;
  delete from set_aside where least(ts_of(request_id), set_aside_at) < monday;
  delete from erased_ids where erased_at < monday;
  delete from request_hours where ts < monday;
  delete from tag_days where ts < monday;
  perform expire_shadows(monday);
  perform expire_draws(monday);
  perform expire_questions(monday);
  with gone as (delete from decision_hours where ts < monday returning series_id)
  select array_agg(distinct series_id) into series_ids from gone;
  perform drop_unused_series(series_ids);
  perform drop_rows_before(monday);
  perform resample_text();
  return true;
end $$;
comment on function expire_weeks_before is 'Removes the oldest of the weeks that ended by a moment, with what refers to them. False if none is left.';
