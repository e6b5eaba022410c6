create type erasure_filter as (project text, external_ref text, tag_key text, tag_value text, before timestamptz);

create or replace function calls_to_erase(f erasure_filter) returns setof request_rows stable
begin atomic
  select * from request_rows
  where ts < coalesce((f).before, 'infinity')
    and ((f).project is null or project = (f).project)
    and ((f).external_ref is null or external_ref = (f).external_ref)
    and ((f).tag_key is null or tags @> jsonb_build_object(coalesce((f).tag_key, ''), (f).tag_value));
end;
comment on function calls_to_erase is 'The calls that meet every condition of a filter.';

create or replace function begin_erasure(f erasure_filter) returns timestamptz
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

create or replace function erase_calls(calls request_rows[], keep_amounts boolean) returns integer
language plpgsql set search_path = decilog set jit = off
set enable_seqscan = off set enable_hashjoin = off set enable_mergejoin = off as $$
declare
  ids uuid[] := array(select request_id from unnest(calls));
  decision_ids uuid[] := decision_ids_of(ids);
  series_ids bigint[] := array(select distinct series_id from decisions_by_id(decision_ids));
begin
  perform summarize_decisions(decision_ids, -1);
  delete from labels where decision_id = any (decision_ids);
  delete from decision_rows where decision_id = any (decision_ids);
  perform drop_unused_series(series_ids);

  perform summarize_calls(ids, -1);
  if keep_amounts then
    update request_rows r set tags = null, external_ref = null, state_hash = null, upstream_request_id = null
    from unnest(calls) c where (r.request_id, r.ts) = (c.request_id, c.ts);
    perform summarize_calls(ids, 1);
  else
    delete from request_rows r using unnest(calls) c where (r.request_id, r.ts) = (c.request_id, c.ts);
  end if;

  perform erase_outcomes(array(select row(request_id, project, external_ref)::call_name from unnest(calls)));
  perform relabel('{}', array(select distinct external_ref from unnest(calls) where external_ref is not null));
  return cardinality(decision_ids);
end $$;
comment on function erase_calls is 'Erases these calls, or all of them but their amounts, and returns how many decisions went.';

create or replace function finish_erasure(f erasure_filter) returns void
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
