-- Changes to stored records: erasure, retention and repricing. Each takes the exclusive lock, so no batch is under way.

create table erasures (
  erasure_id uuid primary key default gen_random_uuid(),
  erased_at timestamptz not null default now(),
  before timestamptz not null,
  project_hash bytea,
  reference_hash bytea,
  tag_hash bytea
);
create index on erasures (before);
create index on erasures (reference_hash);
comment on table erasures is 'Tombstones: later batches obey them, so a backlog cannot bring erased calls back.';
comment on column erasures.before is 'It reaches only calls that arrived before this moment.';

create function text_hash(value text) returns bytea stable parallel safe
return sha256(convert_to(value, 'UTF8'));
comment on function text_hash is 'The SHA-256 of a text.';

create function erased_part(call_ts timestamptz, project text, external_ref text, tags jsonb) returns text
language plpgsql stable set search_path = decilog as $$
begin
  return (
    select min(case when reference_hash is null and tag_hash is null then 'all' else 'item' end)
    from erasures
    where before > call_ts
      and (reference_hash is null or reference_hash = text_hash(external_ref))
      and (project_hash is null or project_hash = text_hash(project))
      and (tag_hash is null or tag_hash in (select text_hash(key || '=' || value) from jsonb_each_text(tags)))
  );
end $$;
comment on function erased_part is 'What the tombstones erase of a call: all, item (the amounts stay) or null.';

create type erasure_filter as (project text, external_ref text, tag_key text, tag_value text, before timestamptz);
create type call_name as (request_id uuid, project text, external_ref text);

create function calls_to_erase(f erasure_filter) returns setof request_rows stable
begin atomic
  select * from request_rows
  where ts < coalesce((f).before, 'infinity')
    and ((f).project is null or project = (f).project)
    and ((f).external_ref is null or external_ref = (f).external_ref)
    and ((f).tag_key is null or tags @> jsonb_build_object(coalesce((f).tag_key, ''), (f).tag_value));
end;
comment on function calls_to_erase is 'The calls that meet every condition of a filter.';

create function has_reference(of_project text, reference text, since timestamptz, until timestamptz) returns boolean stable
return exists (
  select from request_rows where external_ref = reference and project = of_project and ts >= since and ts < until
);
comment on function has_reference is 'Whether a project made a call with this reference in a period.';

create function erase_outcomes(erased call_name[]) returns void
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

create function expire_outcomes(of_project text, before timestamptz) returns void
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

create function drop_unused_series(candidates bigint[]) returns void
language plpgsql set search_path = decilog set enable_seqscan = off set jit = off as $$
declare
  question_ids text[];
begin
  with dropped as (
    delete from series s
    where series_id = any (candidates) and not exists (select from decision_hours h where h.series_id = s.series_id)
    returning question_id
  )
  select array_agg(question_id) into question_ids from dropped;
  delete from questions q
  where question_id = any (question_ids) and not exists (select from series s where s.question_id = q.question_id);
end $$;
comment on function drop_unused_series is 'Removes the names and definitions that no decision uses any more.';

create function decision_tallies_of(calls request_rows[]) returns decision_hours[] stable
return array(
  select decision_tally(d.ts, d.series_id, c.delivered, d.probability, d.answer_index, cost_share(c.cost_usd, c.question_count))
  from unnest(calls) c cross join decisions_between(c.request_id, last_id_of(c.request_id), c.ts) d
);
comment on function decision_tallies_of is 'What the decisions of these calls add to decision_hours.';

create function begin_erasure(f erasure_filter) returns timestamptz
language plpgsql set search_path = decilog as $$
begin
  perform lock_records(exclusive => true);
  -- A call stored from a clock that ran ahead has arrived all the same.
  f.before := coalesce(f.before,
    greatest(clock_timestamp(), (select max(ts) + '1 ms' from calls_to_erase(f) where ts >= now())));
  insert into erasures (before, project_hash, reference_hash, tag_hash)
  values (least(f.before, clock_timestamp()), text_hash(f.project), text_hash(f.external_ref),
    text_hash(f.tag_key || '=' || f.tag_value));
  return f.before;
end $$;
comment on function begin_erasure is 'Writes the tombstone, and returns the moment before which calls are to be erased.';

create function erase_calls(calls request_rows[], keep_amounts boolean) returns integer
language plpgsql set search_path = decilog set jit = off
set enable_seqscan = off set enable_hashjoin = off set enable_mergejoin = off as $$
declare
  tallies decision_hours[] := decision_tallies_of(calls);
begin
  perform add_decision_tallies(tallies, -1);
  delete from decision_hours where decisions = 0 and (series_id, ts) in (select series_id, hour_of(ts) from unnest(tallies));
  delete from labels l using unnest(calls) c where l.decision_id between c.request_id and last_id_of(c.request_id);
  delete from decision_rows d using unnest(calls) c
  where d.ts = c.ts and d.decision_id between c.request_id and last_id_of(c.request_id);
  perform drop_unused_series(array(select distinct series_id from unnest(tallies)));

  if keep_amounts then
    update request_rows r set tags = null, external_ref = null, state_hash = null, upstream_request_id = null
    from unnest(calls) c where (r.request_id, r.ts) = (c.request_id, c.ts);
  else
    delete from request_rows r using unnest(calls) c where (r.request_id, r.ts) = (c.request_id, c.ts);
    perform add_request_tallies(array(select request_tally(c) from unnest(calls) c), -1);
    delete from request_hours h where h.calls = 0 and ts in (select hour_of(ts) from unnest(erase_calls.calls));
  end if;

  perform erase_outcomes(array(select row(request_id, project, external_ref)::call_name from unnest(calls)));
  perform relabel('{}', array(select distinct external_ref from unnest(calls) where external_ref is not null));
  return cardinality(tallies);
end $$;
comment on function erase_calls is 'Erases these calls, or all of them but their amounts, and returns how many decisions went.';

create function finish_erasure(f erasure_filter) returns void
language plpgsql set search_path = decilog as $$
begin
  perform lock_records(exclusive => true);
  -- These outcomes never had a call.
  if f.external_ref is not null then
    perform erase_outcomes(array[row(null, f.project, f.external_ref)::call_name]);
  elsif f.tag_key is null then
    perform expire_outcomes(f.project, f.before);
    delete from error_counts where ts < f.before and (f.project is null or project = f.project);
    delete from model_sightings where project not in (select distinct project from request_hours);
  end if;
end $$;
comment on function finish_erasure is 'Removes what a filter reaches beyond its calls.';

create function drop_weeks_before(moment timestamptz) returns integer
language plpgsql set search_path = decilog set timezone = 'UTC' set lock_timeout = '5s' as $$
declare
  monday timestamptz := date_trunc('week', moment);
  expired text[];
  series_ids bigint[];
begin
  expired := array(
    select tablename from pg_tables
    where schemaname = 'decilog' and tablename ~ '^(request|decision)_rows_\d{8}$'
      and right(tablename, 8) < to_char(monday, 'YYYYMMDD')
    order by tablename
  );
  if expired = '{}' then return 0; end if;

  perform expire_outcomes(null, monday);
  perform lock_records(exclusive => true);
  delete from labels where ts < monday;
  delete from request_hours where ts < monday;
  with gone as (delete from decision_hours where ts < monday returning series_id)
  select array_agg(distinct series_id) into series_ids from gone;
  perform drop_unused_series(series_ids);
  -- Everyone queues behind a DROP that waits for a long query, so it gives up quickly and the next upkeep tries again.
  set local lock_timeout = '500ms';
  execute 'drop table ' || array_to_string(expired, ', ');
  return cardinality(expired) / 2;
end $$;
comment on function drop_weeks_before is 'Drops every week that ended by a moment, with what refers to it, and counts them.';

create function set_costs(costs json) returns void
language plpgsql set search_path = decilog set jit = off
set enable_seqscan = off set enable_hashjoin = off set enable_mergejoin = off as $$
declare
  were request_rows[];
  are request_rows[];
begin
  perform lock_records(exclusive => true);
  with changed as (
    update request_rows r set cost_usd = c.cost_usd, cost_source = c.cost_source
    from json_to_recordset(costs) as c (request_id uuid, cost_usd float8, cost_source text), request_rows was
    where (was.request_id, was.ts) = (c.request_id, ts_of(c.request_id)) and (r.request_id, r.ts) = (was.request_id, was.ts)
    returning was, r
  )
  select array_agg(was), array_agg(r) into were, are from changed;
  perform add_request_tallies(array(select request_tally(c) from unnest(were) c), -1);
  perform add_request_tallies(array(select request_tally(c) from unnest(are) c), 1);
  perform add_decision_tallies(decision_tallies_of(were), -1);
  perform add_decision_tallies(decision_tallies_of(are), 1);
end $$;
comment on function set_costs is 'Gives calls a new cost, and corrects the summaries.';
