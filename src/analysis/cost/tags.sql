-- Whole days come from tag_days, where the empty key stands for all calls. The two ends are read call by call.
create or replace function tag_tallies(tag text, since timestamptz, until timestamptz, projects text[])
returns table (value text, tags_erased boolean, calls bigint, unpriced_calls bigint, unread_calls bigint, cost_usd numeric)
language plpgsql stable set search_path = decilog set jit = off set plan_cache_mode = force_custom_plan
set work_mem = '64MB' as $$
#variable_conflict use_column
declare
  days_since timestamptz;
  days_until timestamptz;
begin
  select p.since, p.until into since, until from period(tag_tallies.since, tag_tallies.until, null) p;
  days_since := least(step_of(since + '1 day -1 microsecond', '1 day'), until);
  days_until := greatest(step_of(until, '1 day'), days_since);
  -- A period that runs up to the present takes the last day whole.
  if days_until < until and not exists (select 1 from request_rows where ts >= until and ts < days_until + '24 hours') then
    days_until := days_until + '24 hours';
  end if;
  return query
  with tallies as materialized (
    select case when tag_key <> '' then tag_value end collate "default" as value, tags_erased, sum(calls) as calls,
      sum(unpriced_calls) as unpriced_calls, sum(unread_calls) as unread_calls, sum(cost_usd) as cost_usd
    from tag_days
    where tag_key in (tag, '') and ts >= days_since and ts < days_until and (projects is null or project = any (projects))
    group by tag_key, tag_value, tags_erased
  )
  select value, tags_erased, calls::bigint, unpriced_calls::bigint, unread_calls::bigint, cost_usd from tallies
  union all
  select null, tags_erased, -sum(calls)::bigint, -sum(unpriced_calls)::bigint, -sum(unread_calls)::bigint, -sum(cost_usd)
  from tallies where value is not null group by tags_erased;

  return query
  select tags ->> tag, coalesce(tags_erased, false), count(*), count(*) - count(cost_usd), count(unread), sum(cost_usd)::numeric
  from request_rows
  where (ts >= since and ts < days_since or ts >= days_until and ts < until) and (projects is null or project = any (projects))
  group by 1, 2;
end $$;
comment on function tag_tallies is 'The rows to add up for each value of a tag, and with a null value for the calls without it.';

create or replace function tag_totals(
  tag text, since timestamptz default null, until timestamptz default null, projects text[] default null, max_rows integer default 20
) returns table (value text, part text, calls bigint, unpriced_calls bigint, unread_calls bigint, cost_usd float8)
stable set work_mem = '64MB'
begin atomic
  with totals as (
    select value, case when value is not null then 'tagged' when tags_erased then 'erased' else 'untagged' end as part,
      sum(calls) as calls, sum(unpriced_calls) as unpriced_calls, sum(unread_calls) as unread_calls, sum(cost_usd) as cost_usd
    from tag_tallies(tag, since, until, projects) group by 1, 2 having sum(calls) > 0
  ), ranked as (
    select value, part, calls, unpriced_calls, unread_calls, cost_usd,
      part = 'tagged' and row_number() over (partition by part order by cost_usd desc nulls last, calls desc, value) > max_rows as is_minor
    from totals
  )
  select case when not is_minor then value end, case when is_minor then 'others' else part end, sum(calls), sum(unpriced_calls),
    sum(unread_calls), case when sum(calls) > sum(unpriced_calls) then sum(cost_usd) end
  from ranked group by 1, 2 order by 6 desc nulls last, 3 desc, 1, 2;
end;
comment on function tag_totals is 'Cost for the dearest values of a tag, for its other values together, and for the untagged and erased calls.';

-- Each name is one probe of the index, however many values it has.
create or replace function tag_names(since timestamptz default null, until timestamptz default null, projects text[] default null)
returns table (name text, last_day timestamptz) stable set jit = off set enable_seqscan = off
begin atomic
  with recursive names (name) as (
    select '' collate "C"
    union all
    select (select min(tag_key) from tag_days where tag_key > name) from names where name is not null
  )
  select name, last_day from names cross join lateral (
    select ts as last_day from tag_days
    where tag_key = name and ts >= step_of(coalesce(since, '-infinity'), '1 day') and ts < coalesce(until, 'infinity')
      and (projects is null or project = any (projects))
    order by ts desc limit 1
  ) latest
  where name <> '';
end;
comment on function tag_names is 'The names of the tags that calls had on the days of a period.';
