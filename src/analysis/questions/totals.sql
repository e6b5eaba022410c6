create or replace function decision_tallies(
  since timestamptz, until timestamptz, step interval, projects text[], question text, model text
) returns table (
  ts timestamptz, project text, question_id text, question_name text, type text, model_alias text, model_served text,
  decisions bigint, delivered bigint, refusals bigint, unpriced bigint, cost_usd float8, probabilities numeric, answers numeric
) language plpgsql stable set search_path = decilog set jit = off set plan_cache_mode = force_custom_plan
set work_mem = '64MB' as $$
declare
  p record := period(since, until, step);
  -- As constants, the ids let the planner tell a busy question from a rare one.
  series_ids bigint[] := case when question is not null then
    array(select series_id from series_matching(projects, question, model)) end;
begin
  return query
  select step_of(t.ts, p.step), s.project, s.question_id, s.question_name, s.type, s.model_alias, s.model_served,
    t.decisions, t.delivered, t.refusals, t.unpriced, t.cost_usd, t.probabilities, t.answers
  from (
    select * from decision_hours h where h.ts >= p.hours_since and h.ts < p.hours_until
    union all select * from decision_tallies_between(p.since, p.hours_since, p.step, series_ids)
    union all select * from decision_tallies_between(p.hours_until, p.until, p.step, series_ids)
  ) t
  join series_matching(projects, question, model) s using (series_id)
  where series_ids is null or t.series_id = any (series_ids);
end $$;
comment on function decision_tallies is 'The rows to add up for a period''s decisions.';

create or replace function question_totals(
  question text default null, since timestamptz default null, until timestamptz default null, step interval default null,
  projects text[] default null, model text default null
) returns table (
  ts timestamptz, project text, question_id text, question_name text, type text, model_served text,
  decisions bigint, delivered bigint, refusals bigint, unpriced_decisions bigint, cost_usd float8
) stable set work_mem = '64MB'
begin atomic
  select ts, project, question_id, min(question_name), min(type), model_served, sum(decisions), sum(delivered), sum(refusals),
    sum(unpriced), case when sum(decisions) > sum(unpriced) then sum(cost_usd) end
  from decision_tallies(since, until, step, projects, question, model)
  group by ts, project, question_id, model_served
  order by ts, sum(decisions) desc, project, question_id, model_served;
end;
comment on function question_totals is 'Decisions and their share of the cost for each step, project, wording and served model.';

-- The settings make it walk back from the newest row, and not read a busy question's whole history.
create or replace function question_latency(
  question text, since timestamptz default null, until timestamptz default null,
  projects text[] default null, model text default null
) returns table (
  project text, question_id text, model_served text, latency_sample bigint, p50_ms float8, p95_ms float8, p99_ms float8
) stable set jit = off set work_mem = '64MB' set enable_bitmapscan = off set random_page_cost = 1
begin atomic
  select project, question_id, model_served, count(latency_ms),
    percentile_cont(0.5) within group (order by latency_ms),
    percentile_cont(0.95) within group (order by latency_ms),
    percentile_cont(0.99) within group (order by latency_ms)
  from (
    select s.project, s.question_id, s.model_served, d.*,
      row_number() over (partition by s.project, s.question_id, s.model_served order by d.ts desc) as age
    from series_matching(projects, question, model) s
    cross join lateral (
      select decision_id, ts from decision_rows
      where series_id = s.series_id and ts >= coalesce(since, '-infinity') and ts < coalesce(until, 'infinity')
      order by ts desc limit 10000
    ) d
  ) latest
  cross join lateral (
    select latency_ms from request_rows r where r.ts = latest.ts and r.request_id = request_of(latest.decision_id) offset 0
  ) r
  where age <= 10000
  group by project, question_id, model_served;
end;
comment on function question_latency is 'Percentiles of latency over the period''s latest 10,000 decisions of each wording and served model.';
