create type pair as (
  section uuid,
  candidate text,
  decision_id uuid,
  -- The shadow call, or the candidate's own decision on an equal state.
  candidate_id uuid,
  ts timestamptz,
  series_id bigint,
  model_answer integer,
  candidate_answer integer,
  model_probability float8,
  candidate_probability float8,
  failed boolean,
  is_shadow boolean
);
comment on type pair is 'One question about one state, put to two models. An answer is null for a refusal or a failure.';

create or replace function shadow_pairs(question text, since timestamptz, until timestamptz, projects text[], model text)
returns setof pair stable
begin atomic
  with shadowed as materialized (
    select s.section, r.candidate, r.candidate_requested, r.decision_id, r.shadow_id, r.ts, series_id,
      r.model_answer_index, r.answer_index, r.model_probability, r.probability, r.failed
    from question_series(question, projects, model) s join shadow_rows r using (series_id)
    where r.ts >= since and r.ts < until
  ), usually as (
    select section, candidate_requested, max(candidate) as served from shadowed where not failed group by 1, 2
  )
  -- A failed call names no served model, so it goes to the one that answers to the name it asked for.
  select section, case when failed and candidate = candidate_requested then coalesce(served, candidate) else candidate end,
    decision_id, shadow_id, ts, series_id, model_answer_index, answer_index, model_probability, probability, failed, true
  from shadowed left join usually using (section, candidate_requested);
end;
comment on function shadow_pairs is 'The pairs that shadows made.';

create or replace function latest_moments(series_ids bigint[], since timestamptz, until timestamptz) returns timestamptz[]
language plpgsql stable set search_path = decilog set plan_cache_mode = force_custom_plan set enable_seqscan = off as $$
declare
  total bigint;
begin
  select sum(decisions), least(until, max(ts) + interval '1 hour') into total, until from decision_hours
  where series_id = any (series_ids) and ts > since - interval '1 hour' and ts < until;
  -- The summaries say which hours hold enough of them.
  since := greatest(since, (
    select max(hour) from (
      select ts as hour, sum(decisions) over (order by ts desc) as later from decision_hours
      where series_id = any (series_ids) and ts <= until - interval '1 hour'
    ) as hours where total > 25000 and later >= 8000
  ));
  return array(
    select ts from decision_rows where series_id = any (series_ids) and ts >= since and ts < until
    order by ts desc limit case when total > 25000 then 8000 end
  );
end $$;
comment on function latest_moments is 'The times of some decisions, latest first: all up to 25,000, and beyond that the latest 8,000.';

-- An index on state_hash would cost every call, so each decision is read.
create or replace function decided_states(series_ids bigint[], since timestamptz, until timestamptz, latest_only boolean)
returns table (state_hash bytea, decision_id uuid, ts timestamptz, series_id bigint, answer_index integer, probability float8)
language plpgsql stable rows 20000 set search_path = decilog set plan_cache_mode = force_custom_plan
set enable_nestloop = off set enable_mergejoin = off set max_parallel_workers_per_gather = 0 as $$
declare
  moments timestamptz[] := case when latest_only then latest_moments(series_ids, since, until) end;
begin
  if latest_only then
    since := moments[cardinality(moments)];
    until := moments[1] + interval '1 millisecond';
  end if;
  return query
  select r.state_hash, d.decision_id, d.ts, d.series_id, d.answer_index, d.probability
  from decision_rows d join request_rows r on r.ts = d.ts and same_call(r.request_id, d.decision_id)
  where d.series_id = any (series_ids) and d.ts >= since and d.ts < until
    and r.ts >= since and r.ts < until and (not latest_only or r.ts = any (moments)) and r.delivered;
end $$;
comment on function decided_states is 'Delivered decisions with the hash of their state.';

create or replace function state_pairs(
  question text, since timestamptz, until timestamptz, projects text[], model text, against text, latest_only boolean
) returns setof pair stable
begin atomic
  with asked as materialized (
    select series_id, section, project, member_name, wording_id, model_served,
      min(model_served) over wording <> max(model_served) over wording
        and bool_or(model_served = coalesce(against, model_served)) over wording as is_shared
    from question_series(question, projects) where model_served is not null
    window wording as (partition by project, member_name, wording_id)
  ), models as (
    -- Of two models, the one that the project saw later is the candidate.
    select project, model_served, array_agg(series_id) as series_ids,
      rank() over (order by (select min(first_seen) from model_sightings m
        where (m.project, m.model_served) = (a.project, a.model_served)), model_served) as seniority
    from asked a where is_shared group by 1, 2
  ), states as materialized (
    select m.seniority, m.model_served, d.state_hash, d.decision_id, d.ts, d.series_id, d.answer_index, d.probability
    from models m cross join decided_states(m.series_ids, since, until, latest_only) d
  ), decided as materialized (
    -- A state counts once, by its first decision, which keeps its label when the state comes again.
    select distinct on (d.state_hash, a.member_name, a.wording_id, d.seniority)
      d.state_hash, coalesce(a.member_name, '') as member_name, a.wording_id, d.seniority, d.model_served, a.section,
      d.decision_id, d.ts, d.series_id, d.answer_index, d.probability
    from states d join asked a using (series_id)
    where d.state_hash in (select state_hash from states group by 1 having min(seniority) < max(seniority))
    order by d.state_hash, a.member_name, a.wording_id, d.seniority, d.decision_id
  )
  select a.section, b.model_served, a.decision_id, b.decision_id, a.ts, a.series_id,
    a.answer_index, b.answer_index, a.probability, b.probability, false, false
  from decided a join decided b using (state_hash, member_name, wording_id)
  where a.seniority < b.seniority and a.model_served = coalesce(model, a.model_served)
    and not exists (select from shadow_rows r where r.decision_id = a.decision_id and r.candidate = b.model_served);
end;
comment on function state_pairs is 'The pairs that the app made, by asking two models one wording about an equal state.';

create or replace function pairs_of(
  question text, since timestamptz, until timestamptz, projects text[], model text, against text, latest_only boolean
) returns setof pair stable set jit = off set work_mem = '128MB'
begin atomic
  select found from (
    select shadow_pairs(question, coalesce(since, '-infinity'), coalesce(until, 'infinity'), projects, model)
    union all
    select state_pairs(question, coalesce(since, '-infinity'), coalesce(until, 'infinity'), projects, model, against, latest_only)
  ) as pairs (found)
  where against is null or (found).candidate = against;
end;
comment on function pairs_of is 'The pairs of a question, with one candidate or with any.';

create or replace function disagreements(
  question text, candidate text, projects text[] default null, model text default null,
  since timestamptz default null, until timestamptz default null
) returns table (decision_id uuid, ts timestamptz, series_id bigint) stable
begin atomic
  select distinct p.decision_id, p.ts, p.series_id from pairs_of(question, since, until, projects, model, candidate, false) p
  where p.model_answer <> p.candidate_answer;
end;
comment on function disagreements is 'The decisions to which a candidate gave another answer.';
