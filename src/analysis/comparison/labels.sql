create type pair_label as (
  decision_id uuid,
  disagrees boolean,
  label_index integer,
  model_probability float8,
  candidate_probability float8,
  -- Null where the decision was drawn and left without a label.
  model_right boolean,
  candidate_right boolean,
  -- It is part of a plain random sample; or of a random sample of the disagreements.
  is_random boolean,
  is_drawn_against boolean
);
comment on type pair_label is 'What people have said of a pair, or were asked to say.';

create or replace function labels_of_pairs(pairs pair[], question text, since timestamptz, until timestamptz, project text)
returns setof pair_label stable
begin atomic
  with answered as materialized (
    select decision_id, candidate_id, model_answer, candidate_answer, model_probability, candidate_probability
    from unnest(pairs) where model_answer is not null and candidate_answer is not null
  ), heard as materialized (
    select decision_id, max(label_index) as label_index, bool_or(is_random) as is_random, bool_or(is_drawn) as is_drawn
    from (
      select decision_id, label_index, false as is_random, false as is_drawn
      from section_labels(question, since, until, array[project], null)
      union all
      select decision_id, label_index, true, false from random_labels(question, since, until, array[project], null) where uniform
      union all
      select decision_id, label_index, false, true
      from against_draws(question, (pairs[1]).candidate, since, until, array[project], null) where section = (pairs[1]).section
    ) as said
    group by decision_id
  ), labelled as (
    select distinct on (p.decision_id) p.decision_id, p.model_answer, p.candidate_answer, p.model_probability,
      p.candidate_probability, coalesce(own.label_index, other.label_index) as label_index,
      coalesce(own.is_random, false) or coalesce(other.is_random, false) as is_random, coalesce(own.is_drawn, false) as is_drawn
    from answered p
    left join heard own using (decision_id)
    left join heard other on other.decision_id = p.candidate_id
    where own.decision_id is not null or other.decision_id is not null
  )
  -- Where every one is labelled, nobody has chosen which.
  select decision_id, model_answer <> candidate_answer, label_index, model_probability, candidate_probability,
    model_answer = label_index, candidate_answer = label_index,
    is_random or count(label_index) over () = (select count(*) from answered),
    is_drawn or count(label_index) filter (where model_answer <> candidate_answer) over ()
      = (select count(*) from answered where model_answer <> candidate_answer)
  from labelled;
end;
comment on function labels_of_pairs is 'The labels and the gaps of one comparison. A label on either decision of a pair labels both.';
