create or replace function outcomes_in(of_project text, sent json, first_arrival bigint) returns outcomes[] stable
return array(
  select jsonb_populate_record(null::outcomes, jsonb_build_object(
    'project', of_project, 'observed_at', statement_timestamp(), 'received_at', now(),
    'arrival', first_arrival + (outcome ->> 'index')::integer, 'reached', '{}', 'borrowed', '{}'
  ) || outcome)
  from jsonb_array_elements(jsonb_strip_nulls(sent::jsonb)) outcome
);
comment on function outcomes_in is 'Outcomes as they were sent, as rows. Each has an index, which its arrival number follows.';

create or replace function without_erased_outcomes(incoming outcomes[]) returns outcomes[] stable
return array(
  select case when part is null then o else jsonb_populate_record(o, '{"external_ref": null}') end
  from unnest(incoming) o, erased_part_of_outcome(o.project, o.decision_id, o.external_ref, o.observed_at, o.label) part
  where part is distinct from 'all'
);
comment on function without_erased_outcomes is 'New outcomes without what has been erased since they were observed.';

create or replace function present_label(o outcomes) returns jsonb
language plpgsql stable as $$
begin
  if o.decision_id is not null then
    return (
      select label from outcomes where decision_id = o.decision_id and project || '' = o.project
      order by observed_at desc, arrival desc limit 1
    );
  end if;
  -- The question may have been labelled under another of its spellings.
  if exists (
    select from labels l where l.decision_id = any (o.reached) and l.decision_id <> all (o.borrowed) and l.by_reference
      and l.label_index <> (
        select label_index(type, definition, o.label) from questions
        where question_id = (select question_id from series where series_id = l.series_id)
      )
  ) then return null; end if;
  return (
    select case when reached = o.reached then label end from outcomes
    where external_ref = o.external_ref and settled_at = 'infinity' and decision_id is null
      and (project || '', question) = (o.project, o.question)
    order by observed_at desc, arrival desc limit 1
  );
end $$;
comment on function present_label is 'The latest label sent for an outcome''s decisions, or null if they have none or another one stands there.';

-- True, false, true ends as true, unless the first of them is older than `repeats_since`: a file may be loaded twice.
create or replace function judge_outcomes(incoming outcomes[], candidates labellable[], repeats_since timestamptz)
returns table (outcome outcomes, verdict text, question_id text) stable
begin atomic
  with fits as (
    -- Without its decision or its definition, nothing can be said against a label yet.
    select (outcome).arrival, bool_or(label_index is not null or not is_known) as fits,
      (array_agg((decision).question_id order by (decision).decision_id desc))[1] as question_id
    from claims_of(incoming, candidates) group by 1
  ), fitted as (
    select o as outcome, o.arrival, o.outcome_id, o.content_hash, o.label, fits is not false as fits, question_id,
      stored.content_hash as stored_hash,
      lag(o.label) over (partition by o.decision_id, o.external_ref, o.question, fits is not false order by o.arrival) as label_before,
      (stored.received_at < repeats_since) is not true and o.observed_at = statement_timestamp()
        and o.outcome_id = 'o_' || left(encode(o.content_hash, 'hex'), 32) as may_repeat
    from unnest(incoming) o left join fits using (arrival)
    left join lateral (
      select content_hash, received_at from outcomes where (project, outcome_id) = (o.project, o.outcome_id) offset 0
    ) stored on true
  ), compared as (
    select outcome, content_hash, label, fits, question_id, label_before, may_repeat,
      coalesce(stored_hash, case when min(arrival) filter (where fits) over same_id < arrival
        then first_value(content_hash) over same_id end) as known_hash
    from fitted
    window same_id as (partition by outcome_id order by not fits, arrival rows between unbounded preceding and unbounded following)
  )
  select outcome, case
    when known_hash is null then case when fits then 'stored' else 'misfit' end
    when known_hash <> content_hash then 'clash'
    when not (may_repeat and fits) then 'duplicate'
    when label = coalesce(label_before, present_label(outcome)) then 'duplicate'
    else 'restored' end, question_id
  from compared;
end;
comment on function judge_outcomes is 'Says of each new outcome: stored, restored (sent before, and to count again), duplicate, clash or misfit.';

create or replace function store_outcomes(of_project text, sent json, repeats_since timestamptz default null)
returns table (index integer, verdict text, definition jsonb)
language plpgsql set search_path = decilog set jit = off set work_mem = '64MB' set plan_cache_mode = force_generic_plan
set enable_seqscan = off set enable_nestloop = off set enable_mergejoin = off as $$
#variable_conflict use_column
declare
  first_arrival bigint;
  incoming outcomes[];
  candidates labellable[];
  judged record;
begin
  perform lock_records(exclusive => false), lock_labels();
  -- Under the lock, the numbers are consecutive.
  first_arrival := (select min(nextval('outcomes_arrival_seq')) from generate_series(0, (sent -> -1 ->> 'index')::integer));
  incoming := outcomes_in(of_project, sent, first_arrival);
  if exists (select from erasures) then incoming := without_erased_outcomes(incoming); end if;
  candidates := candidates_for(incoming);
  incoming := with_reach(incoming, candidates);

  with verdicts as materialized (
    select outcome, verdict, question_id from judge_outcomes(incoming, candidates, repeats_since)
  ), inserted as (
    insert into outcomes as o (project, outcome_id, decision_id, external_ref, question, label, source, observed_at, arrival,
      content_hash, reached, borrowed)
    select project, case verdict when 'restored' then outcome_id || '_' || gen_random_uuid() else outcome_id end, decision_id,
      external_ref, question, label, source, observed_at, arrival, content_hash, reached, borrowed
    from verdicts, lateral unnest(array[outcome]) where verdict in ('stored', 'restored')
    returning o
  )
  select array(select o from inserted) as stored, array_agg((outcome).arrival - first_arrival) as indexes,
    array_agg(replace(verdict, 'restored', 'stored')) as verdicts, array_agg(question_id) as question_ids
  into judged from verdicts;

  perform offer_labels(judged.stored, candidates);
  perform settle_outcomes(array(select external_ref from unnest(judged.stored) where decision_id is null));
  return query
  select index::integer, verdict, (select definition from questions q where q.question_id = j.question_id and verdict = 'misfit')
  from unnest(judged.indexes, judged.verdicts, judged.question_ids) j (index, verdict, question_id);
end $$;
comment on function store_outcomes is 'Stores outcomes in order, and says of each that is not erased: stored, duplicate, clash or misfit.';
