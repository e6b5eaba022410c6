-- Every measure of a summary is a sum, so a write adds to it and an erasure subtracts.

create type call_fact as (
  ts timestamptz, project text, upstream text, model_served text, key_name text, question_count integer,
  input_tokens bigint, output_tokens bigint, cost_usd float8, latency_ms float8, unread text, shadow_of uuid,
  tags jsonb, tags_erased boolean
);

create or replace function facts_of_calls(since timestamptz, until timestamptz, ids uuid[] default null)
returns setof call_fact language plpgsql stable set search_path = decilog set jit = off set plan_cache_mode = force_custom_plan as $$
begin
  if (since < until) is not true then return; end if;
  return query
  select ts, project, upstream, model_served, key_name, question_count, input_tokens, output_tokens, cost_usd,
    latency_ms, unread, shadow_of, tags, tags_erased
  from request_rows where ts >= since and ts < until and (ids is null or request_id = any (ids));
end $$;
comment on function facts_of_calls is 'What the summaries count of the stored calls of a period, or of some of them.';

create or replace function tally_calls(facts call_fact[], step interval) returns setof request_hours stable
begin atomic
  select step_of(ts, step), project, upstream, model_served, key_name, count(*), count(*) - count(cost_usd),
    sum(question_count), coalesce(sum(input_tokens), 0), coalesce(sum(output_tokens), 0), coalesce(sum(cost_usd), 0),
    -- Nobody waited for a shadow.
    coalesce(sum(one_in(latency_bin(latency_ms))) filter (where shadow_of is null), 0),
    count(unread)
  from unnest(facts) group by 1, 2, 3, 4, 5;
end;
comment on function tally_calls is 'Sums calls for each step, project, upstream, served model and key.';

create or replace function tally_tags(facts call_fact[]) returns setof tag_days stable
begin atomic
  select day, count(*), count(*) - count(cost_usd), count(unread), tags_erased, project, key, value, coalesce(sum(cost_usd), 0)
  from (
    select step_of(ts, '1 day') as day, coalesce(tags_erased, false) as tags_erased, project, tags, unread, cost_usd::numeric
    from unnest(facts) offset 0
  ) calls
  cross join lateral (select '' as key, '' as value union all select key, value from jsonb_each_text(tags) where tags is not null) tag
  group by day, tags_erased, project, key, value;
end;
comment on function tally_tags is 'Sums calls for each day, project and tag.';

-- In key order, so that two writers cannot deadlock.
create or replace function add_calls(facts call_fact[], times integer) returns void
language plpgsql set search_path = decilog as $$
begin
  insert into request_hours as h (ts, project, upstream, model_served, key_name, calls, unpriced_calls, unread_calls,
    questions_asked, input_tokens, output_tokens, cost_usd, latencies)
  select ts, project, upstream, model_served, key_name, times * calls, times * unpriced_calls, times * unread_calls,
    times * questions_asked, times * input_tokens, times * output_tokens, times * cost_usd, times * latencies
  from tally_calls(facts, '1 hour') order by 1, 2, 3, 4, 5
  on conflict (ts, project, upstream, model_served, key_name) do update set
    calls = h.calls + excluded.calls,
    unpriced_calls = h.unpriced_calls + excluded.unpriced_calls,
    unread_calls = h.unread_calls + excluded.unread_calls,
    questions_asked = h.questions_asked + excluded.questions_asked,
    input_tokens = h.input_tokens + excluded.input_tokens,
    output_tokens = h.output_tokens + excluded.output_tokens,
    cost_usd = h.cost_usd + excluded.cost_usd,
    latencies = h.latencies + excluded.latencies;

  insert into tag_days as d (tag_key, tag_value, ts, project, tags_erased, calls, unpriced_calls, unread_calls, cost_usd)
  select tag_key, tag_value, ts, project, tags_erased, times * calls, times * unpriced_calls, times * unread_calls, times * cost_usd
  from tally_tags(facts) order by 1, 2, 3, 4, 5
  on conflict (tag_key, tag_value, ts, project, tags_erased) do update set
    calls = d.calls + excluded.calls,
    unpriced_calls = d.unpriced_calls + excluded.unpriced_calls,
    unread_calls = d.unread_calls + excluded.unread_calls,
    cost_usd = d.cost_usd + excluded.cost_usd;
end $$;
comment on function add_calls is 'Adds calls to request_hours and tag_days, or with times = -1 takes them out.';

create or replace function summarize_calls(request_ids uuid[], times integer) returns void
language plpgsql set search_path = decilog set jit = off set work_mem = '64MB' as $$
declare
  facts call_fact[] := array(select f from span_of(request_ids) s, facts_of_calls(s.since, s.until, request_ids) f);
begin
  perform add_calls(facts, times);
  if times > 0 then return; end if;
  delete from request_hours where calls = 0 and ts = any (array(select distinct hour_of(ts) from unnest(facts)));
  -- With the whole key, each row is one probe however many tags its day has.
  delete from tag_days where ctid = any (array(
    select (select ctid from tag_days d where d.calls = 0
      and (d.tag_key, d.tag_value, d.ts, d.project, d.tags_erased) = (t.tag_key, t.tag_value, t.ts, t.project, t.tags_erased))
    from tally_tags(facts) t
  ));
end $$;
comment on function summarize_calls is 'Adds stored calls to their summaries, or with times = -1 takes them out.';
