-- Answers are counted by their position. Where wordings are pooled, a position has a name only if they agree on it.

create or replace function answer_position(type text, definition jsonb, name text) returns integer stable parallel safe
return label_index(type, definition,
  case when type <> 'choice' and name ~ '^(true|false|0|[1-9][0-9]{0,8})$' then name::jsonb else to_jsonb(name) end);
comment on function answer_position is 'The position of the answer with this text, or null if the wording lacks it.';

create or replace function named_answers(question text, names text[], projects text[] default null, model text default null)
returns table (section uuid, answer text, answer_index integer) stable
begin atomic
  select section, name, case when count(distinct index) = 1 and count(index) = count(*) then min(index) end
  from (select distinct section, question_id, type from question_parts(question, projects, model)) sections,
    example_wordings(sections.question_id, 20), unnest(names) name, answer_position(type, definition, name) index
  group by section, name;
end;
comment on function named_answers is 'The position that each of these answers has in each section.';
