create or replace function answer_mix(
  question text, since timestamptz default null, until timestamptz default null, step interval default null,
  projects text[] default null, model text default null
) returns table (
  ts timestamptz, project text, question_id text, model_served text, answer_index integer, answer text,
  decisions bigint, share float8, question_name text, section uuid
) stable set jit = off set enable_nestloop = off
begin atomic
  with counts as materialized (
    select ts, section, project, question_name, question_id, type, model_served, answered, bin, count
    from (
      select ts, section, project, question_name, question_id, type, model_served, sum(answers) as answers,
        sum(delivered - refusals) as answered
      from section_tallies(question, since, until, step, projects, model) group by 1, 2, 3, 4, 5, 6, 7
    ) t
    cross join bins(answers)
  ), texts as materialized (
    select question_id, bin, case when bin < last_answer_bin() then shared_answer(question_id, type, bin) end as answer
    from counts group by question_id, type, bin
  )
  select ts, project, question_id, model_served, bin, answer, count, count / answered::float8, question_name, section
  from counts join texts using (question_id, bin)
  order by 1, 2, 3, 4, question_name, 5;
end;
comment on function answer_mix is 'How often each answer was the likeliest, for each step and section.';

create or replace function probability_histogram(
  question text, since timestamptz default null, until timestamptz default null,
  projects text[] default null, model text default null
) returns table (
  project text, question_id text, model_served text, low float8, high float8, decisions bigint, question_name text, section uuid
) stable set jit = off
begin atomic
  select project, question_id, model_served, twentieth / 20.0, (twentieth + 1) / 20.0,
    coalesce(sum(count) filter (where coarse_bin(bin_floor(bin), 20) = twentieth), 0), question_name, section
  from (
    select section, project, question_name, question_id, model_served, sum(probabilities) as probabilities
    from section_tallies(question, since, until, null, projects, model) group by 1, 2, 3, 4, 5
  ) t
  cross join bins(probabilities)
  cross join generate_series(0, 19) twentieth
  group by section, project, question_name, question_id, model_served, twentieth
  order by project, question_id, model_served, question_name, twentieth;
end;
comment on function probability_histogram is 'The likeliest answer''s probability in 20 equal bins, for each section.';
