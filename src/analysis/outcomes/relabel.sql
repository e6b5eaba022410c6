create or replace function decisions_named(of_project text, id uuid, reference text, question text)
returns table (decision_id uuid, ts timestamptz, series_id bigint, question_id text, type text, definition jsonb,
  probabilities text, answer_index integer, probability float8, delivered boolean)
stable
begin atomic
  select distinct on (s.question_id, s.model_served) d.decision_id, d.ts, d.series_id, s.question_id, s.type,
    (select q.definition from questions q where q.question_id = s.question_id),
    d.probabilities, d.answer_index, d.probability, r.delivered
  from (
    select request_id, ts, delivered from request_rows
    where id is not null and ts = ts_of(id) and request_id = request_of(id) and project = of_project
    union all
    select request_id, ts, delivered from request_rows
    where id is null and external_ref = reference and project = of_project and delivered
    offset 0
  ) r
  cross join decisions_between(coalesce(id, r.request_id), coalesce(id, last_id_of(r.request_id)), r.ts) d
  cross join lateral (select * from series s where s.series_id = d.series_id offset 0) s
  where id is not null or question in (s.question_id, s.question_name)
  order by s.question_id, s.model_served, d.decision_id desc;
end;
comment on function decisions_named is 'What an outcome labels: the decision with an id, or else the latest delivered decision with a reference, for each wording and served model.';

create or replace function relabel(decision_ids uuid[], external_refs text[]) returns void
language plpgsql set search_path = decilog set enable_seqscan = off set enable_nestloop = on set jit = off
set plan_cache_mode = force_generic_plan as $$
begin
  -- A reference moves on when a later decision arrives.
  delete from labels where by_reference and decision_id = any (array(
    select l.decision_id
    from request_rows r
    cross join lateral (
      select decision_id from labels
      where decision_id between r.request_id and last_id_of(r.request_id) offset 0
    ) l
    where r.external_ref = any (external_refs)
  ));

  insert into labels
  select w.decision_id, w.ts, w.series_id, w.label_index, w.by_reference, w.label_index = w.answer_index, w.probability,
    scores.brier, scores.log_loss
  from (
    select distinct on (d.decision_id) d.*, label_index, o.decision_id is null as by_reference
    from (
      select * from outcomes where decision_id = any (decision_ids)
      union all
      select * from outcomes where external_ref = any (external_refs) and decision_id is null
    ) o
    cross join decisions_named(o.project, o.decision_id, o.external_ref, o.question) d
    cross join label_index(d.type, d.definition, o.label)
    where d.delivered and label_index is not null
    order by d.decision_id, o.decision_id is null, o.observed_at desc, o.arrival desc
  ) w
  cross join label_scores(w.type, probabilities_of(w.probabilities), w.label_index) scores
  on conflict (decision_id) do update set
    label_index = excluded.label_index, by_reference = false, correct = excluded.correct,
    brier = excluded.brier, log_loss = excluded.log_loss
  where not excluded.by_reference;
end $$;
comment on function relabel is 'Brings labels up to date for the outcomes that name these decisions or references.';

create or replace function meet_early_outcomes(request_ids uuid[], external_refs text[]) returns void
language plpgsql as $$
declare
  labelled_ids uuid[];
  labelled_refs text[];
begin
  -- One range scan: the ids are in order, and a batch covers a short time.
  labelled_ids := array(
    select decision_id from outcomes
    where decision_id between request_ids[1] and last_id_of(request_ids[cardinality(request_ids)])
      and (request_of(decision_id) in (select unnest(request_ids))) is true
  );
  labelled_refs := array(select external_ref from outcomes where external_ref = any (external_refs) and decision_id is null);
  if labelled_ids <> '{}' or labelled_refs <> '{}' then
    perform relabel(labelled_ids, labelled_refs);
  end if;
end $$;
comment on function meet_early_outcomes is 'Applies the outcomes that arrived before these calls did.';
