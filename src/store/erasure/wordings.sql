-- How `delete --containing` finds a text: in any letter case where it is whole words, and inside a word only with the
-- capitals that were typed. So "Tom" finds "TOM" and leaves "customer" alone.

create or replace function wording_text(definition jsonb) returns text immutable parallel safe
return case when definition ? 'hidden' then '' else array_to_string(array(
  select part #>> '{}' from jsonb_path_query(definition - 'schema' - 'type',
    'strict $.** ? (@.type() == "string" || @.type() == "number")') part
  union all
  -- The keys of these objects are the caller's, and those above them are the format's.
  select key #>> '{}'
  from unnest('{$.instructions, $.noul.*, $.options[*].*, $.levels[*].*}'::jsonpath[]) path,
    jsonb_path_query(definition, path) callers,
    jsonb_path_query(callers, 'strict $.** ? (@.type() == "object").keyvalue().key') key
), chr(31)) end;
comment on function wording_text is 'All that a caller wrote in a question, as one text to search.';

-- The bytes are a no-break space, in the one spelling that a database in SQL_ASCII takes too.
create or replace function as_words(content text) returns text immutable parallel safe
return chr(30) || regexp_replace(
  regexp_replace(lower(content), '(\s|' || convert_from('\xc2a0', 'UTF8') || ')+', ' ', 'g'),
  '[\x01-/:-@[-`{-~\u2000-\u206f\u3000-\u3003]|«|»|¿|¡', chr(30) || '\&' || chr(30), 'g'
) || chr(30);
comment on function as_words is 'A text in lower case, with single spaces and with a mark at each edge of each word.';

create or replace function searchable(content text) returns text immutable parallel safe
return content || chr(31) || as_words(content);
comment on function searchable is 'The text in which needles are looked for.';

-- `spellings` are the ways to write what was typed. `cases` are those in other letter cases too, since lower() may
-- know only ASCII.
create or replace function needles_of(spellings text[], cases text[]) returns text[] immutable strict parallel safe
return array(select unnest(spellings) union select as_words(spelling) from unnest(cases) spelling);
comment on function needles_of is 'What to look for in a searchable text.';

create or replace function holds_any(content text, needles text[]) returns boolean immutable parallel safe
return exists (select from searchable(content) searched, unnest(needles) needle where strpos(searched, needle) > 0);
comment on function holds_any is 'Whether a text holds one of these needles.';

create or replace function series_holding(needles text[]) returns bigint[] stable
begin atomic
  with first_words as materialized (
    select array_agg(distinct substring(lower(needle) from '[^\x01-/:-@[-`{-~]+')) as words from unnest(needles) needle
  )
  select array(
    select series_id from series where question_id in (
      select question_id from questions, first_words
      -- The first test is many times cheaper than the second, which leaves out the words of the format.
      where case when exists (select from unnest(words) word where strpos(lower(definition::text), coalesce(word, '')) > 0)
        then holds_any(wording_text(definition), needles) end
    )
  );
end;
comment on function series_holding is 'The series whose wording or options hold one of these needles.';

-- A tombstone has no needle to search for, so each place where that needle could start is hashed.
create or replace function erased_wordings_in(content text, since timestamptz) returns bytea[]
language plpgsql stable strict set search_path = decilog as $$
declare
  bytes bytea := convert_to(searchable(content), 'UTF8');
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
comment on function erased_wordings_in is 'The hashes of the erased needles that a text holds, of the tombstones that reach past a moment.';
