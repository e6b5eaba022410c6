-- ANALYZE copies values into pg_stats, where every reader sees them and from where no DELETE removes them.

create or replace function is_users_text(column_name name) returns boolean immutable parallel safe
return column_name in ('external_ref', 'tags', 'state_hash', 'upstream_request_id', 'definition', 'question_name', 'question',
  'family', 'scope', 'tag_key', 'tag_value', 'label', 'source', 'outcome_id', 'record', 'definitions', 'error');
comment on function is_users_text is 'Whether columns of this name hold what an erasure has to remove.';

-- A column that still has a sample is left to ANALYZE, which would otherwise never replace it.
create or replace function keep_text_out_of_statistics(relation regclass) returns void
language plpgsql set search_path = decilog as $$
declare
  changes text;
begin
  select string_agg(format('alter %I set statistics 0', attname), ', ') into changes
  from pg_attribute a join pg_class on oid = attrelid
  where attrelid = relation and is_users_text(attname) and attstattarget is distinct from 0 and not exists (
    select from pg_stats s where schemaname = 'decilog' and tablename = relname and s.attname = a.attname
  );
  if changes is not null then execute format('alter table only %s %s', relation, changes); end if;
end $$;
comment on function keep_text_out_of_statistics is 'Stops ANALYZE from sampling users'' text in a table.';

create or replace function resample_text() returns void
language plpgsql set search_path = decilog as $$
declare
  sampled name;
begin
  for sampled in
    select distinct tablename from pg_stats
    where schemaname = 'decilog' and is_users_text(attname) and (most_common_vals is not null or histogram_bounds is not null)
  loop
    -- ANALYZE leaves the sample of an empty table as it is, so the tables that users may build on get a blank row.
    if sampled = 'questions' and not exists (select from questions) then
      insert into questions (question_id, type, definition) values ('', '', '{}');
      analyze questions;
      delete from questions where question_id = '';
    elsif sampled = 'outcomes' and not exists (select from outcomes) then
      insert into outcomes (project, outcome_id, external_ref, question, label, observed_at, content_hash)
      values ('', '', '', '', 'null', now(), '');
      analyze outcomes;
      delete from outcomes where (project, outcome_id) = ('', '');
    else
      execute format('analyze %I', sampled);
    end if;
  end loop;
end $$;
comment on function resample_text is 'Replaces the samples that migration 0012 could not remove, because a user''s view held their column.';

do $$ begin
  perform keep_text_out_of_statistics(oid) from pg_class
  where relnamespace = 'decilog'::regnamespace and relkind in ('r', 'p')
    and exists (select from pg_attribute where attrelid = pg_class.oid and is_users_text(attname) and attstattarget is distinct from 0);
end $$;
