create or replace function confusion(
  question text, since timestamptz default null, until timestamptz default null,
  projects text[] default null, model text default null
) returns table (
  project text, question_id text, model_served text, answer_index integer, answer text, outcome_index integer, outcome text,
  labelled bigint, share float8, question_name text, section uuid
) stable set jit = off
begin atomic
  select project, question_id, model_served, answer_index, answer, outcome_index, outcome, sum(labelled),
    sum(weight) / sum(sum(weight)) over (partition by section), question_name, section
  from weighted_labels(question, since, until, projects, model)
  group by section, project, question_name, question_id, model_served, answer_index, answer, outcome_index, outcome
  order by 1, 2, 3, section, 4, 6;
end;
comment on function confusion is 'The share of decisions with each answer and true outcome, from random labels.';

create or replace function class_quality(
  question text, since timestamptz default null, until timestamptz default null,
  projects text[] default null, model text default null
) returns table (
  project text, question_id text, model_served text, class_index integer, class text, labelled bigint, share float8,
  "precision" float8, precision_low float8, precision_high float8, recall float8, recall_low float8, recall_high float8,
  question_name text, section uuid
) stable set jit = off
begin atomic
  select project, question_id, model_served, class_index, class, labelled, truly / sum(truly) over (partition by section),
    agreed / nullif(answered, 0), p.low, p.high, agreed / nullif(truly, 0), r.low, r.high, question_name, section
  from (
    select section, project, question_name, question_id, model_served, class_index, class,
      sum(labelled * is_outcome) as labelled, sum(weight * is_outcome) as truly, sum(weight * (1 - is_outcome)) as answered,
      sum(weight * is_outcome * (answer_index = outcome_index)::integer) as agreed
    from weighted_labels(question, since, until, projects, model)
    cross join lateral (values (answer_index, answer, 0), (outcome_index, outcome, 1)) sides (class_index, class, is_outcome)
    group by 1, 2, 3, 4, 5, 6, 7
  ) classes
  cross join share_interval(agreed, answered) p
  cross join share_interval(agreed, truly) r
  order by 1, 2, 3, section, 4;
end;
comment on function class_quality is 'Precision and recall of each class, with 95% intervals, from random labels.';
