-- What an erasure leaves behind: a tombstone with the hashes of its conditions, and the ids of what it erased.

create or replace function tag_hash(key text, value text) returns bytea stable parallel safe
return text_hash(key || '=' || value);
comment on function tag_hash is 'How a tombstone names a tag.';

-- OFFSET 0 keeps each subject one index probe, however many tombstones there are.
create or replace function tombstones_reaching(
  call_ts timestamptz, received_at timestamptz, project text, external_ref text, tags jsonb, wording_hashes bytea[]
) returns table (part text, tag_hash bytea, wording_hash bytea, kept_tags jsonb) stable
begin atomic
  select case when e.wording_hash is not null then 'decision' when e.is_whole then 'all' else 'item' end,
    e.tag_hash, e.wording_hash, e.kept_tags
  from (
    select text_hash(project) as project_hash, text_hash(external_ref) as reference_hash,
      array(select tag_hash(key, value) from jsonb_each_text(tags)) as tag_hashes
    offset 0
  ) call
  cross join unnest(array['', call.project_hash, call.reference_hash] || call.tag_hashes || wording_hashes) subject
  cross join lateral (
    select erased_at, project_hash, reference_hash, tag_hash, wording_hash, kept_tags,
      num_nonnulls(reference_hash, tag_hash, wording_hash) = 0 as is_whole
    from erasures where subject_hash = subject and before > call_ts offset 0
  ) e
  where (e.project_hash is null or e.project_hash = call.project_hash)
    and (e.reference_hash is null or e.reference_hash = call.reference_hash)
    and (e.tag_hash is null or e.tag_hash = any (call.tag_hashes))
    and (e.wording_hash is null or e.wording_hash = any (wording_hashes))
    and (not e.is_whole or received_at is null or received_at < e.erased_at);
end;
comment on function tombstones_reaching is 'The tombstones whose every condition a call meets, and the part of it that each erases.';

-- An erasure that is run every night replaces its tombstones of the night before.
create or replace function leave_tombstones(
  project text, external_refs text[], tag_key text, tag_values text[], needles text[], until timestamptz, kept jsonb
) returns void language plpgsql set search_path = decilog as $$
begin
  perform lock_records(exclusive => true);
  with newer as (
    insert into erasures (erased_at, before, project_hash, reference_hash, tag_hash, wording_hash, wording_bytes,
      wording_first_byte, kept_tags)
    select moment, least(until, moment), text_hash(project), text_hash(external_ref), tag_hash(tag_key, tag_value),
      sha256(bytes), length(bytes), get_byte(bytes, 0), kept
    from clock_timestamp() moment, unnest(coalesce(external_refs, '{null}')) external_ref,
      unnest(coalesce(tag_values, '{null}')) tag_value, unnest(coalesce(needles, '{null}')) needle, convert_to(needle, 'UTF8') bytes
    returning subject_hash, before, project_hash, reference_hash, tag_hash, wording_hash
  )
  delete from erasures older using newer
  where older.subject_hash = newer.subject_hash and older.before <= newer.before and older.kept_tags = kept
    and (older.project_hash, older.reference_hash, older.tag_hash, older.wording_hash)
      is not distinct from (newer.project_hash, newer.reference_hash, newer.tag_hash, newer.wording_hash);
end $$;
comment on function leave_tombstones is 'Notes an erasure, once for each way to spell its conditions. A null is no condition.';

create or replace function tags_to_keep(project text, tags jsonb, kept_tags jsonb, condition_hash bytea) returns text[]
stable parallel safe
return array(
  select key from jsonb_each_text(tags)
  where kept_tags -> encode(text_hash(project), 'hex') ? key and tag_hash(key, value) is distinct from condition_hash
);
comment on function tags_to_keep is 'The keys of the tags that a tombstone leaves on a call.';

create or replace function only_tags(tags jsonb, keys text[]) returns jsonb stable parallel safe
return (select jsonb_object_agg(key, value) from jsonb_each(tags) where key = any (keys));
comment on function only_tags is 'The tags with these keys, or null if there is none.';

create or replace function loses_tags(tags jsonb, keys text[]) returns boolean immutable parallel safe
return nullif(tags - coalesce(keys, '{}') <> '{}', false);
comment on function loses_tags is 'True if there are tags with other keys than these, else null.';

create or replace function reference_hash(project text, external_ref text) returns bytea stable parallel safe
return text_hash(project || '/' || external_ref);
comment on function reference_hash is 'How erased_ids names a reference.';

-- Entries are a JSON array of rows for erased_ids, which may give project and external_ref in place of reference_hash.
create or replace function note_erased(entries json) returns void
language plpgsql set search_path = decilog as $$
begin
  insert into erased_ids as known (id, erased_at, part, kept_tags, reference_hash)
  select distinct on (id) id, coalesce(erased_at, clock_timestamp()), part, kept_tags,
    coalesce(reference_hash, reference_hash(project, external_ref))
  from json_to_recordset(entries) as (
    id uuid, erased_at timestamptz, part text, kept_tags text[], reference_hash bytea, project text, external_ref text
  )
  order by id, part
  on conflict (id) do update set
    erased_at = greatest(known.erased_at, excluded.erased_at),
    part = least(known.part, excluded.part),
    kept_tags = array(select unnest(known.kept_tags) intersect select unnest(excluded.kept_tags)),
    reference_hash = coalesce(known.reference_hash, excluded.reference_hash);
end $$;
comment on function note_erased is 'Adds calls and decisions to erased_ids. Of two erasures of one call, the stricter counts.';

create or replace function ids_in(entries json, of_part text) returns uuid[] stable parallel safe
return array(select id from json_to_recordset(entries) as (id uuid, part text) where part = of_part);
comment on function ids_in is 'The ids of the entries that erase this part.';
