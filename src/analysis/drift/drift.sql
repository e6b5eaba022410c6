create or replace function drift(question text default null, until timestamptz default null, projects text[] default null)
returns table (
  project text, question_id text, question_name text, model_requested text, baseline_decisions bigint,
  recent_decisions bigint, probability_psi float8, answer_psi float8, psi float8, shifted boolean, what text, model_served text
) stable set jit = off set work_mem = '64MB'
begin atomic
  with edges as (
    select ending, period_edge(ending - interval '24 hours', round_up => false) as split,
      hour_of(ending - interval '168 hours') + interval '1 hour' as second_day
    from coalesce(until, now()) ending
  ), tallies as (
    select project, question_id, question_name, type, model_alias, model_served, side, sum(delivered) as delivered,
      sum(delivered - refusals) as answered, sum(probabilities) as probabilities, sum(answers) as answers
    from edges
    cross join lateral (
      values ('week ago', ending - interval '192 hours', second_day), ('between', second_day, split), ('recent', split, ending)
    ) as sides (side, first, last)
    cross join section_tallies(question, first, last, null, projects, null)
    group by 1, 2, 3, 4, 5, 6, 7
  ), windows as (
    select project, question_id, question_name, type, model_alias, name,
      (array_agg(model_served order by delivered desc))[1] as model_served,
      row(sum(delivered), sum(answered), sum(probabilities), sum(answers))::drift_window as counts
    from tallies
    join (values ('week ago', 'week ago'), ('week ago', 'baseline'), ('between', 'baseline'), ('recent', 'recent')) parts (side, name)
      using (side)
    group by 1, 2, 3, 4, 5, 6
  ), questions as (
    select project, question_id, question_name, type, model_alias, (array_agg(model_served order by name <> 'recent'))[1] as model_served,
      count(distinct model_served) filter (where name <> 'week ago') > 1 as is_new_model,
      (array_agg(counts) filter (where name = 'baseline'))[1] as baseline,
      (array_agg(counts) filter (where name = 'recent'))[1] as recent,
      (array_agg(counts) filter (where name = 'week ago'))[1] as week_ago
    from windows group by 1, 2, 3, 4, 5
  )
  select project, question_id, question_name, model_alias, coalesce((baseline).answered, 0), coalesce((recent).answered, 0),
    by_probability, by_answer, greatest(by_probability, by_answer), case when is_tested then what is not null end, what, model_served
  from questions
  left join lateral (
    select probability_psi((baseline).probabilities, (recent).probabilities) as by_probability,
      answer_psi((baseline).answers, (recent).answers) as by_answer
    where (baseline).answered >= 500 and (recent).answered >= 500
    offset 0
  ) figures on true
  left join lateral (
    select true as is_tested, describe_shift(question_id, type, baseline, recent, week_ago, is_new_model) as what
    where (baseline).delivered >= 500 and (recent).delivered >= 500
    offset 0
  ) shift on true
  order by 6 desc, project, question_id, model_alias, question_name;
end;
comment on function drift is 'The last 24 hours against the 7 days before, for each version of a question and requested model. psi and shifted are null unless each holds 500 decisions.';
