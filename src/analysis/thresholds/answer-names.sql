-- Answers are counted by their position. Where wordings are pooled, a position has a name only if they agree on it.

create or replace function section_definitions(question text, projects text[] default null, model text default null)
returns table (section uuid, type text, definitions jsonb[]) stable set jit = off
begin atomic
  select section, min(p.type), array_agg(definition)
  from question_parts(question, projects, model) p
  cross join lateral (
    select question_id from series where series_id = p.series_id
    union all
    (select question_id from series where pool_id = p.pool_id order by series_id desc limit 20)
  ) s
  cross join lateral (select definition from questions q where q.question_id = s.question_id offset 0) q
  group by section;
end;
comment on function section_definitions is 'The wording of each section, or the latest of a pooled one.';

create or replace function answer_name(type text, definitions jsonb[], answer_index integer) returns text immutable parallel safe
return case type when 'choice' then (
  select case when count(distinct name) = 1 then min(name) else 'option #' || answer_index end
  from unnest(definitions) definition, answer_text(type, definition, answer_index) name
) else answer_text(type, null, answer_index) end;
comment on function answer_name is 'An answer as text, or its position where the wordings differ.';

create or replace function answer_named(type text, definitions jsonb[], name text) returns integer stable parallel safe
return (
  select case when count(distinct index) = 1 and count(index) = count(*) then min(index) end
  from unnest(definitions) definition, label_index(type, definition,
    case when type <> 'choice' and name ~ '^(true|false|0|[1-9][0-9]{0,8})$' then name::jsonb else to_jsonb(name) end) index
);
comment on function answer_named is 'The position of the answer with this text, or null if the wordings lack it or differ.';

create or replace function named_answers(question text, names text[], projects text[] default null, model text default null)
returns table (section uuid, answer text, answer_index integer) stable
begin atomic
  select section, name, answer_named(type, definitions, name) from section_definitions(question, projects, model), unnest(names) name;
end;
comment on function named_answers is 'The position that each of these answers has in each section.';

create or replace function label_at(type text, definition jsonb, answer_index bigint) returns jsonb stable parallel safe
return case when answer_index between 0 and 1e9 then case type
  when 'noul' then (array['true', 'false']::jsonb[])[answer_index + 1]
  when 'score' then case when answer_index < jsonb_array_length(definition -> 'levels') then to_jsonb(answer_index) end
  -- A hidden option is known by its hash.
  else (select coalesce(option -> 'hash', option -> 'value') from (select definition -> 'options' -> answer_index::integer) o (option))
end end;
comment on function label_at is 'The label that names the answer at a position, or null if there is none.';
