-- Which decisions an outcome labels. docs/labels.md states the rules.

create or replace function spellings_of(of_series_id bigint) returns table (question text, version text) stable rows 3
begin atomic
  select distinct unnest(array[s.question_name, s.question_id, family_pattern(s.question_name), p.question_name]),
    case when p.is_dynamic then p.question_id else s.question_id end
  from series s left join lateral (select question_name, question_id, is_dynamic from pools where pool_id = s.pool_id offset 0) p on true
  where s.series_id = of_series_id;
end;
comment on function spellings_of is 'The ways in which an outcome can name a series'' question, and the version that the series counts in.';

create or replace function with_reach(pending outcomes[], candidates labellable[]) returns outcomes[]
language plpgsql stable as $$
begin
  if candidates = '{}' and not exists (select from unnest(pending) where reached <> '{}')
    or not exists (select from unnest(pending) where decision_id is null) then return pending; end if;
  return array(
    with sent as materialized (
      select place, pending_one as outcome, (pending_one).project, (pending_one).external_ref, (pending_one).question,
        (pending_one).observed_at, (pending_one).decision_id is null as by_reference
      from (select unnest(pending) as pending_one, generate_subscripts(pending, 1) as place) numbered
    ), decided as materialized (
      select row_number() over (order by decision_id) as turn, decision_id, ts, series_id, project, external_ref, state_hash,
        question_name, model_served
      from unnest(candidates) where delivered
    ), spelt as materialized (
      select series_id, question, version from (select distinct series_id from decided) s, spellings_of(series_id)
    ), named as materialized (
      select dense_rank() over (order by project, external_ref, question, question_name, version, model_served) as lane,
        project, external_ref, question, question_name, turn, ts
      from decided join spelt using (series_id)
      where (project, external_ref, question) in (select project, external_ref, question from sent where by_reference)
    ), timeline as (
      select lane, question_name, ts, turn, null::integer as place from named
      union all
      select lane, question_name, observed_at, null, place
      from sent join (select distinct lane, project, external_ref, question, question_name from named) lanes
        using (project, external_ref, question)
      where by_reference
    ), nearest as (
      select place, question_name, max(turn) over (partition by lane order by ts) as before, min(turn) over (partition by lane) as first
      from timeline
    ), chosen as (
      select place, decision_id, before is not null as is_before, state_hash is distinct from first_value(state_hash) over (
        partition by place, nearest.question_name order by before desc nulls last, first
      ) as is_borrowed
      from nearest join decided on turn = coalesce(before, first) where place is not null
    ), reach as (
      select place, array_agg(decision_id order by decision_id) as reached,
        array_agg(decision_id order by decision_id) filter (where is_borrowed) as borrowed
      from chosen where is_before or not is_borrowed group by place
    )
    select jsonb_populate_record(outcome, jsonb_build_object('reached', coalesce(reached, '{}'), 'borrowed', coalesce(borrowed, '{}')))
    from sent left join reach using (place) order by place
  );
end $$;
comment on function with_reach is 'The outcomes, each with the decisions that its reference leads to among the candidates.';

create or replace function settle_outcomes(external_refs text[]) returns void
language plpgsql set enable_nestloop = on set enable_hashjoin = off as $$
begin
  update outcomes o
  -- One that has no decision yet waits for it, however long.
  set settled_at = case when reached = '{}' then '200000-01-01' else greatest(observed_at, ts_of(reached[cardinality(reached)])) end
  from (
    select ctid, row_number() over (partition by project, external_ref, question order by observed_at desc, arrival desc) as age
    from outcomes where external_ref = any (external_refs) and settled_at = 'infinity' and decision_id is null
  ) open
  where o.ctid = open.ctid and age > 1;
end $$;
comment on function settle_outcomes is 'Leaves only the latest outcome of each reference and question open to later calls.';

create or replace function claims_of(pending outcomes[], candidates labellable[])
returns table (outcome outcomes, decision labellable, label_index integer, is_borrowed boolean, is_known boolean) stable
begin atomic
  select o.outcome, d, label_index(d.type, q.definition, (o.outcome).label), d.decision_id = any ((o.outcome).borrowed),
    q.definition is not null
  from (
    select one as outcome, unnest(case when one.decision_id is null then one.reached else array[one.decision_id] end) as decision_id
    from unnest(pending) one
  ) o
  join unnest(candidates) d on (d.decision_id, d.project) = (o.decision_id, (o.outcome).project)
  cross join lateral (select (select definition from questions where question_id = d.question_id) offset 0) q
  offset 0;
end;
comment on function claims_of is 'Each outcome with each decision that it names or reaches. label_index is null where the label does not fit.';

create or replace function offer_labels(pending outcomes[], candidates labellable[]) returns void
language plpgsql as $$
begin
  if candidates = '{}' then return; end if;
  with offers as materialized (
    select distinct on ((decision).decision_id) decision, label_index, is_borrowed, (outcome).decision_id is null as by_reference,
      (outcome).source, (outcome).observed_at, (outcome).arrival,
      -- A label drawn for one model says nothing of a model that answered only afterwards.
      bool_or(coalesce(lower((outcome).source) = 'random', false) and not is_borrowed
        and ((decision).ts > (outcome).observed_at and ts_of((outcome).reached[1]) <= (outcome).observed_at) is not true
      ) over (partition by (decision).decision_id) as is_random
    from claims_of(pending, candidates) where (decision).delivered and label_index is not null
    order by (decision).decision_id, by_reference, is_borrowed, (outcome).observed_at desc, (outcome).arrival desc
  ), winners as (
    insert into labels as known (decision_id, ts, series_id, probability, answer_index, label_index, correct, brier, log_loss,
      by_reference, is_borrowed, source, observed_at, arrival, is_random)
    select (decision).decision_id, (decision).ts, (decision).series_id, (decision).probability, (decision).answer_index,
      label_index, label_index = (decision).answer_index, brier, log_loss,
      by_reference, is_borrowed, source, observed_at, arrival, is_random
    from offers, label_scores((decision).type, (decision).probabilities, label_index)
    on conflict (decision_id) do update set
      label_index = excluded.label_index, correct = excluded.correct, brier = excluded.brier, log_loss = excluded.log_loss,
      by_reference = excluded.by_reference, is_borrowed = excluded.is_borrowed, source = excluded.source,
      observed_at = excluded.observed_at, arrival = excluded.arrival, is_random = known.is_random or excluded.is_random
    where (not excluded.by_reference, not excluded.is_borrowed, excluded.observed_at, excluded.arrival)
      > (not known.by_reference, not known.is_borrowed, known.observed_at, known.arrival)
    returning decision_id
  )
  update labels set is_random = true where decision_id = any (array(
    select (decision).decision_id from offers where is_random except select decision_id from winners
  ));
end $$;
comment on function offer_labels is 'Labels each decision with the best of these outcomes, unless it has a better one already.';
