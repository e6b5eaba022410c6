create or replace function label_at(type text, definition jsonb, answer_index bigint) returns jsonb stable parallel safe
return case when answer_index between 0 and 1e9 then case type
  when 'noul' then (array['true', 'false']::jsonb[])[answer_index + 1]
  when 'score' then case when answer_index < jsonb_array_length(definition -> 'levels') then to_jsonb(answer_index) end
  -- A hidden option is known by its hash.
  else (select coalesce(option -> 'hash', option -> 'value') from (select definition -> 'options' -> answer_index::integer) o (option))
end end;
comment on function label_at is 'The label that names the answer at a position, or null if there is none.';
