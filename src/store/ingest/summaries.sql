create or replace function hour_of(moment timestamptz) returns timestamptz immutable parallel safe
return date_bin('1 hour', moment, timestamptz '2001-01-01 00:00+00');
comment on function hour_of is 'The start of the UTC hour that holds a moment.';

create or replace function request_tally(r request_rows) returns request_hours immutable parallel safe
return row(r.ts, r.project, r.upstream, r.model_served, r.key_name, 1, (r.cost_usd is null)::integer, r.question_count,
  coalesce(r.input_tokens, 0), coalesce(r.output_tokens, 0), coalesce(r.cost_usd, 0),
  coalesce(one_in(latency_bin(r.latency_ms)), 0))::request_hours;
comment on function request_tally is 'What one call adds to request_hours.';

create or replace function add_request_tallies(tallies request_hours[], times integer) returns void
language plpgsql as $$
begin
  -- In key order, so that two writers cannot deadlock.
  insert into decilog.request_hours as h
  select decilog.hour_of(ts), project, upstream, model_served, key_name, times * sum(calls), times * sum(unpriced_calls),
    times * sum(questions_asked), times * sum(input_tokens), times * sum(output_tokens), times * sum(cost_usd),
    times * sum(latencies)
  from unnest(tallies) group by 1, 2, 3, 4, 5 order by 1, 2, 3, 4, 5
  on conflict (ts, project, upstream, model_served, key_name) do update set
    calls = h.calls + excluded.calls,
    unpriced_calls = h.unpriced_calls + excluded.unpriced_calls,
    questions_asked = h.questions_asked + excluded.questions_asked,
    input_tokens = h.input_tokens + excluded.input_tokens,
    output_tokens = h.output_tokens + excluded.output_tokens,
    cost_usd = h.cost_usd + excluded.cost_usd,
    latencies = h.latencies + excluded.latencies;
end $$;
comment on function add_request_tallies is 'Adds calls to request_hours, or with times = -1 takes them out.';

create or replace function decision_tally(
  ts timestamptz, series_id bigint, delivered boolean, probability float8, answer_index integer, cost_usd float8
) returns decision_hours immutable parallel safe
return row(ts, series_id, 1, delivered::integer, (delivered and probability is null)::integer,
  (cost_usd is null)::integer, coalesce(cost_usd, 0),
  case when delivered and probability is not null then one_in(probability_bin(probability)) else 0 end,
  case when delivered and probability is not null then one_in(least(answer_index, last_answer_bin())) else 0 end,
  probability, probability
)::decision_hours;
comment on function decision_tally is 'What one decision adds to decision_hours.';

create or replace function add_decision_tallies(tallies decision_hours[], times integer) returns void
language plpgsql as $$
begin
  insert into decilog.decision_hours as h
  select decilog.hour_of(ts), series_id, times * sum(decisions), times * sum(delivered), times * sum(refusals),
    times * sum(unpriced), times * sum(cost_usd), times * sum(probabilities), times * sum(answers),
    min(lowest), max(highest)
  from unnest(tallies) group by 1, 2 order by 1, 2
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
end $$;
comment on function add_decision_tallies is 'Adds decisions to decision_hours, or with times = -1 takes them out.';

create or replace function decision_tallies_of(calls request_rows[]) returns decision_hours[] stable
return array(
  select decision_tally(d.ts, d.series_id, c.delivered, d.probability, d.answer_index, cost_share(c.cost_usd, c.question_count))
  from unnest(calls) c cross join decisions_between(c.request_id, last_id_of(c.request_id), c.ts) d
);
comment on function decision_tallies_of is 'What the decisions of these calls add to decision_hours.';
