-- A histogram is one numeric with twelve digits to a bin: 3000000000002 is two in bin 0 and three in bin 1.
-- Postgres's own +, - and sum() then merge histograms, many times faster than it can add arrays.
create or replace function one_in(bin integer) returns numeric immutable parallel safe
return ('1e' || (12 * bin)::text)::numeric;
comment on function one_in is 'A histogram with a count of one in one bin.';

create or replace function bins(histogram numeric) returns table (bin integer, count bigint)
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

create or replace function probability_edges() returns float8[] immutable parallel safe
return '{0,.05,.1,.15,.2,.25,.3,.35,.4,.45,.5,.55,.6,.65,.7,.75,.8,.85,.9,.93,.95,.96,.97,.98,.99,.995,.999}'::float8[];
comment on function probability_edges is 'Where each bin of probability starts: every twentieth, and every threshold.';

create or replace function probability_bin(probability float8) returns integer immutable parallel safe
return width_bucket(probability, probability_edges()) - 1;
comment on function probability_bin is 'The bin that a probability falls in.';

create or replace function bin_floor(bin integer) returns float8 immutable parallel safe
return (probability_edges())[bin + 1];
comment on function bin_floor is 'The lowest probability of a bin.';

-- Each bin is 4% wider than the last, so its middle is within 2% of any latency in it. Bin 0 is 0.01 ms or less.
create or replace function latency_bin(latency_ms float8) returns integer immutable parallel safe
return case when latency_ms > 0.01 then round(ln(least(latency_ms, 1e9) / 0.01) / ln(1.04::float8)) when latency_ms <= 0.01 then 0 end;
comment on function latency_bin is 'The bin that a latency falls in.';

create or replace function bin_latency(bin integer) returns float8 immutable parallel safe
return 0.01 * 1.04::float8 ^ bin;
comment on function bin_latency is 'The latency in the middle of a bin, in milliseconds.';

-- Options from this index on share one bin, which keeps a histogram under 7 kB.
create or replace function last_answer_bin() returns integer immutable parallel safe return 1000;
comment on function last_answer_bin is 'The bin of decision_hours.answers that holds all further options.';

create or replace function coarse_bin(probability float8, bin_count integer) returns integer immutable parallel safe
return least(floor(probability::numeric * bin_count), bin_count - 1);
comment on function coarse_bin is 'Which of so many equal bins holds a probability. A bin holds its lower edge; the last also holds 1.';

-- Making a numeric from text is the dearest part of a tally, so the usual ones are constants.
create or replace function probability_ones() returns numeric[] immutable parallel safe
return array(select one_in(bin) from generate_series(0, probability_bin(1)) bin);
comment on function probability_ones is 'one_in for each bin of probability, in order.';

create or replace function one_answer(answer_index integer) returns numeric immutable parallel safe
return case answer_index when 0 then one_in(0) when 1 then one_in(1) else one_in(least(answer_index, last_answer_bin())) end;
comment on function one_answer is 'A histogram of answers with a count of one for this one.';
