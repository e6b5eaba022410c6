-- What erasure and retention take of the outcomes.

-- Its callers may force generic plans, which Citus cannot make.
create or replace function has_reference(of_project text, reference text, until timestamptz default 'infinity')
returns boolean
language plpgsql stable set search_path = decilog set enable_seqscan = off set jit = off set plan_cache_mode = auto as $$
begin
  perform 1 from request_rows where external_ref = reference and project = of_project and ts <= until limit 1;
  return found;
end $$;
comment on function has_reference is 'Whether a project has a call with this reference, made by a moment.';

create or replace function last_calls_with(external_refs text[]) returns table (project text, external_ref text, ts timestamptz)
language plpgsql stable set search_path = decilog set jit = off set plan_cache_mode = force_custom_plan as $$
begin
  return query
  select r.project, r.external_ref, max(r.ts) from request_rows r where r.external_ref = any (external_refs) group by 1, 2;
end $$;
comment on function last_calls_with is 'When each project last made a call with each of these references.';

create or replace function expire_outcomes(of_project text, before timestamptz) returns void
language plpgsql set search_path = decilog set jit = off set enable_nestloop = off as $$
declare
  old_ids uuid[];
  external_refs text[];
begin
  delete from outcomes where (of_project is null or project = of_project) and ts_of(decision_id) < before;
  select array_agg(decision_id) filter (where decision_id is not null and received_at < before),
    array_agg(distinct external_ref) filter (where decision_id is null)
  into old_ids, external_refs from outcomes where of_project is null or project = of_project;

  -- These name a decision that never came.
  delete from outcomes where (of_project is null or project = of_project) and received_at < before and decision_id in (
    select unnest(old_ids) except select decision_id from decisions_by_id(old_ids)
  );
  delete from outcomes where (project, outcome_id) in (
    select project, outcome_id from outcomes left join last_calls_with(external_refs) last_call using (project, external_ref)
    where (of_project is null or project = of_project) and decision_id is null and coalesce(last_call.ts, received_at) < before
  );
end $$;
comment on function expire_outcomes is 'Removes the outcomes that will label nothing once the calls before a moment are gone.';

create or replace function erased_part_of_outcome(
  of_project text, decision_id uuid, external_ref text, observed_at timestamptz, label jsonb default null
) returns text
language plpgsql stable set search_path = decilog set enable_seqscan = off set jit = off as $$
declare
  parts text[];
begin
  if exists (select from erased_ids where id in (decision_id, request_of(decision_id))) then return 'all'; end if;
  if observed_at < (select max(before) from erasures) then
    parts := array(select part from tombstones_reaching(observed_at, null, of_project, external_ref, null,
      case when jsonb_typeof(label) <> 'boolean' then erased_wordings_in(label #>> '{}', observed_at) end));
    if 'decision' = any (parts) then return 'all'; end if;
  end if;
  if ('item' = any (parts)) is not true then
    -- A reference that went with its calls may be used again, or still be another call's.
    if not exists (
      select from erased_ids where reference_hash = reference_hash(of_project, external_ref) and erased_at > observed_at
    ) then return null; end if;
    if has_reference(of_project, external_ref) then return null; end if;
  end if;
  return case when decision_id is null then 'all' else 'reference' end;
end $$;
comment on function erased_part_of_outcome is 'What erasures have taken of an outcome: all, its reference, or null for nothing.';

create or replace function erase_outcomes_of(ids uuid[], external_refs text[]) returns void
language plpgsql set search_path = decilog set enable_seqscan = off set enable_nestloop = on set jit = off as $$
begin
  delete from outcomes using unnest(ids) id
  where decision_id between id and case when id = request_of(id) then last_id_of(id) else id end;
  perform purge_outcomes((
    select json_agg(o) from (select project, outcome_id from outcomes where external_ref = any (external_refs)) o
  ));
end $$;
comment on function erase_outcomes_of is 'Removes the outcomes of erased calls and decisions, and purges those with these references.';

create or replace function is_stranded(o outcomes) returns boolean
language plpgsql stable set search_path = decilog as $$
begin
  -- Its decisions are erased, and it would pass to one that was made after it was observed.
  if o.reached <> '{}' and not exists (
    select from unnest(o.reached) decision_id
    where not exists (select from erased_ids where id in (decision_id, request_of(decision_id)))
  ) and not has_reference(o.project, o.external_ref, o.observed_at) then return true; end if;

  -- It came before the erasure of its whole project or period, and has no call.
  if not exists (select from tombstones_reaching(o.received_at, null, o.project, null, null, '{}')) then return false; end if;
  if o.decision_id is null then return not has_reference(o.project, o.external_ref); end if;
  return not exists (select from decisions_by_id(array[o.decision_id]));
end $$;
comment on function is_stranded is 'Whether erasures have left a stored outcome with nothing to be about.';

create or replace function purge_outcomes(suspects json) returns void
language plpgsql set search_path = decilog set enable_seqscan = off set enable_nestloop = on set jit = off as $$
declare
  o outcomes;
  part text;
  decision_ids uuid[];
  external_refs text[];
begin
  if not exists (select from erasures) then return; end if;
  for o in
    select stored.* from json_to_recordset(suspects) as (project text, outcome_id text) join outcomes stored using (project, outcome_id)
  loop
    part := erased_part_of_outcome(o.project, o.decision_id, o.external_ref, least(o.observed_at, o.received_at), o.label);
    if part = 'all' or is_stranded(o) then
      delete from outcomes where (project, outcome_id) = (o.project, o.outcome_id);
      decision_ids := decision_ids || o.decision_id;
      external_refs := external_refs || o.external_ref;
    elsif part = 'reference' then
      update outcomes set external_ref = null where (project, outcome_id) = (o.project, o.outcome_id);
    end if;
  end loop;
  if decision_ids is not null then perform relabel(decision_ids, array_remove(external_refs, null)); end if;
end $$;
comment on function purge_outcomes is 'Takes from these stored outcomes, named by project and outcome_id, what erasures have taken of them.';

create or replace function purge_labels_holding(needles text[]) returns void
return purge_outcomes((
  select json_agg(o) from (
    select project, outcome_id from outcomes
    where label in (select label from (select distinct label from outcomes offset 0) l where holds_any(label #>> '{}', needles))
  ) o
));
comment on function purge_labels_holding is 'Purges the outcomes whose label holds one of these needles.';
