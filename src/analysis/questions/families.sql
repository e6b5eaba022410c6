-- Which names are dynamic, and which make up a family. Each step marks the names whose series have to change pools.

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

create or replace function most_wordings_in_a_week(of_project text, name text) returns bigint stable
return (
  with uses as (
    select h.ts, lead(h.ts) over (partition by s.question_id order by h.ts) as next_use
    from series s cross join lateral (select ts from decision_hours where series_id = s.series_id offset 0) h
    where s.question_name = name and s.project = of_project
  )
  select max(in_use) from (
    select sum(change) over (order by moment) as in_use
    from uses, lateral (values (ts, 1), (least(next_use, ts + interval '169 hours'), -1)) as changes (moment, change)
  ) counts
);
comment on function most_wordings_in_a_week is 'The most wordings that a name has been asked in within seven days.';

-- Gives the families in which a name has started or stopped looking dynamic.
create or replace function count_wordings(names question_names[]) returns text[]
language plpgsql set search_path = decilog as $$
declare
  changed text[];
begin
  with counted as materialized (
    select n.project, n.question_name, n.is_fleeting and n.wordings >= 3 as was_restless, c.wordings,
      c.wordings > 20 and coalesce(most_wordings_in_a_week(n.project, n.question_name), 0) > 20 as is_dynamic,
      case when n.family is not null and (n.is_fleeting or n.wordings < c.wordings) then 2 * c.series >= (
        select coalesce(sum(decisions), 0) from decision_hours where series_id = any (c.series_ids)
      ) else false end as is_fleeting
    from unnest(names) n
    cross join lateral (
      select count(distinct question_id) as wordings, count(*) as series, array_agg(series_id) as series_ids
      from series s where s.question_name = n.question_name and s.project = n.project
    ) c
    where not n.is_dynamic
  ), updated as (
    update question_names n
    set wordings = c.wordings, is_dynamic = c.is_dynamic, is_fleeting = c.is_fleeting and not c.is_dynamic, is_stale = true
    from counted c
    where (n.question_name, n.project) = (c.question_name, c.project)
      and (n.wordings, n.is_dynamic, n.is_fleeting) <> (c.wordings, c.is_dynamic, c.is_fleeting)
    returning family, c.is_dynamic or c.was_restless or c.is_fleeting and c.wordings >= 3 as matters
  )
  select array_agg(distinct family) into changed from updated where matters;
  return changed;
end $$;
comment on function count_wordings is 'Finds which of these names are dynamic, and which never repeat a wording.';

-- A member that is seldom asked would take long to prove dynamic by itself, so it goes with the others for as long as
-- its wordings do not recur. A q3 with a standing wording stays apart from a dynamic q1 and q2.
create or replace function find_dynamic_families(changed text[]) returns void
language plpgsql set search_path = decilog as $$
begin
  with candidates as materialized (
    select project, question_name, family from question_names where is_stale and family is not null
    union
    select project, question_name, family from question_names where family = any (changed)
  ), families as materialized (
    select project, family, names, (
      select count(*) >= 2 and sum(wordings) > 20 from (
        select wordings from question_names n
        where (n.family, n.project) = (f.family, f.project) and (is_dynamic or is_fleeting and wordings >= 3) limit 21
      ) restless
    ) as is_dynamic
    from (select project, family, array_agg(question_name) as names from candidates group by project, family) f
  )
  update question_names n set in_dynamic_family = not in_dynamic_family, is_stale = true
  from families f, unnest(f.names) name
  where (n.question_name, n.project) = (name, f.project)
    and in_dynamic_family <> (f.is_dynamic and (n.is_dynamic or n.is_fleeting));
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
