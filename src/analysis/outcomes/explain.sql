create or replace function decision_outcomes(decision_id uuid, max_rows integer default 50)
returns table (
  outcome_id text, label jsonb, source text, observed_at timestamptz, by_reference boolean, counts boolean, reason text,
  other_decision_id uuid
) language plpgsql stable set search_path = decilog set jit = off as $$
#variable_conflict use_column
declare
  d labellable := (labellable_decisions(array[decision_outcomes.decision_id]))[1];
  wording jsonb := (select definition from questions where question_id = d.question_id);
  spellings text[] := array(select question from spellings_of(d.series_id));
begin
  return query
  select outcome_id, label, o.source, o.observed_at, o.decision_id is null, is_counted, case
    when is_counted then null
    when not d.delivered then 'the answer never reached the app'
    when instead < d.decision_id then 'it belongs to an earlier decision with this reference'
    when instead > d.decision_id then 'it belongs to a later decision with this reference'
    when label_index(d.type, wording, label) is null then 'the label is not one of this question''s answers'
    when o.decision_id is null and not l.by_reference then 'an outcome that names this decision by its id comes first'
    when d.decision_id = any (borrowed) and not l.is_borrowed then 'it was observed after the item had changed'
    when o.observed_at < l.observed_at then 'a later observation replaced it'
    else 'another outcome with the same time arrived after it' end, instead
  from outcomes o
  left join labels l on l.decision_id = d.decision_id
  cross join lateral (
    select coalesce((o.arrival, o.observed_at) = (l.arrival, l.observed_at), false) as is_counted,
      case when d.decision_id <> all (reached) then reached[cardinality(reached)] end as instead
  ) standing
  where project = d.project
    and (o.decision_id = d.decision_id or o.decision_id is null and external_ref = d.external_ref and question = any (spellings))
  order by is_counted desc, instead is not null, o.observed_at desc, o.arrival desc limit max_rows;
end $$;
comment on function decision_outcomes is 'The outcomes that name a decision or its reference: the one that counts, and why each other does not.';

create or replace function labelled_questions(of_project text, sent json)
returns table (places integer[], matched boolean, definition jsonb)
language plpgsql stable set search_path = decilog set jit = off set work_mem = '64MB' set plan_cache_mode = force_generic_plan
set enable_seqscan = off set enable_nestloop = off set enable_mergejoin = off as $$
#variable_conflict use_column
declare
  incoming outcomes[] := outcomes_in(of_project, sent, 0);
  candidates labellable[] := candidates_for(incoming);
begin
  return query
  with own as (
    select distinct on ((outcome).arrival) (outcome).arrival, (decision).question_id
    from claims_of(with_reach(incoming, candidates), candidates)
    order by (outcome).arrival, is_borrowed, (decision).decision_id desc
  ), unmatched as materialized (
    select arrival, question from unnest(incoming) where arrival not in (select arrival from own)
  ), newest as materialized (
    select question, (
      select wording_id from question_series(question, array[of_project]) where question is not null order by series_id desc limit 1
    ) as question_id
    from unmatched group by question
  )
  select array_agg(arrival::integer), matched, (select definition from questions q where q.question_id = found.question_id)
  from (
    select arrival, question_id, true as matched from own
    union all
    select arrival, question_id, false from unmatched left join newest using (question)
  ) found
  group by question_id, matched;
end $$;
comment on function labelled_questions is 'For outcomes about to be sent, the wording of the decision of each, or else the newest of its question.';
