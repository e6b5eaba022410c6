create or replace function psi(baseline bigint[], recent bigint[]) returns float8 immutable parallel safe
return (
  select sum((actual - expected) * ln(actual / expected))
  from (
    select (was + 0.5::float8) / sum(was + 0.5::float8) over () as expected,
      (now + 0.5::float8) / sum(now + 0.5::float8) over () as actual
    from unnest(baseline, recent) as counts (was, now)
  ) shares
);
comment on function psi is 'The population stability index of two lists of counts, with 0.5 added to each count.';

create or replace function probability_psi(baseline numeric, recent numeric) returns float8 stable strict parallel safe
return (
  select psi(array_agg(was), array_agg(now))
  from (
    select sum(was)::bigint as was, sum(now)::bigint as now
    from (
      select generate_series(0, 9) as tenth, 0 as was, 0 as now
      union all select coarse_bin(bin_floor(bin), 10), count, 0 from bins(baseline)
      union all select coarse_bin(bin_floor(bin), 10), 0, count from bins(recent)
    ) counts
    group by tenth
  ) tenths
);
comment on function probability_psi is 'PSI of two histograms of probability, over ten equal bins.';

create or replace function answer_psi(baseline numeric, recent numeric) returns float8 stable strict parallel safe
return (
  select psi(array_agg(was), array_agg(now))
  from (
    select sum(was)::bigint as was, sum(now)::bigint as now
    from (
      select null::integer as bin, 0 as was, 0 as now
      union all select bin, count, 0 from bins(baseline)
      union all select bin, 0, count from bins(recent)
    ) counts
    left join (select bin from bins(baseline) order by count desc, bin limit 9) commonest using (bin)
    group by commonest.bin
  ) categories
);
comment on function answer_psi is 'PSI of two histograms of answers, over the baseline''s nine commonest and "other".';
