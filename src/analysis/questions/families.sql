-- Which names make up a family. Each step marks as stale the names whose series have to change pools.

create or replace function family_pattern(name text) returns text immutable parallel safe
return case when name ~ '[0-9]' or name like '%*%' then regexp_replace(name, '[0-9]+', '*', 'g') end;
comment on function family_pattern is 'A name with * for each of its numbers, or null if it has none.';

create or replace function numbers_in(name text) returns text[] immutable parallel safe
return array(select (regexp_matches(name, '[0-9]+|\*', 'g'))[1]);
comment on function numbers_in is 'The numbers of a name, and the * of a family, in order.';

create or replace function is_in_family(name text, family text) returns boolean immutable parallel safe
return family_pattern(name) = family_pattern(family) and not exists (
  select from unnest(numbers_in(name), numbers_in(family)) as pair (own, wanted) where wanted not in ('*', own)
);
comment on function is_in_family is 'Whether a name fits a family such as item_*, in which each * stands for one whole number.';

create or replace function family_name(pattern text, members text[]) returns text immutable parallel safe
return case when pattern not like '%*%*%' then pattern else (
  select string_agg(between_numbers || coalesce(number, ''), '' order by place)
  from string_to_table(pattern, '*') with ordinality as parts (between_numbers, place)
  left join (
    select place, case when min(number) = max(number) then min(number) else '*' end as number
    from unnest(members) member, unnest(numbers_in(member)) with ordinality as numbers (number, place) group by place
  ) shared using (place)
) end;
comment on function family_name is 'A family''s pattern, with the numbers that all of its members share put back.';

create or replace function has_endless_names(of_project text, of_family text) returns boolean stable
return (
  select count(*) > 100 from (
    select distinct first_asked from question_names where (family, project, has_kin) = (of_family, of_project, false)
    order by first_asked limit 101
  ) calls
);
comment on function has_endless_names is 'Whether call after call brings a new name with a wording of its own, as where the number is a document''s id.';

-- A member that is seldom asked would take long to prove dynamic by itself, so it goes with the others for as long as
-- its wordings do not recur. A q3 with a standing wording stays apart from a dynamic q1 and q2.
create or replace function find_dynamic_families() returns void
language plpgsql set search_path = decilog as $$
declare
  f record;
begin
  for f in
    select project, family, array_agg(question_name) as stale_names, has_endless_names(project, family) as is_endless,
      exists (select from question_names n where (n.family, n.project) = (stale.family, stale.project) and in_dynamic_family) as was_dynamic,
      (
        select count(*) >= 2 and sum(wordings) > 20 from (
          select wordings from question_names n
          where (n.family, n.project) = (stale.family, stale.project) and (is_dynamic or is_fleeting and wordings >= 3) limit 21
        ) restless
      ) as has_dynamic_members
    from question_names stale where is_stale and family is not null group by project, family
  loop
    update question_names set in_dynamic_family = not in_dynamic_family, is_stale = true
    where project = f.project
      and question_name = any (case when f.was_dynamic = (f.is_endless or f.has_dynamic_members) then f.stale_names
        else array(select question_name from question_names where (family, project) = (f.family, f.project)) end)
      and in_dynamic_family <> (f.is_endless or f.has_dynamic_members and (is_dynamic or is_fleeting));
  end loop;
end $$;
comment on function find_dynamic_families is 'Puts names that differ only by a number into one family if their wordings are dynamic.';

create or replace function find_kin() returns void
language plpgsql set search_path = decilog as $$
begin
  update series s set template = key_of(row(s.project, n.family, (
    select coalesce(definition ->> 'shape', regexp_replace(definition::text, '[0-9]+', '0', 'g'))
    from questions q where q.question_id = s.question_id
  ), (select s.question_id where not exists (select from questions q where q.question_id = s.question_id)))::text)
  from question_names n
  where not s.is_sorted and (n.question_name, n.project) = (s.question_name, s.project)
    and n.family is not null and not n.is_dynamic;

  -- One older series of a template is enough: if there were two names among them, both are marked already.
  with new as materialized (
    select project, question_name, template from series where not is_sorted and template is not null
  ), sharing as (
    select project, question_name, min(question_name) over same <> max(question_name) over same as is_shared
    from (
      select project, question_name, template from new
      union all
      select older.project, older.question_name, template
      from (select distinct template from new) t
      cross join lateral (select project, question_name from series where template = t.template and is_sorted limit 1) older
    ) uses
    window same as (partition by template)
  )
  update question_names set has_kin = true, is_stale = true
  where not has_kin and (question_name, project) in (select question_name, project from sharing where is_shared);
end $$;
comment on function find_kin is 'Puts names that differ only by a number into one family if their wordings do too.';
