-- Counts, cost and latency over a period. A null argument means no limit, no filter or a single step.

create function is_quiet(first_hour timestamptz, until timestamptz) returns boolean stable
return coalesce((select sum(calls + questions_asked) from request_hours where ts >= first_hour and ts < until), 0) <= 100000;
comment on function is_quiet is 'Whether these hours hold few enough rows to read one by one.';

create function period_edge(moment timestamptz, round_up boolean) returns timestamptz stable
return case
  when moment = hour_of(moment) or is_quiet(hour_of(moment), moment) then moment
  else hour_of(moment) + interval '1 hour' * round_up::integer
end;
comment on function period_edge is 'The moment itself, or a whole hour where its hour is too busy to split.';

create function period(
  inout since timestamptz, inout until timestamptz, inout step interval,
  out hours_since timestamptz, out hours_until timestamptz
) language plpgsql stable set search_path = decilog as $$
begin
  since := period_edge(coalesce(since, '-infinity'), round_up => false);
  until := period_edge(coalesce(until, 'infinity'), round_up => true);
  if step < '1 hour' and is_quiet(hour_of(since), until) then
    hours_since := until;
  else
    step := ceil(extract(epoch from step) / 3600) * interval '1 hour';
    hours_since := least(hour_of(since + '1 hour -1 microsecond'), until);
  end if;
  hours_until := greatest(hour_of(until), hours_since);
end $$;
comment on function period is 'Splits a period into whole hours, read from summaries, and two ends, read row by row.';

create function step_of(moment timestamptz, step interval) returns timestamptz immutable parallel safe
return date_bin(step, moment, timestamptz '2001-01-01 00:00+00');
comment on function step_of is 'The start of the step that holds a moment. Days and weeks start at midnight UTC.';

create function request_tallies(since timestamptz, until timestamptz, step interval, projects text[])
returns setof request_hours
language plpgsql stable set search_path = decilog set jit = off set plan_cache_mode = force_custom_plan
set work_mem = '64MB' as $$
declare
  p record := period(since, until, step);
begin
  return query
  select step_of(ts, p.step), project, upstream, model_served, key_name, calls, unpriced_calls, questions_asked,
    input_tokens, output_tokens, cost_usd, latencies
  from (
    select * from request_hours where ts >= p.hours_since and ts < p.hours_until
    union all
    select (request_tally(r)).* from request_rows r where ts >= p.since and ts < p.hours_since
    union all
    select (request_tally(r)).* from request_rows r where ts >= p.hours_until and ts < p.until
  ) tallies
  where projects is null or project = any (projects);
end $$;
comment on function request_tallies is 'The rows to add up for a period''s calls.';

create function request_totals(
  since timestamptz default null, until timestamptz default null, step interval default null, projects text[] default null
) returns table (
  ts timestamptz, project text, upstream text, model_served text, key_name text, calls bigint, unpriced_calls bigint,
  input_tokens bigint, output_tokens bigint, cost_usd float8
) stable
begin atomic
  select ts, project, upstream, model_served, key_name, sum(calls), sum(unpriced_calls), sum(input_tokens), sum(output_tokens),
    case when sum(calls) > sum(unpriced_calls) then sum(cost_usd) end
  from request_tallies(since, until, step, projects)
  group by 1, 2, 3, 4, 5 order by 1, 2, 3, 4, 5;
end;
comment on function request_totals is 'Calls, tokens and cost for each step, project, upstream, served model and key.';

create function request_latency(
  since timestamptz default null, until timestamptz default null, step interval default null, projects text[] default null
) returns table (ts timestamptz, p50_ms float8, p95_ms float8, p99_ms float8) stable
begin atomic
  select ts, p50_ms, p95_ms, p99_ms
  from (select ts, sum(latencies) as latencies from request_tallies(since, until, step, projects) group by ts) steps
  cross join lateral (
    select bin_latency(min(bin) filter (where reached >= 0.5 * total)) as p50_ms,
      bin_latency(min(bin) filter (where reached >= 0.95 * total)) as p95_ms,
      bin_latency(min(bin) filter (where reached >= 0.99 * total)) as p99_ms
    from (select bin, sum(count) over (order by bin) as reached, sum(count) over () as total from bins(latencies)) running
  ) percentiles
  order by ts;
end;
comment on function request_latency is 'Percentiles of the calls'' latency for each step, to within 2%.';

create function spend(
  since timestamptz default null, until timestamptz default null, split_by text default 'model',
  step interval default null, projects text[] default null
) returns table (
  ts timestamptz, name text, calls bigint, unpriced_calls bigint, input_tokens bigint, output_tokens bigint, cost_usd float8
) language plpgsql stable set search_path = decilog set jit = off set plan_cache_mode = force_custom_plan
set work_mem = '64MB' as $$
begin
  if split_by !~ '^(model|key|project|upstream|tag:.+)$' then
    raise invalid_parameter_value using message = 'split_by must be model, key, project, upstream or tag:<name>';
  end if;
  return query
  select step_of(r.ts, step),
    case split_by
      when 'model' then r.model_served when 'key' then r.key_name when 'project' then r.project when 'upstream' then r.upstream
      else r.tags ->> substr(split_by, 5)
    end,
    count(*), count(*) - count(r.cost_usd), sum(r.input_tokens)::bigint, sum(r.output_tokens)::bigint, sum(r.cost_usd)
  from request_rows r
  where r.ts >= coalesce(since, '-infinity') and r.ts < coalesce(until, 'infinity')
    and (projects is null or r.project = any (projects))
  group by 1, 2 order by 1, 7 desc nulls last, 2;
end $$;
comment on function spend is 'Cost by model, key, project, upstream or tag:<name>, read call by call. name is null for the untagged.';

create function series_matching(projects text[], question text, model text) returns setof series stable
begin atomic
  select * from series
  where (projects is null or project = any (projects))
    and (question is null or question_id = question or question_name = question)
    and (model is null or model_served = model);
end;
comment on function series_matching is 'The series of these projects, a question (name or id) and a served model.';

create function tallies_between(since timestamptz, until timestamptz) returns setof decision_hours stable
begin atomic
  select (decision_tally(d.ts, d.series_id, r.delivered, d.probability, d.answer_index, cost_share(r.cost_usd, r.question_count))).*
  from decision_rows d
  left join request_rows r on r.ts = d.ts and same_call(r.request_id, d.decision_id) and r.ts >= since and r.ts < until
  where d.ts >= since and d.ts < until;
end;
comment on function tallies_between is 'What each decision of a period adds to decision_hours.';

create function decision_tallies(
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
    union all select * from tallies_between(p.since, p.hours_since)
    union all select * from tallies_between(p.hours_until, p.until)
  ) t
  join series_matching(projects, question, model) s using (series_id)
  where series_ids is null or t.series_id = any (series_ids);
end $$;
comment on function decision_tallies is 'The rows to add up for a period''s decisions.';

create function question_totals(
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
create function question_latency(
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
