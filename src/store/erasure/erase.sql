-- Erasure of what is stored. erase.ts finds the calls and decisions, and gives them to erase_entries a chunk at a time.

create or replace function erase_decisions(decision_ids uuid[]) returns integer
language plpgsql set search_path = decilog set jit = off set enable_seqscan = off as $$
declare
  moments timestamptz[] := moments_of(decision_ids);
  series_ids bigint[];
  erased integer;
begin
  if decision_ids = '{}' then return 0; end if;
  perform summarize_decisions(decision_ids, -1);
  perform erase_shadow_answers(decision_ids);
  perform erase_draws(decision_ids);
  delete from labels where decision_id = any (decision_ids);
  with gone as (delete from decision_rows where ts = any (moments) and decision_id = any (decision_ids) returning series_id)
  select count(*), array_agg(distinct series_id) into erased, series_ids from gone;
  perform drop_unused_series(series_ids);
  return erased;
end $$;
comment on function erase_decisions is 'Removes decisions with all that is worked out from them, and counts them.';

create or replace function erase_items(entries json) returns void
language plpgsql set search_path = decilog set jit = off set enable_seqscan = off as $$
declare
  request_ids uuid[] := ids_in(entries, 'item');
  moments timestamptz[] := moments_of(request_ids);
  remains json;
begin
  if request_ids = '{}' then return; end if;
  select json_agg(json_build_object('id', id, 'kept', only_tags(tags, kept_tags), 'lost', tags_erased or loses_tags(tags, kept_tags)))
  into remains
  from json_to_recordset(entries) as (id uuid, kept_tags text[]) join (
    select request_id as id, tags, tags_erased from calls_by_id(request_ids)
    union
    select request_id, tags, tags_erased from failure_rows where request_id = any (request_ids)
  ) stored using (id);

  perform summarize_calls(request_ids, -1);
  with remain as materialized (select id, kept, lost from json_to_recordset(remains) as (id uuid, kept jsonb, lost boolean))
  update request_rows set tags = kept, tags_erased = lost, external_ref = null, state_hash = null, upstream_request_id = null
  from remain where ts = any (moments) and request_id = any (request_ids) and request_id = id;
  perform summarize_calls(request_ids, 1);

  update failure_rows set tags = kept, tags_erased = lost, external_ref = null, upstream_request_id = null
  from json_to_recordset(remains) as (id uuid, kept jsonb, lost boolean) where request_id = id;
end $$;
comment on function erase_items is 'Takes from calls and failures what says which item they were about. Their amounts and kept tags stay.';

create or replace function forget_models_of(projects text[]) returns void
language plpgsql set search_path = decilog as $$
begin
  delete from model_sightings where project in (
    select name from unnest(projects) name where not exists (select from request_hours where project = name)
  );
end $$;
comment on function forget_models_of is 'Removes the model changes of those of these projects that have no calls left.';

create or replace function erase_whole_calls(request_ids uuid[]) returns void
language plpgsql set search_path = decilog set jit = off as $$
declare
  moments timestamptz[] := moments_of(request_ids);
  projects text[];
begin
  if request_ids = '{}' then return; end if;
  projects := array(select distinct project from calls_by_id(request_ids));
  perform summarize_calls(request_ids, -1);
  delete from request_rows where ts = any (moments) and request_id = any (request_ids);
  delete from failure_rows where request_id = any (request_ids);
  perform forget_models_of(projects);
end $$;
comment on function erase_whole_calls is 'Removes calls and failures whose decisions are gone.';

create or replace function erase_entries(entries json) returns integer
language plpgsql set search_path = decilog set jit = off as $$
declare
  whole_ids uuid[] := ids_in(entries, 'all');
  request_ids uuid[] := whole_ids || ids_in(entries, 'item');
  decision_ids uuid[] := ids_in(entries, 'decision');
  external_refs text[];
  erased integer;
begin
  perform lock_records(exclusive => true);
  perform note_erased(entries);
  external_refs := array(
    select external_ref from calls_by_id(request_ids || array(select request_of(id) from unnest(decision_ids) id))
    where external_ref is not null
    union
    select external_ref from failure_rows where request_id = any (request_ids) and external_ref is not null
  );
  erased := erase_decisions(decision_ids || decision_ids_of(request_ids));
  perform erase_items(entries);
  perform erase_whole_calls(whole_ids);
  perform erase_outcomes_of(request_ids || decision_ids, external_refs);
  perform relabel('{}', external_refs);
  return erased;
end $$;
comment on function erase_entries is 'Erases the calls and decisions that these entries of erased_ids name, and counts the decisions.';

create or replace function erase_error_counts() returns void
language plpgsql set search_path = decilog as $$
begin
  delete from error_counts where exists (select from tombstones_reaching(ts, null, project, null, null, '{}'));
end $$;
comment on function erase_error_counts is 'Removes the first release''s hourly counts of failures that tombstones reach.';
