create type decision_fact as (
  decision_id uuid, ts timestamptz, series_id bigint, probability float8, answer_index integer, probabilities text,
  action text, delivered boolean, cost_usd float8
);

create or replace function facts_of_decisions(
  since timestamptz, until timestamptz, series_ids bigint[] default null, ids uuid[] default null
) returns setof decision_fact
language plpgsql stable set search_path = decilog set jit = off set plan_cache_mode = force_custom_plan
set enable_nestloop = off set enable_mergejoin = off as $$
declare
  request_ids uuid[] := requests_of(ids);
begin
  if (since < until) is not true then return; end if;
  return query
  select d.decision_id, d.ts, d.series_id, d.probability, d.answer_index, d.probabilities,
    d.action, r.delivered, cost_share(r.cost_usd, r.question_count)
  from decision_rows d
  left join request_rows r on r.ts = d.ts and same_call(r.request_id, d.decision_id) and r.ts >= since and r.ts < until
    and (ids is null or r.request_id = any (request_ids))
  where d.ts >= since and d.ts < until
    and (series_ids is null or d.series_id = any (series_ids)) and (ids is null or d.decision_id = any (ids));
end $$;
comment on function facts_of_decisions is 'What the summaries count of the stored decisions of a period, or of some of them.';

create or replace function tally_decisions(facts decision_fact[], step interval) returns setof decision_hours stable
begin atomic
  select step_of(ts, step), series_id, count(*), count(*) filter (where delivered),
    count(*) filter (where delivered and probability is null), count(*) - count(cost_usd), coalesce(sum(cost_usd), 0),
    coalesce(sum((probability_ones())[probability_bin(probability) + 1]) filter (where delivered), 0),
    coalesce(sum(one_answer(answer_index)) filter (where delivered and probability is not null), 0),
    min(probability), max(probability)
  from unnest(facts) group by 1, 2;
end;
comment on function tally_decisions is 'Sums decisions for each step and series.';

create or replace function decision_tallies_between(since timestamptz, until timestamptz, step interval, series_ids bigint[])
returns setof decision_hours language plpgsql stable set search_path = decilog set jit = off set work_mem = '64MB' as $$
declare
  facts decision_fact[] := array(select f from facts_of_decisions(since, until, series_ids) f);
begin
  return query select t.* from tally_decisions(facts, least(step, '1 hour')) t;
end $$;
comment on function decision_tallies_between is 'The decisions of a short period, read one by one and summed like decision_hours.';

create or replace function add_decisions(facts decision_fact[], times integer) returns void
language plpgsql set search_path = decilog as $$
declare
  changes decision_hours[] := array(select t from tally_decisions(facts, '1 hour') t);
begin
  -- In key order, so that two writers cannot deadlock.
  insert into decision_hours as h (ts, series_id, decisions, delivered, refusals, unpriced, cost_usd, probabilities, answers,
    lowest, highest)
  select ts, series_id, times * decisions, times * delivered, times * refusals, times * unpriced, times * cost_usd,
    times * probabilities, times * answers, lowest, highest
  from unnest(changes) order by ts, series_id
  on conflict (series_id, ts) do update set
    decisions = h.decisions + excluded.decisions,
    delivered = h.delivered + excluded.delivered,
    refusals = h.refusals + excluded.refusals,
    unpriced = h.unpriced + excluded.unpriced,
    cost_usd = h.cost_usd + excluded.cost_usd,
    probabilities = h.probabilities + excluded.probabilities,
    answers = h.answers + excluded.answers,
    lowest = least(h.lowest, excluded.lowest),
    highest = greatest(h.highest, excluded.highest);
  perform add_pool_hours(changes, times);
  if times > 0 then return; end if;
  delete from decision_hours where ctid = any (array(
    select (select ctid from decision_hours h where (h.series_id, h.ts) = (c.series_id, c.ts) and h.decisions = 0)
    from unnest(changes) c
  ));
end $$;
comment on function add_decisions is 'Adds decisions to decision_hours, or with times = -1 takes them out.';

create or replace function summarize_decisions(decision_ids uuid[], times integer) returns void
language plpgsql set search_path = decilog set jit = off set work_mem = '64MB'
set enable_seqscan = off as $$
begin
  perform add_decisions(array(select f from span_of(decision_ids) s, facts_of_decisions(s.since, s.until, ids => decision_ids) f), times);
end $$;
comment on function summarize_decisions is 'Adds stored decisions to their summaries, or with times = -1 takes them out.';
