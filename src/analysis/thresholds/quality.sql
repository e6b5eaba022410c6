create or replace function labels_matching(question text, since timestamptz, until timestamptz, projects text[], model text)
returns table (
  project text, question_id text, model_served text, probability float8, correct boolean, brier float8, log_loss float8
) language plpgsql stable set search_path = decilog set jit = off set plan_cache_mode = force_custom_plan
set work_mem = '64MB' as $$
declare
  p record := period(since, until, null);
begin
  return query
  select s.project, s.question_id, s.model_served, l.probability, l.correct, l.brier, l.log_loss
  from labels l join series_matching(projects, question, model) s using (series_id)
  where l.ts >= p.since and l.ts < p.until and l.correct is not null;
end $$;
comment on function labels_matching is 'The labelled decisions of a period, without refusals.';

create or replace function reliability(
  question text, since timestamptz default null, until timestamptz default null,
  projects text[] default null, model text default null
) returns table (
  project text, question_id text, model_served text, low float8, high float8, labelled bigint,
  mean_probability float8, accuracy float8
) stable
begin atomic
  select project, question_id, model_served, coarse_bin(probability, 10) / 10.0, (coarse_bin(probability, 10) + 1) / 10.0,
    count(*), avg(probability), avg(correct::integer::float8)
  from labels_matching(question, since, until, projects, model)
  group by project, question_id, model_served, coarse_bin(probability, 10)
  order by 1, 2, 3, 4;
end;
comment on function reliability is 'Stated probability against accuracy, in each of ten equal bins that has labels.';

create or replace function question_quality(
  question text, since timestamptz default null, until timestamptz default null,
  projects text[] default null, model text default null
) returns table (
  project text, question_id text, question_name text, type text, model_served text, decisions bigint, delivered bigint,
  refusals bigint, unpriced_decisions bigint, cost_usd float8, labelled bigint, label_coverage float8, accuracy float8,
  brier float8, log_loss float8, ece float8
) stable set jit = off set enable_nestloop = off
begin atomic
  select t.project, t.question_id, question_name, type, t.model_served, decisions, delivered, refusals, unpriced_decisions,
    cost_usd, coalesce(labelled, 0), coalesce(labelled, 0) / nullif(delivered - refusals, 0)::float8, accuracy, brier,
    log_loss, ece
  from question_totals(question, since, until, null, projects, model) t
  left join (
    select project, question_id, model_served, count(*) as labelled, avg(correct::integer::float8) as accuracy,
      avg(brier) as brier, avg(log_loss) as log_loss
    from labels_matching(question, since, until, projects, model) group by 1, 2, 3
  ) l on (l.project, l.question_id) = (t.project, t.question_id) and l.model_served is not distinct from t.model_served
  left join (
    select project, question_id, model_served, sum(labelled * abs(accuracy - mean_probability)) / sum(labelled) as ece
    from reliability(question, since, until, projects, model) group by 1, 2, 3
  ) r on (r.project, r.question_id) = (t.project, t.question_id) and r.model_served is not distinct from t.model_served
  order by decisions desc, 1, 2, 5;
end;
comment on function question_quality is 'Volume, cost, label coverage, accuracy and calibration for each project, wording and served model.';
