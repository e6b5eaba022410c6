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
