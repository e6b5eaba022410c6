create or replace view failures as
select request_id, ts, project, upstream, reason, code, model_requested, key_name, latency_ms, retry_after_s,
  coalesce(tags, '{}') as tags, external_ref, upstream_request_id
from failure_rows;
comment on view failures is 'One row for each forwarded call that failed.';
comment on column failures.reason is 'status, timeout, connect, reset, or in_body for an error inside a 200.';
comment on column failures.code is 'The status that the app got, or the one that an error inside a 200 names.';
comment on column failures.retry_after_s is 'How long the upstream asked the app to wait.';
call inherit_comments('failures', 'requests');

create or replace function failures_matching(
  since timestamptz, until timestamptz, projects text[], of_upstream text, of_reason text, of_code integer,
  with_tags jsonb, reference text
) returns setof failures stable
begin atomic
  select request_id, ts, project, upstream, reason, code, model_requested, key_name, latency_ms, retry_after_s,
    coalesce(tags, '{}'), external_ref, upstream_request_id
  from failure_rows
  where ts >= coalesce(since, '-infinity') and ts < coalesce(until, 'infinity')
    and (projects is null or project = any (projects))
    and (of_upstream is null or upstream = of_upstream)
    and (of_reason is null or reason = of_reason)
    and (of_code is null or code = of_code)
    and (with_tags is null or with_tags = '{}' or tags @> with_tags)
    and (reference is null or external_ref = reference);
end;
comment on function failures_matching is 'The failures that meet every filter that is not null.';

create or replace function failure_totals(
  since timestamptz default null, until timestamptz default null, step interval default null, projects text[] default null,
  of_upstream text default null, of_reason text default null, of_code integer default null, with_tags jsonb default null,
  reference text default null
) returns table (
  ts timestamptz, project text, upstream text, reason text, code integer, calls bigint, first_ts timestamptz, last_ts timestamptz
) stable
begin atomic
  select step_of(ts, step), project, upstream, reason, code, count(*), min(ts), max(ts)
  from failures_matching(since, until, projects, of_upstream, of_reason, of_code, with_tags, reference)
  group by 1, 2, 3, 4, 5 order by 1, 2, 3, 4, 5;
end;
comment on function failure_totals is 'Failed calls for each step, project, upstream, reason and code.';

create or replace function failure_tags(
  since timestamptz default null, until timestamptz default null, projects text[] default null,
  of_upstream text default null, of_reason text default null, of_code integer default null, with_tags jsonb default null,
  reference text default null, max_rows integer default 50
) returns table (name text, value text, calls bigint) stable
begin atomic
  select key, value, sum(calls)
  from (
    select tags, count(*) as calls
    from failures_matching(since, until, projects, of_upstream, of_reason, of_code, with_tags, reference) group by tags
  ) tag_sets, jsonb_each_text(tags)
  group by 1, 2 order by 3 desc, 1, 2 limit max_rows;
end;
comment on function failure_tags is 'The tags that the most failed calls had.';

create or replace function latest_failures(
  since timestamptz default null, until timestamptz default null, projects text[] default null,
  of_upstream text default null, of_reason text default null, of_code integer default null, with_tags jsonb default null,
  reference text default null, before_id uuid default null, max_rows integer default 50
) returns setof failures stable
begin atomic
  select f.* from failures_matching(since, until, projects, of_upstream, of_reason, of_code, with_tags, reference) f
  where before_id is null or (ts <= ts_of(before_id) and request_id < before_id)
  order by ts desc, request_id desc limit max_rows;
end;
comment on function latest_failures is 'The newest failures that meet every filter given. For the next page, pass the last id as before_id.';

create or replace function error_totals(
  since timestamptz default null, until timestamptz default null, step interval default null, projects text[] default null
) returns table (ts timestamptz, project text, upstream text, reason text, code integer, calls bigint) stable
begin atomic
  select step_of(ts, whole_hours(step)), project, upstream, reason, code, sum(calls)
  from (
    select ts, project, upstream, reason, code, calls from error_counts
    where ts >= coalesce(hour_of(since), '-infinity') and ts < coalesce(until, 'infinity')
      and (projects is null or project = any (projects))
    union all
    select ts, project, upstream, reason, coalesce(code, 200), calls from failure_totals(since, until, '1 hour', projects)
  ) counts
  group by 1, 2, 3, 4, 5 order by 1, 2, 3, 4, 5;
end;
comment on function error_totals is 'Failed calls for each step of whole hours, project, upstream, reason and status, with those that the first release only counted.';
