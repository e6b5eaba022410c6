create or replace function error_totals(
  since timestamptz default null, until timestamptz default null, step interval default null, projects text[] default null
) returns table (ts timestamptz, project text, upstream text, reason text, code integer, calls bigint) stable
begin atomic
  select step_of(ts, ceil(extract(epoch from step) / 3600) * interval '1 hour'), project, upstream, reason, code, sum(calls)
  from error_counts
  where ts >= coalesce(hour_of(since), '-infinity') and ts < coalesce(until, 'infinity')
    and (projects is null or project = any (projects))
  group by 1, 2, 3, 4, 5 order by 1, 2, 3, 4, 5;
end;
comment on function error_totals is 'Calls that the upstream failed, in whole hours, for each step, project, upstream, reason and status.';
