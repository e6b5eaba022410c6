create or replace function answer_mix(
  question text, since timestamptz default null, until timestamptz default null, step interval default null,
  projects text[] default null, model text default null
) returns table (
  ts timestamptz, project text, question_id text, model_served text, answer_index integer, answer text,
  decisions bigint, share float8
) stable set jit = off
begin atomic
  select ts, project, question_id, model_served, bin,
    case when bin < last_answer_bin() then answer_text(t.type, q.definition, bin) end,
    count, count / answered::float8
  from (
    select ts, project, question_id, type, model_served, sum(answers) as answers, sum(delivered - refusals) as answered
    from decision_tallies(since, until, step, projects, question, model) group by 1, 2, 3, 4, 5
  ) t
  left join questions q using (question_id)
  cross join bins(answers)
  order by 1, 2, 3, 4, 5;
end;
comment on function answer_mix is 'How often each answer was the likeliest, for each step, project, wording and served model.';

create or replace function probability_histogram(
  question text, since timestamptz default null, until timestamptz default null,
  projects text[] default null, model text default null
) returns table (project text, question_id text, model_served text, low float8, high float8, decisions bigint)
stable set jit = off
begin atomic
  select project, question_id, model_served, twentieth / 20.0, (twentieth + 1) / 20.0,
    coalesce(sum(count) filter (where coarse_bin(bin_floor(bin), 20) = twentieth), 0)
  from (
    select project, question_id, model_served, sum(probabilities) as probabilities
    from decision_tallies(since, until, null, projects, question, model) group by 1, 2, 3
  ) t
  cross join bins(probabilities)
  cross join generate_series(0, 19) twentieth
  group by project, question_id, model_served, twentieth
  order by project, question_id, model_served, twentieth;
end;
comment on function probability_histogram is 'The likeliest answer''s probability in 20 equal bins, for each project, wording and served model.';
