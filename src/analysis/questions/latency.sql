create or replace function series_in_use(pool_ids uuid[], since timestamptz, until timestamptz) returns bigint[]
language plpgsql stable set search_path = decilog set plan_cache_mode = force_custom_plan set enable_nestloop = on as $$
begin
  if pool_ids = '{}' then return '{}'; end if;
  return array(
    select distinct series_id from decision_hours join series using (series_id)
    where pool_id = any (pool_ids) and ts >= hour_of(since) and ts < coalesce(until, 'infinity')
  );
end $$;
comment on function series_in_use is 'The series of these pools that have decisions in the hours of a period.';

-- The summaries say from which hour on a section has its latest 10,000 decisions, so no earlier row is read.
create or replace function question_latency(
  question text, since timestamptz default null, until timestamptz default null,
  projects text[] default null, model text default null
) returns table (
  project text, question_id text, model_served text, latency_sample bigint, p50_ms float8, p95_ms float8, p99_ms float8,
  question_name text, section uuid
) language plpgsql stable set search_path = decilog set jit = off set work_mem = '64MB' set random_page_cost = 1
set plan_cache_mode = force_custom_plan set enable_nestloop = off as $$
#variable_conflict use_column
declare
  sample_size constant integer := 10000;
  one record;
  request_ids uuid[];
begin
  for one in
    with hours as (
      select section, ts, sum(sum(decisions)) over (partition by section order by ts desc) - sum(decisions) as later
      from section_tallies(question, since, until, '1 hour', projects, model) group by section, ts
    )
    select section, project, question_name, question_id, model_served, greatest(since, min(first_hour)) as since,
      array_agg(series_id) as series_ids, array_remove(array_agg(pool_id), null) as pool_ids
    from (select section, min(ts) as first_hour from hours where later < sample_size group by section) h
    join question_parts(question, projects, model) using (section)
    group by section, project, question_name, question_id, model_served
  loop
    one.series_ids := array_remove(one.series_ids, null) || series_in_use(one.pool_ids, one.since, until);
    request_ids := array(
      select request_of(decision_id) from (
        select decision_id from decision_rows d
        where d.ts >= one.since and d.ts < coalesce(until, 'infinity') and d.series_id = any (one.series_ids)
        order by d.ts desc limit sample_size
      ) latest
    );
    return query
    select one.project, one.question_id, one.model_served, count(latency_ms),
      percentile_cont(0.5) within group (order by latency_ms),
      percentile_cont(0.95) within group (order by latency_ms),
      percentile_cont(0.99) within group (order by latency_ms),
      one.question_name, one.section
    from unnest(request_ids) id join calls_by_id(request_ids) r on r.request_id = id
    having count(*) > 0;
  end loop;
end $$;
comment on function question_latency is 'Percentiles of latency over the period''s latest 10,000 decisions of each section.';
