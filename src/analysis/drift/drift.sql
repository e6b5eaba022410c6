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

create or replace function drift(question text default null, until timestamptz default null, projects text[] default null)
returns table (
  project text, question_id text, question_name text, model_requested text, baseline_decisions bigint,
  recent_decisions bigint, probability_psi float8, answer_psi float8, psi float8
) stable set jit = off set work_mem = '64MB'
begin atomic
  with edges as (
    select ending, period_edge(ending - interval '24 hours', round_up => false) as split
    from coalesce(until, now()) ending
  ), windows as (
    select project, question_id, min(question_name) as question_name, model_alias,
      coalesce(sum(delivered - refusals) filter (where not recent), 0) as baseline_decisions,
      coalesce(sum(delivered - refusals) filter (where recent), 0) as recent_decisions,
      sum(probabilities) filter (where not recent) as baseline_probabilities,
      sum(probabilities) filter (where recent) as recent_probabilities,
      sum(answers) filter (where not recent) as baseline_answers,
      sum(answers) filter (where recent) as recent_answers
    from edges
    cross join lateral (values (false, ending - interval '192 hours', split), (true, split, ending)) as w (recent, first, last)
    cross join decision_tallies(first, last, null, projects, question, null)
    group by project, question_id, model_alias
  )
  select project, question_id, question_name, model_alias, baseline_decisions, recent_decisions,
    by_probability, by_answer, greatest(by_probability, by_answer)
  from windows
  left join lateral (
    select probability_psi(baseline_probabilities, recent_probabilities) as by_probability,
      answer_psi(baseline_answers, recent_answers) as by_answer
    where least(baseline_decisions, recent_decisions) >= 500
    offset 0
  ) figures on true
  order by recent_decisions desc, project, question_id, model_alias;
end;
comment on function drift is 'The last 24 hours against the 7 days before, for each project, wording and requested model. psi is null unless each holds 500 decisions.';
