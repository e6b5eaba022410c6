create or replace function request_tallies(since timestamptz, until timestamptz, step interval, projects text[])
returns setof request_hours
language plpgsql stable set search_path = decilog set jit = off set plan_cache_mode = force_custom_plan
set work_mem = '64MB' as $$
declare
  p record := period(since, until, step);
  ends call_fact[] := array(
    select f from facts_of_calls(p.since, p.hours_since) f union all select f from facts_of_calls(p.hours_until, p.until) f
  );
begin
  return query
  select step_of(ts, p.step), project, upstream, model_served, key_name, calls, unpriced_calls, questions_asked,
    input_tokens, output_tokens, cost_usd, latencies, unread_calls
  from (
    select h.* from request_hours h where ts >= p.hours_since and ts < p.hours_until
    union all
    select t.* from tally_calls(ends, least(p.step, '1 hour')) t
  ) tallies
  where projects is null or project = any (projects);
end $$;
comment on function request_tallies is 'The rows to add up for a period''s calls.';

create or replace function request_totals(
  since timestamptz default null, until timestamptz default null, step interval default null, projects text[] default null
) returns table (
  ts timestamptz, project text, upstream text, model_served text, key_name text, calls bigint, unpriced_calls bigint,
  input_tokens bigint, output_tokens bigint, cost_usd float8, unread_calls bigint
) stable
begin atomic
  select ts, project, upstream, model_served, key_name, sum(calls), sum(unpriced_calls), sum(input_tokens), sum(output_tokens),
    case when sum(calls) > sum(unpriced_calls) then sum(cost_usd) end, sum(unread_calls)
  from request_tallies(since, until, step, projects)
  group by 1, 2, 3, 4, 5 order by 1, 2, 3, 4, 5;
end;
comment on function request_totals is 'Calls, tokens and cost for each step, project, upstream, served model and key.';

create or replace function request_latency(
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
