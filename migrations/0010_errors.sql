-- Calls that the upstream failed. They have no row in requests, only a count.

create table error_counts (
  count_id uuid primary key,
  ts timestamptz not null,
  project text not null,
  upstream text not null,
  reason text not null,
  code integer not null,
  calls bigint not null
) with (fillfactor = 70);
create index on error_counts (ts);
comment on table error_counts is 'One process''s count of one kind of failure within one hour. Read it through error_totals.';
comment on column error_counts.ts is 'When the first of them happened.';

create function store_error_counts(counts error_counts[]) returns void
language plpgsql set search_path = decilog as $$
begin
  perform lock_records(exclusive => false);
  insert into error_counts as known
  select * from unnest(counts) where erased_part(ts, project, null, null) is null order by count_id
  on conflict (count_id) do update set calls = excluded.calls where excluded.calls > known.calls;
end $$;
comment on function store_error_counts is 'Stores counts that only grow, so a repeat changes nothing.';

create function error_totals(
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
