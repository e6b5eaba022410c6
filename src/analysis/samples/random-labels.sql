-- Which labels are random, and of which decisions. docs/statistics.md gives the reasons.
--
-- A label's floor is the lowest bin of probability from which it is part of a random sample. floor_all is for a
-- sample of all answers together, and floor_own for a sample of the label's own answer.

create or replace function audit_floor(threshold float8) returns integer immutable parallel safe
return coalesce(
  probability_bin(threshold) + (bin_floor(probability_bin(threshold)) < threshold)::integer,
  cardinality(probability_edges())
);
comment on function audit_floor is 'The lowest bin that lies wholly at or above a gate''s threshold. Without one, past the last bin.';

create or replace function section_draws(
  question text, since timestamptz, until timestamptz, projects text[], model text, candidate text default null
) returns table (
  section uuid, decision_id uuid, place bigint, probability float8, answer_index integer,
  is_audit boolean, scope text, own_threshold float8, all_threshold float8, asked_at timestamptz, skipped boolean,
  label_index integer
) language plpgsql stable set search_path = decilog set jit = off set plan_cache_mode = force_custom_plan
set work_mem = '64MB' set enable_seqscan = off set enable_nestloop = off as $$
#variable_conflict use_column
declare
  p record := period(since, until, null);
  pool_ids uuid[];
  series_ids bigint[];
begin
  select array_remove(array_agg(pool_id), null), array_remove(array_agg(series_id), null) into pool_ids, series_ids
  from question_parts(question, projects, model);
  if pool_ids <> '{}' then
    -- A pool may have far more series than draws.
    series_ids := series_ids || array(
      select series_id from series where series_id = any (array(select distinct series_id from draws)) and (pool_id = any (pool_ids)) is true
    );
  end if;
  return query
  with placed as materialized (
    select case when s.pool_id = any (pool_ids) then s.pool_id::text else d.series_id::text end as part, d.place, is_audit
    from draws d join series s using (series_id)
    where d.series_id = any (series_ids) and s.series_id = any (series_ids)
      and d.ts >= p.since and d.ts < p.until and (against = candidate or against is null and candidate is null)
  ), kept as (
    -- A busy gate's audits never end, and the latest say most about the present.
    select part, unnest(case when is_audit then (array_agg(place order by place desc))[:3000] else array_agg(place) end) as place
    from placed group by part, is_audit
  ), found as materialized (
    select part, decision_id, place, d.ts, d.probability, d.answer_index, is_audit, scope, drawn_from, own_threshold,
      all_threshold, asked_at, skipped, (select label_index from labels l where l.decision_id = d.decision_id)
    from kept join draws d using (place)
  ), volumes as materialized (
    select section, decisions from section_volumes(question, since, until, projects, model)
  )
  select section, decision_id, place, probability, answer_index, is_audit, scope, own_threshold, all_threshold,
    asked_at, skipped, label_index
  from found join question_parts(question, projects, model) parts on coalesce(pool_id::text, series_id::text) = part
  where (scope in (question, question_name, question_id) or scope like '%*%')
    -- An old sample of what is now a small part of the traffic says little about the rest.
    and case when is_audit or ts > now() - interval '30 days' then true
      else 10 * drawn_from >= (select decisions from volumes v where v.section = parts.section) end;
end $$;
comment on function section_draws is 'The draws and the latest 3,000 audits that speak for each section, with their labels. With a candidate, those drawn against it.';

create or replace function draw_states(
  question text, since timestamptz, until timestamptz, projects text[], model text, candidate text default null
) returns table (
  section uuid, decision_id uuid, place bigint, probability float8, answer_index integer,
  is_audit boolean, scope text, is_asked boolean, label_index integer, is_open boolean, floor_all integer, floor_own integer
) stable set jit = off set work_mem = '64MB'
begin atomic
  with drawn as materialized (
    select section, decision_id, place, probability, answer_index, is_audit, scope, own_threshold, all_threshold,
      asked_at, label_index, probability_bin(probability) as bin, label_index is not null or skipped as is_answered
    from section_draws(question, since, until, projects, model, candidate)
  ), leads as (
    select section, is_audit, scope, asked_at, place,
      sum(case when is_answered then 1 when is_audit then -99 else -1 end)
        over (partition by section, is_audit, scope order by asked_at, place) as lead
    from drawn where asked_at is not null
  ), frontiers as materialized (
    -- People have got as far as the point where the answered ones most outnumber the unanswered. Nobody has undertaken
    -- to label every audit, so they count only as far as 99 in 100 have a label: more gaps would spoil a sound sample.
    select distinct on (section, is_audit, scope) section, is_audit, scope, asked_at as frontier_at, place as frontier
    from leads where lead >= 0 order by section, is_audit, scope, lead desc, asked_at desc, place desc
  ), states as (
    select section, decision_id, place, probability, answer_index, is_audit, scope, own_threshold, all_threshold,
      asked_at, label_index, bin, not is_answered and ((asked_at, place) <= (frontier_at, frontier)) is not true as is_open
    from drawn left join frontiers using (section, is_audit, scope)
  )
  -- An open decision ends the sample of every threshold that would automate it.
  select section, decision_id, place, probability, answer_index, is_audit, scope, asked_at is not null, label_index, is_open,
    greatest(case when is_audit then audit_floor(all_threshold) else 0 end,
      max(bin + 1) filter (where is_open) over (partition by section, is_audit, scope order by place)),
    greatest(case when is_audit then audit_floor(own_threshold) else 0 end,
      max(bin + 1) filter (where is_open) over (partition by section, is_audit, scope, answer_index order by place))
  from states;
end;
comment on function draw_states is 'Each draw is labelled, open (nobody has come to it), or else a gap.';

create or replace function against_draws(
  question text, candidate text, since timestamptz, until timestamptz, projects text[], model text
) returns table (section uuid, decision_id uuid, place bigint, label_index integer) stable
begin atomic
  select distinct on (decision_id) section, decision_id, place, label_index
  from draw_states(question, since, until, projects, model, candidate) where floor_all = 0;
end;
comment on function against_draws is 'A random sample of the disagreements with a candidate, as far as people have got. A null label is a gap.';

create or replace function random_labels(question text, since timestamptz, until timestamptz, projects text[], model text)
returns table (
  section uuid, decision_id uuid, place bigint, probability float8, answer_index integer,
  label_index integer, brier float8, log_loss float8, floor_all integer, floor_own integer, uniform boolean
) stable set jit = off set work_mem = '64MB' set enable_nestloop = off
begin atomic
  with volumes as materialized (
    select section, answered from section_volumes(question, since, until, projects, model)
  ), received as materialized (
    -- The other labels matter only where there may be one for every decision.
    select section, decision_id, probability, answer_index, label_index, brier, log_loss, random
    from section_labels(question, since, until, projects, model, only_random => not exists (
      select from labels offset (select coalesce(min(answered), 1) - 1 from volumes where answered > 0)
    ))
  ), complete as materialized (
    select section from (select section, count(*) as labelled from received group by section) counts
    join volumes using (section) where labelled >= answered
  ), picked as materialized (
    -- Calling its label random does not widen what a decision was drawn from.
    select distinct decision_id from draws
    where decision_id = any (array(select decision_id from received where random)) and asked_at is not null
  ), declared as materialized (
    select section, decision_id, probability, answer_index, label_index, brier, log_loss
    from received left join picked p using (decision_id)
    where section in (select section from complete) or random and p.decision_id is null
  ), sampled as (
    select section, decision_id, min(place) filter (where not is_audit) as place, probability, answer_index, label_index,
      (select brier from labels l where l.decision_id = d.decision_id), (select log_loss from labels l where l.decision_id = d.decision_id),
      min(floor_all) as floor_all, min(floor_own) as floor_own
    from draw_states(question, since, until, projects, model) d
    where not is_open and floor_own <= probability_bin(probability)
      and not exists (select from declared l where l.decision_id = d.decision_id)
    group by section, decision_id, probability, answer_index, label_index
  )
  select section, decision_id, null, probability, answer_index, label_index, brier, log_loss, 0, 0, true from declared
  union all
  select section, decision_id, place, probability, answer_index, label_index, brier, log_loss, floor_all, floor_own, floor_all = 0
  from sampled;
end;
comment on function random_labels is 'The labels that may give an estimate or a bound, and the gaps among them (null label). Only a draw has a place.';
