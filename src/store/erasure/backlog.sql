-- Records that reach the database after an erasure.

create or replace function erased_calls_in(records json)
returns table (id uuid, part text, kept_tags text[], project text, external_ref text)
language plpgsql stable set search_path = decilog set jit = off set enable_seqscan = off as $$
#variable_conflict use_column
declare
  erased_before timestamptz := (select max(before) from erasures);
begin
  return query
  with calls as materialized (
    select request_id, ts_of(request_id) as ts, received_at, project, external_ref, tags
    from json_to_recordset(records) as (request_id uuid, received_at timestamptz, project text, external_ref text, tags jsonb)
  ), reached as materialized (
    select request_id, t.part, project, external_ref, array(select jsonb_object_keys(tags)) as keys,
      tags_to_keep(project, tags, t.kept_tags, t.tag_hash) as kept
    from calls, tombstones_reaching(ts, received_at, project, external_ref, tags, '{}') t
    where ts < erased_before
    union all
    -- A call with received_at may have brought its own id, and so be a retry.
    select request_id, 'all', project, external_ref, null, null from calls
    where received_at is not null and (select part from erased_ids where id = request_id) = 'all'
  ), kept_by_all as (
    select request_id, array_agg(key) as kept
    from (select request_id, key from reached, unnest(keys) key group by 1, 2 having bool_and(key = any (kept))) tags
    group by request_id
  )
  select request_id, min(part), k.kept, project, external_ref
  from reached left join kept_by_all k using (request_id) group by request_id, k.kept, project, external_ref;
end $$;
comment on function erased_calls_in is 'The spooled calls that tombstones erase, whole or but for their amounts.';

create or replace function entries_in(c spooled_call) returns table (decision_id uuid, question_id text, entry json) stable
begin atomic
  select decision_id_of(c.request_id, place::integer), question_id,
    json_build_array(place::integer, question_id, name, type, probabilities::json, answer_index::json, probability::json)
  from questions_in(c.questions, c.decisions) q, answers_in(c.questions, c.decisions) a,
    unnest(q[:][1:1], q[:][2:2], q[:][3:3], q[:][4:4], a[:][1:1], a[:][2:2], a[:][3:3])
      as e (place, question_id, name, type, probabilities, answer_index, probability);
end;
comment on function entries_in is 'The decisions of a record, wide or not, each as a DecisionEntry.';

create or replace function erased_decisions_in(records json, definitions json, oldest timestamptz) returns setof uuid
language plpgsql stable set search_path = decilog set jit = off as $$
declare
  hashes_by_question jsonb;
begin
  if (oldest < (select max(before) from erasures where wording_hash is not null)) is not true then return; end if;
  select jsonb_object_agg(question_id, hashes::text) into hashes_by_question
  from json_to_recordset(definitions) as (question_id text, definition jsonb),
    erased_wordings_in(wording_text(definition), oldest) hashes
  where hashes <> '{}';
  if hashes_by_question is null then return; end if;

  return query
  select decision_id from json_populate_recordset(null::spooled_call, records) c, entries_in(c)
  where hashes_by_question ? question_id and exists (
    select from tombstones_reaching(ts_of(request_id), null, project, external_ref, tags, (hashes_by_question ->> question_id)::bytea[])
    where part = 'decision'
  );
end $$;
comment on function erased_decisions_in is 'The spooled decisions whose wording holds an erased text.';

create or replace function without_erased(records json, entries json) returns json
language plpgsql stable set search_path = decilog set jit = off set enable_nestloop = off as $$
declare
  decision_ids uuid[] := ids_in(entries, 'decision');
begin
  return (
    select coalesce(json_agg(case
      when call.part = 'item' then (
        spooled::jsonb - '{external_ref,state_hash,upstream_request_id,asked,actions,audits,questions}'::text[] || jsonb_build_object(
          'decisions', '[]'::jsonb, 'tags', only_tags(tags, call.kept_tags),
          'tags_erased', tags_erased or loses_tags(tags, call.kept_tags))
      )::json
      when thinned.ids is not null then (
        spooled::jsonb - 'questions' || jsonb_build_object('decisions', array(
          select entry from entries_in(json_populate_record(null::spooled_call, spooled)) where decision_id <> all (thinned.ids)
        ))
      )::json
      else spooled end), '[]')
    from json_array_elements(records) spooled
    cross join json_to_record(spooled) as (request_id uuid, tags jsonb, tags_erased boolean)
    left join json_to_recordset(entries) as call (id uuid, part text, kept_tags text[]) on call.id = request_id
    left join (select request_of(id) as call_id, array_agg(id) as ids from unnest(decision_ids) id group by 1) thinned
      on thinned.call_id = request_id
    where call.part is distinct from 'all'
  );
end $$;
comment on function without_erased is 'Spooled records as they would be, had they been stored before the erasure.';

create or replace function obey_tombstones(records json, definitions json, first_id uuid) returns json
language plpgsql set search_path = decilog as $$
declare
  entries json;
begin
  -- Live traffic is newer than every erasure.
  if (
    ts_of(first_id) < (select max(before) from erasures) or first_id <= (select id from erased_ids order by id desc limit 1)
  ) is not true then return null; end if;
  select json_agg(erased) into entries from (
    select id, part, kept_tags, project, external_ref from erased_calls_in(records)
    union all
    select id, 'decision', null, null, null from erased_decisions_in(records, definitions, ts_of(first_id)) id
  ) erased;
  if entries is null then return null; end if;

  records := without_erased(records, entries);
  perform note_erased(entries);
  perform erase_outcomes_of(array(select id from json_to_recordset(entries) as (id uuid)), array(
    select external_ref from json_to_recordset(entries) as (external_ref text)
    except
    select external_ref from json_to_recordset(records) as (external_ref text)
  ));
  return records;
end $$;
comment on function obey_tombstones is 'Gives a batch without what was erased while it waited, or null if nothing was, and removes the outcomes that came for that.';
