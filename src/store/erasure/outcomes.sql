create type call_name as (request_id uuid, project text, external_ref text);

create or replace function has_reference(of_project text, reference text, since timestamptz, until timestamptz) returns boolean stable
return exists (
  select from request_rows where external_ref = reference and project = of_project and ts >= since and ts < until
);
comment on function has_reference is 'Whether a project made a call with this reference in a period.';

create or replace function erase_outcomes(erased call_name[]) returns void
language plpgsql set search_path = decilog set enable_seqscan = off set enable_nestloop = on set jit = off as $$
begin
  delete from outcomes o using unnest(erased) c
  where o.decision_id between c.request_id and last_id_of(c.request_id);
  -- An outcome stays while another call has its reference.
  with gone as materialized (
    select distinct o.project, o.outcome_id, o.decision_id is null as by_reference
    from (select distinct project, external_ref from unnest(erased)) c
    join outcomes o on o.external_ref = c.external_ref and o.project = coalesce(c.project, o.project)
    where not has_reference(o.project, o.external_ref, '-infinity', 'infinity')
  ), deleted as (
    delete from outcomes where (project, outcome_id) in (select project, outcome_id from gone where by_reference)
  )
  update outcomes set external_ref = null
  where (project, outcome_id) in (select project, outcome_id from gone where not by_reference);
end $$;
comment on function erase_outcomes is 'Removes the outcomes of calls that have just been erased.';

create or replace function expire_outcomes(of_project text, before timestamptz) returns void
language plpgsql set search_path = decilog set jit = off as $$
begin
  delete from outcomes o
  where (of_project is null or project = of_project) and case
    when decision_id is not null then ts_of(decision_id) < before or (
      received_at < before
      and not exists (select from decisions_between(o.decision_id, o.decision_id, ts_of(o.decision_id)))
    )
    else (received_at < before or has_reference(project, external_ref, '-infinity', before))
      and not has_reference(project, external_ref, before, 'infinity')
  end;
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
    if has_reference(of_project, external_ref, '-infinity', 'infinity') then return null; end if;
  end if;
  return case when decision_id is null then 'all' else 'reference' end;
end $$;
comment on function erased_part_of_outcome is 'What erasures have taken of an outcome: all, its reference, or null for nothing.';

create or replace function last_id_under(id uuid) returns uuid immutable parallel safe
return case when id = request_of(id) then last_id_of(id) else id end;
comment on function last_id_under is 'The last decision id that a request id or a decision id stands for.';

create or replace function erase_outcomes_of(ids uuid[], external_refs text[]) returns void
language plpgsql set search_path = decilog set enable_seqscan = off set enable_nestloop = on set jit = off as $$
begin
  delete from outcomes using unnest(ids) id where decision_id between id and last_id_under(id);
  with judged as materialized (
    select project, outcome_id, erased_part_of_outcome(project, decision_id, external_ref, least(observed_at, received_at)) as part
    from outcomes where external_ref = any (external_refs)
  ), deleted as (
    delete from outcomes where (project, outcome_id) in (select project, outcome_id from judged where part = 'all')
  )
  update outcomes set external_ref = null
  where (project, outcome_id) in (select project, outcome_id from judged where part = 'reference');
end $$;
comment on function erase_outcomes_of is 'Removes the outcomes of erased calls and decisions, and what erasures have taken of those with these references.';
