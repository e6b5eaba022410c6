create or replace function erased_part(call_ts timestamptz, project text, external_ref text, tags jsonb) returns text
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

-- A tombstone has no text to search for, so each place where that text could start is hashed.
create or replace function erased_wordings_in(content text, since timestamptz) returns bytea[]
language plpgsql stable strict set search_path = decilog as $$
declare
  bytes bytea := convert_to(content, 'UTF8');
begin
  return array(
    with shapes as materialized (
      select distinct wording_first_byte, wording_bytes from erasures where wording_hash is not null and before > since
    )
    select distinct sha256(substr(bytes, place + 1, wording_bytes))
    from generate_series(0, length(bytes) - 1) place join shapes on wording_first_byte = get_byte(bytes, place)
    intersect
    select wording_hash from erasures where wording_hash is not null and before > since
  );
end $$;
comment on function erased_wordings_in is 'The hashes of the erased texts that a text holds, of the tombstones that reach past a moment.';

create or replace function wording_text(definition jsonb) returns text immutable parallel safe
return array_to_string(array(
  select part #>> '{}' from jsonb_path_query(definition - 'schema' - 'type',
    'strict $.** ? (@.type() == "string" || @.type() == "number")') part
  union all
  -- The keys of these objects are the caller's, and those above them are the format's.
  select key #>> '{}'
  from unnest('{$.instructions, $.noul.*, $.options[*].*, $.levels[*].*}'::jsonpath[]) path,
    jsonb_path_query(definition, path) callers,
    jsonb_path_query(callers, 'strict $.** ? (@.type() == "object").keyvalue().key') key
), chr(31));
comment on function wording_text is 'All that a caller wrote in a question, as one text to search.';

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
  cross join lateral (
    select erased_at, project_hash, reference_hash, tag_hash, wording_hash, kept_tags,
      num_nonnulls(reference_hash, tag_hash, wording_hash) = 0 as is_whole
    from erasures
    where subject_hash = any (array['', call.project_hash, call.reference_hash] || call.tag_hashes || wording_hashes)
      and before > call_ts
    offset 0
  ) e
  where (e.project_hash is null or e.project_hash = call.project_hash)
    and (e.reference_hash is null or e.reference_hash = call.reference_hash)
    and (e.tag_hash is null or e.tag_hash = any (call.tag_hashes))
    and (e.wording_hash is null or e.wording_hash = any (wording_hashes))
    and (not e.is_whole or received_at is null or received_at < e.erased_at);
end;
comment on function tombstones_reaching is 'The tombstones whose every condition a call meets, and the part of it that each erases.';

create or replace function tags_to_keep(
  project text, tags jsonb, keep_tags text[], kept_tags jsonb, condition_hash bytea
) returns text[] stable parallel safe
return array(
  select key from jsonb_each_text(tags)
  where coalesce(kept_tags -> encode(text_hash(project), 'hex'), to_jsonb(keep_tags)) ? key
    and tag_hash(key, value) is distinct from condition_hash
);
comment on function tags_to_keep is 'The keys that an erasure leaves: by the config it ran with, else by the one that recorded the call.';

create or replace function only_tags(tags jsonb, keys text[]) returns jsonb stable parallel safe
return (select jsonb_object_agg(key, value) from jsonb_each(tags) where key = any (keys));
comment on function only_tags is 'The tags with these keys, or null if there is none.';

create type erased_entry as (id uuid, part text, kept_tags text[], project text, external_ref text);

create or replace function reference_hash(project text, external_ref text) returns bytea stable parallel safe
return text_hash(project || '/' || external_ref);
comment on function reference_hash is 'How erased_ids names a reference.';

create or replace function note_erased(entries erased_entry[]) returns void
language plpgsql set search_path = decilog as $$
begin
  insert into erased_ids as known (id, erased_at, part, kept_tags, reference_hash)
  select distinct on (id) id, clock_timestamp(), part, kept_tags, reference_hash(project, external_ref)
  from unnest(entries) order by id, part
  on conflict (id) do update set
    part = least(known.part, excluded.part), kept_tags = excluded.kept_tags,
    reference_hash = coalesce(known.reference_hash, excluded.reference_hash);
end $$;
comment on function note_erased is 'Adds calls and decisions to erased_ids.';
