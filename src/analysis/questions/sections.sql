-- What a statistic's `question` selects. A section is one version of a question, as one served model answered it.

create or replace function question_parts(question text, projects text[], model text)
returns table (
  pool_id uuid, series_id bigint, section uuid, project text, question_name text, question_id text, type text,
  model_alias text, model_served text
) language plpgsql stable rows 10 set search_path = decilog set jit = off set plan_cache_mode = force_custom_plan as $$
#variable_conflict use_column
begin
  return query
  with whole_pools as materialized (
    select pool_id, project, question_name, family, question_id, type, model_alias, model_served from pools
    where question is null or question in (question_name, family, question_id)
  ), members as materialized (
    -- One member of a family, or those that a narrower name fits, such as doc1_para_* among doc*_para_*.
    select project, question_name
    from (
      select project, family from pools where family = family_pattern(question)
      except select project, family from whole_pools
    ) families
    join question_names using (project, family)
    where question_name = question or question like '%*%' and is_in_family(question_name, question)
  ), parts as (
    select pool_id, null::bigint as series_id, project, question_name, question_id, type, model_alias, model_served
    from whole_pools
    union all
    select null, series_id, project, question_name, question_id, type, model_alias, model_served from series
    where question_id = question or pool_id is null and (question is null or question_name = question)
    union all
    select null, s.series_id, s.project, question,
      case when p.is_dynamic or s.question_name <> question then p.question_id else s.question_id end,
      s.type, s.model_alias, s.model_served
    from members m join series s using (question_name, project) join pools p using (pool_id) where p.family is not null
  )
  select pool_id, series_id, key_of(row(project, question_name, question_id, model_served)::text), project, question_name,
    question_id, type, model_alias, model_served
  from parts
  where (projects is null or project = any (projects)) and (model is null or model_served = model);
end $$;
comment on function question_parts is 'The whole pools and the single series that a name, a family, a member or an id selects.';

create or replace function question_series(question text, projects text[] default null, model text default null)
returns table (
  series_id bigint, section uuid, project text, question_name text, question_id text, type text, model_alias text,
  model_served text, wording_id text, member_name text
) stable
begin atomic
  select s.series_id, p.section, p.project, p.question_name, p.question_id, p.type, p.model_alias, p.model_served,
    s.question_id, s.question_name
  from question_parts(question, projects, model) p
  cross join lateral (
    select series_id, question_id, question_name from series where series_id = p.series_id
    union all
    select series_id, question_id, question_name from series where pool_id = p.pool_id
  ) s;
end;
comment on function question_series is 'Every series of a question, with the section that it counts in.';

create or replace function section_tallies(
  question text, since timestamptz, until timestamptz, step interval, projects text[], model text
) returns table (
  ts timestamptz, section uuid, project text, question_name text, question_id text, type text, model_alias text,
  model_served text, decisions bigint, delivered bigint, refusals bigint, unpriced bigint, cost_usd float8,
  probabilities numeric, answers numeric
) language plpgsql stable set search_path = decilog set jit = off set plan_cache_mode = force_custom_plan
set work_mem = '64MB' set enable_nestloop = off as $$
#variable_conflict use_column
declare
  p record := period(since, until, step);
  -- As constants, the ids let the planner tell a busy question from a rare one.
  pool_ids uuid[];
  series_ids bigint[];
  only_series bigint[];
begin
  select coalesce(array_agg(pool_id) filter (where pool_id is not null), '{}'),
    coalesce(array_agg(series_id) filter (where series_id is not null), '{}')
  into pool_ids, series_ids from question_parts(question, projects, model);
  only_series := case when question is not null and pool_ids = '{}' then series_ids end;

  return query
  select step_of(t.ts, p.step), section, project, question_name, question_id, type, model_alias, model_served,
    decisions, delivered, refusals, unpriced, cost_usd, probabilities, answers
  from (
    select pool_id::text as part, ts, decisions, delivered, refusals, unpriced, cost_usd, probabilities, answers
    from pool_hours where pool_id = any (pool_ids) and ts >= p.hours_since and ts < p.hours_until
    union all
    select series_id::text, ts, decisions, delivered, refusals, unpriced, cost_usd, probabilities, answers
    from decision_hours where series_id = any (series_ids) and ts >= p.hours_since and ts < p.hours_until
    union all
    select case when pool_ids = '{}' or series_id = any (series_ids) then series_id::text
        else (select s.pool_id::text from series s where s.series_id = e.series_id) end,
      ts, decisions, delivered, refusals, unpriced, cost_usd, probabilities, answers
    from (values (p.since, p.hours_since), (p.hours_until, p.until)) ends (first, last)
    cross join lateral decision_tallies_between(first, last, p.step, only_series) e
    where first < last
  ) t
  join question_parts(question, projects, model) parts on coalesce(parts.pool_id::text, parts.series_id::text) = t.part;
end $$;
comment on function section_tallies is 'The rows to add up for a period''s decisions.';

create or replace function section_labels(
  question text, since timestamptz, until timestamptz, projects text[], model text, only_random boolean default false
) returns table (
  section uuid, project text, question_name text, question_id text, type text, model_served text, wording_id text,
  decision_id uuid, ts timestamptz, series_id bigint, probability float8, answer_index integer, label_index integer,
  correct boolean, brier float8, log_loss float8, source text, observed_at timestamptz, random boolean
) language plpgsql stable set search_path = decilog set jit = off set plan_cache_mode = force_custom_plan
set work_mem = '64MB' as $$
#variable_conflict use_column
declare
  p record := period(since, until, null);
  pool_ids uuid[];
  series_ids bigint[];
begin
  select coalesce(array_agg(pool_id) filter (where pool_id is not null), '{}'),
    coalesce(array_agg(series_id) filter (where series_id is not null), '{}')
  into pool_ids, series_ids from question_parts(question, projects, model);

  return query
  with labelled as materialized (
    select case when s.pool_id = any (pool_ids) then s.pool_id::text else series_id::text end as part,
      s.question_id as wording_id, decision_id, ts, series_id, probability, answer_index, label_index, correct, brier,
      log_loss, source, observed_at, is_random
    from labels l join series s using (series_id)
    where (s.pool_id = any (pool_ids) or series_id = any (series_ids))
      and l.ts >= p.since and l.ts < p.until and l.correct is not null and (is_random or not only_random)
  )
  select section, project, question_name, question_id, type, model_served, wording_id, decision_id, ts, l.series_id,
    probability, answer_index, label_index, correct, brier, log_loss, source, observed_at, is_random
  from labelled l
  join question_parts(question, projects, model) parts on coalesce(parts.pool_id::text, parts.series_id::text) = l.part;
end $$;
comment on function section_labels is 'The labelled decisions of a period, without refusals.';
