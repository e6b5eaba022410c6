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

create or replace function labels_of_pairs(
  pairs pair[], question text, since timestamptz, until timestamptz, project text, model text
) returns setof pair_label stable
begin atomic
  with answered as materialized (
    -- A shadow call is no decision, and has no label of its own.
    select decision_id, case when not is_shadow then candidate_id end as candidate_id, model_answer, candidate_answer,
      model_probability, candidate_probability
    from unnest(pairs) where model_answer is not null and candidate_answer is not null
  ), sampled as materialized (
    select decision_id from (
      select model union select (pairs[1]).candidate where exists (select from answered where candidate_id is not null)
    ) as models (served), random_labels(question, since, until, array[project], served)
    where uniform
  ), drawn as materialized (
    select decision_id from against_draws(question, (pairs[1]).candidate, since, until, array[project], model)
    where section = (pairs[1]).section
  ), said as (
    select p.decision_id, model_answer, candidate_answer, model_probability, candidate_probability,
      coalesce(own.label_index, (select label_index from labels where p.candidate_id is not null and decision_id = p.candidate_id)) as label_index,
      p.decision_id in (select decision_id from sampled)
        or p.candidate_id is not null and p.candidate_id in (select decision_id from sampled) as is_random,
      p.decision_id in (select decision_id from drawn) as is_drawn
    from answered p left join labels own using (decision_id)
  ), labelled as (
    select distinct on (decision_id) decision_id, model_answer, candidate_answer, model_probability, candidate_probability,
      label_index, is_random, is_drawn
    from said where label_index is not null or is_random or is_drawn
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
