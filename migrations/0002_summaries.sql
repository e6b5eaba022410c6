-- Hourly summaries. Every measure is a sum, so a write adds to them and an erasure subtracts.

-- A histogram is one numeric with twelve digits to a bin: 3000000000002 is two in bin 0 and three in bin 1.
-- Postgres's own +, - and sum() then merge histograms, many times faster than it can add arrays.
create function one_in(bin integer) returns numeric immutable parallel safe
return ('1e' || (12 * bin)::text)::numeric;
comment on function one_in is 'A histogram with a count of one in one bin.';

create function bins(histogram numeric) returns table (bin integer, count bigint)
stable strict parallel safe rows 20
begin atomic
  select bin, count
  from (
    select bin, encode(substr(digits, length(digits) - 12 * bin - 11, 12), 'escape')::bigint as count
    from convert_to(histogram::text, 'UTF8') digits, generate_series(0, (length(digits) - 1) / 12) bin
  ) all_bins
  where count > 0;
end;
comment on function bins is 'The bins of a histogram that are not empty, numbered from 0.';

create function probability_edges() returns float8[] immutable parallel safe
return '{0,.05,.1,.15,.2,.25,.3,.35,.4,.45,.5,.55,.6,.65,.7,.75,.8,.85,.9,.93,.95,.96,.97,.98,.99,.995,.999}'::float8[];
comment on function probability_edges is 'Where each bin of probability starts: every twentieth, and every threshold.';

create function probability_bin(probability float8) returns integer immutable parallel safe
return width_bucket(probability, probability_edges()) - 1;
comment on function probability_bin is 'The bin that a probability falls in.';

create function bin_floor(bin integer) returns float8 immutable parallel safe
return (probability_edges())[bin + 1];
comment on function bin_floor is 'The lowest probability of a bin.';

-- Each bin is 4% wider than the last, so its middle is within 2% of any latency in it. Bin 0 is 0.01 ms or less.
create function latency_bin(latency_ms float8) returns integer immutable parallel safe
return case when latency_ms > 0.01 then round(ln(least(latency_ms, 1e9) / 0.01) / ln(1.04::float8)) when latency_ms <= 0.01 then 0 end;
comment on function latency_bin is 'The bin that a latency falls in.';

create function bin_latency(bin integer) returns float8 immutable parallel safe
return 0.01 * 1.04::float8 ^ bin;
comment on function bin_latency is 'The latency in the middle of a bin, in milliseconds.';

create function hour_of(moment timestamptz) returns timestamptz immutable parallel safe
return date_bin('1 hour', moment, timestamptz '2001-01-01 00:00+00');
comment on function hour_of is 'The start of the UTC hour that holds a moment.';

create table request_hours (
  ts timestamptz not null,
  project text not null,
  upstream text not null,
  model_served text,
  key_name text,
  calls bigint not null,
  unpriced_calls bigint not null,
  questions_asked bigint not null,
  input_tokens numeric not null,
  output_tokens numeric not null,
  cost_usd float8 not null,
  latencies numeric not null,
  unique nulls not distinct (ts, project, upstream, model_served, key_name)
) with (fillfactor = 70);
comment on table request_hours is 'requests summed by the hour. Read it through request_totals and request_latency.';

create function request_tally(r request_rows) returns request_hours immutable parallel safe
return row(r.ts, r.project, r.upstream, r.model_served, r.key_name, 1, (r.cost_usd is null)::integer, r.question_count,
  coalesce(r.input_tokens, 0), coalesce(r.output_tokens, 0), coalesce(r.cost_usd, 0),
  coalesce(one_in(latency_bin(r.latency_ms)), 0))::request_hours;
comment on function request_tally is 'What one call adds to request_hours.';

create function add_request_tallies(tallies request_hours[], times integer) returns void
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

create table decision_hours (
  ts timestamptz not null,
  series_id bigint not null,
  decisions bigint not null,
  delivered bigint not null,
  refusals bigint not null,
  unpriced bigint not null,
  cost_usd float8 not null,
  probabilities numeric not null,
  answers numeric not null,
  lowest float8,
  highest float8,
  primary key (series_id, ts)
) with (fillfactor = 70);
create index on decision_hours (ts);
comment on table decision_hours is 'decisions summed by the hour. refusals and the two histograms count delivered ones only.';
comment on column decision_hours.lowest is 'With highest, bounds on probability for skipping hours. An erasure does not narrow them.';

-- Options from this index on share one bin, which keeps a histogram under 7 kB.
create function last_answer_bin() returns integer immutable parallel safe return 1000;
comment on function last_answer_bin is 'The bin of decision_hours.answers that holds all further options.';

create function decision_tally(
  ts timestamptz, series_id bigint, delivered boolean, probability float8, answer_index integer, cost_usd float8
) returns decision_hours immutable parallel safe
return row(ts, series_id, 1, delivered::integer, (delivered and probability is null)::integer,
  (cost_usd is null)::integer, coalesce(cost_usd, 0),
  case when delivered and probability is not null then one_in(probability_bin(probability)) else 0 end,
  case when delivered and probability is not null then one_in(least(answer_index, last_answer_bin())) else 0 end,
  probability, probability
)::decision_hours;
comment on function decision_tally is 'What one decision adds to decision_hours.';

create function add_decision_tallies(tallies decision_hours[], times integer) returns void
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
