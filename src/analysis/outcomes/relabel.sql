create or replace function save_reach(pending outcomes[]) returns uuid[]
language plpgsql set enable_nestloop = on set enable_hashjoin = off as $$
declare
  left_behind uuid[];
begin
  with moved as (
    update outcomes o set reached = p.reached, borrowed = p.borrowed, settled_at = 'infinity'
    from unnest(pending) p
    cross join lateral (select ctid, reached, borrowed from outcomes where (project, outcome_id) = (p.project, p.outcome_id) offset 0) was
    where o.ctid = was.ctid and (was.reached, was.borrowed) <> (p.reached, p.borrowed)
    returning was.reached
  )
  select array(select distinct unnest(reached) from moved) into left_behind;
  perform settle_outcomes(array(select distinct external_ref from unnest(pending)));
  return left_behind;
end $$;
comment on function save_reach is 'Stores where these outcomes now lead, and returns where those that changed led before.';

create or replace function follow_references(pending outcomes[], only_ids uuid[]) returns void
language plpgsql as $$
declare
  since timestamptz := coalesce(ts_of(only_ids[1]), '-infinity');
  candidates labellable[];
  left_behind uuid[];
  earliest timestamptz;
begin
  if pending = '{}' then return; end if;
  candidates := labellable_decisions(array(select distinct unnest(reached) from unnest(pending)) || decisions_asked(calls_with_references(
    array(select distinct row(project, external_ref, question, since, null)::sought_question from unnest(pending)), only_ids, null
  )));
  pending := with_reach(pending, candidates);
  left_behind := save_reach(pending);
  if left_behind <> '{}' then
    -- These fall back to the older outcomes that still reach them.
    delete from labels where decision_id = any (left_behind) and by_reference;
    earliest := (select min(ts_of(id)) from unnest(left_behind) id);
    pending := array(
      select o from outcomes o
      where external_ref = any (array(select distinct external_ref from unnest(pending))) and settled_at >= earliest
        and decision_id is null
    );
  end if;
  perform offer_labels(pending, candidates);
end $$;
comment on function follow_references is 'Moves outcomes to the decisions that suit them best, among their own and those of these calls, or of all.';

create or replace function follow_ids(decision_ids uuid[]) returns void
language plpgsql as $$
begin
  if decision_ids = '{}' then return; end if;
  perform offer_labels(array(select o from outcomes o where decision_id = any (decision_ids)), labellable_decisions(decision_ids));
end $$;
comment on function follow_ids is 'Labels these decisions from the outcomes that name them.';

create or replace function meet_early_outcomes(request_ids uuid[], external_refs text[]) returns void
language plpgsql set search_path = decilog set jit = off set plan_cache_mode = force_generic_plan
set enable_seqscan = off set enable_nestloop = off set enable_mergejoin = off as $$
begin
  -- One range scan: the ids are in order, and a batch covers a short time.
  perform follow_ids(array(
    select decision_id from outcomes
    where decision_id between request_ids[1] and last_id_of(request_ids[cardinality(request_ids)])
      and (request_of(decision_id) in (select unnest(request_ids))) is true
  ));
  perform follow_references(array(
    select o from outcomes o
    where external_ref = any (external_refs) and settled_at >= ts_of(request_ids[1]) and decision_id is null
  ), request_ids);
end $$;
comment on function meet_early_outcomes is 'Applies the outcomes that arrived before these calls did.';

create or replace function relabel(decision_ids uuid[], external_refs text[]) returns void
language plpgsql set search_path = decilog set jit = off set work_mem = '64MB' set plan_cache_mode = force_generic_plan
set enable_seqscan = off set enable_nestloop = off set enable_mergejoin = off as $$
declare
  request_ids uuid[];
begin
  decision_ids := array_remove(coalesce(decision_ids, '{}'), null);
  external_refs := external_refs || array(select external_ref from unnest(labellable_decisions(decision_ids)));
  request_ids := call_ids_with(external_refs);
  delete from labels where decision_id = any (decision_ids || array(
    select unnest(array(select decision_id from labels where decision_id between id and last_id_of(id) and by_reference))
    from unnest(request_ids) id
  ));
  perform follow_ids(decision_ids);
  perform follow_references(array(select o from outcomes o where external_ref = any (external_refs) and decision_id is null), null);
end $$;
comment on function relabel is 'Works out afresh the labels of these decisions, and of all those with these references.';

create or replace function withdraw_outcome(of_project text, id text) returns boolean
language plpgsql set search_path = decilog as $$
declare
  withdrawn outcomes;
begin
  perform lock_records(exclusive => false), lock_labels();
  delete from outcomes where (project, outcome_id) = (of_project, id)
  returning decision_id, external_ref into withdrawn.decision_id, withdrawn.external_ref;
  if not found then return false; end if;
  perform relabel(array[withdrawn.decision_id], array[withdrawn.external_ref]);
  return true;
end $$;
comment on function withdraw_outcome is 'Removes an outcome as if it had never been sent, and says whether there was one.';
