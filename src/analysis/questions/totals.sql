create or replace function question_totals(
  question text default null, since timestamptz default null, until timestamptz default null, step interval default null,
  projects text[] default null, model text default null
) returns table (
  ts timestamptz, project text, question_id text, question_name text, type text, model_served text,
  decisions bigint, delivered bigint, refusals bigint, unpriced_decisions bigint, cost_usd float8, section uuid
) stable set work_mem = '64MB'
begin atomic
  select ts, project, question_id, question_name, min(type), model_served, sum(decisions), sum(delivered), sum(refusals),
    sum(unpriced), case when sum(decisions) > sum(unpriced) then sum(cost_usd) end, section
  from section_tallies(question, since, until, step, projects, model)
  group by ts, section, project, question_name, question_id, model_served
  order by ts, sum(decisions) desc, project, question_id, model_served, question_name;
end;
comment on function question_totals is 'Decisions and their share of the cost for each step and section.';

create or replace function question_list(
  since timestamptz default null, until timestamptz default null, projects text[] default null, max_rows integer default 100
) returns table (
  project text, question_name text, question text, question_id text, type text, wording text, wordings integer,
  dynamic boolean, members integer, models text[], decisions bigint, refusals bigint, unpriced_decisions bigint,
  cost_usd float8, all_questions bigint, all_decisions bigint
) stable set jit = off set work_mem = '64MB'
begin atomic
  with sections as (
    select project, question_name, coalesce(nullif(question_name, ''), question_id) as question, question_id, type, model_served,
      max(ts) as latest, sum(decisions) as decisions, sum(refusals) as refusals, sum(unpriced) as unpriced, sum(cost_usd) as cost_usd,
      sum(sum(decisions)) over (partition by project, question_name, coalesce(nullif(question_name, ''), question_id), model_served) as of_model
    from section_tallies(null, since, until, '1 hour', projects, null)
    group by project, question_name, question_id, type, model_served
  ), busiest as (
    select project, question_name, question, (array_agg(question_id order by latest desc, decisions desc))[1] as question_id,
      (array_agg(type order by latest desc, decisions desc))[1] as type, count(distinct question_id) as wordings,
      array_agg(model_served order by of_model desc, model_served) as models, sum(decisions) as decisions,
      sum(refusals) as refusals, sum(unpriced) as unpriced, sum(cost_usd) as cost_usd,
      count(*) over () as all_questions, sum(sum(decisions)) over () as all_decisions
    from sections group by project, question_name, question
    order by sum(decisions) desc, question, project limit max_rows
  )
  select b.project, b.question_name, question, b.question_id, b.type,
    (select left(instructions_of(definition), 200) from example_wordings(b.question_id, 1)), wordings,
    coalesce(p.is_dynamic, false),
    (select count(*) from question_names n where (n.family, n.project) = (p.family, b.project) and (has_kin or in_dynamic_family)),
    array(select model from unnest(models) with ordinality m (model, place) group by model order by min(place)),
    decisions, refusals, unpriced, case when decisions > unpriced then cost_usd end, all_questions, all_decisions
  from busiest b
  left join (select distinct question_id, is_dynamic, family from pools) p using (question_id)
  order by decisions desc, question, project;
end;
comment on function question_list is 'The busiest questions of a period. A family or a dynamic question is one row.';
