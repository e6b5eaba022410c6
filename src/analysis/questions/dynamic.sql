-- When a question turns dynamic, and when it has settled again.

create or replace function open_series(of_project text, name text) returns table (series_id bigint, question_id text) stable
begin atomic
  select series_id, question_id from series s
  where s.question_name = name and s.project = of_project
    and (not s.is_sorted or (select closed_at from pools where pool_id = s.pool_id) is null);
end;
comment on function open_series is 'The series of a name, without those that stay behind in a closed pool.';

create or replace function most_wordings_in_a_week(of_project text, name text) returns bigint stable
return (
  with uses as (
    select h.ts, lead(h.ts) over (partition by s.question_id order by h.ts) as next_use
    from open_series(of_project, name) s cross join lateral (select ts from decision_hours where series_id = s.series_id offset 0) h
  )
  select coalesce(max(in_use), 0) from (
    select sum(change) over (order by moment) as in_use
    from uses, lateral (values (ts, 1), (least(next_use, ts + interval '169 hours'), -1)) as changes (moment, change)
  ) counts
);
comment on function most_wordings_in_a_week is 'The most wordings that a name has been asked in within seven days.';

create or replace function count_wordings(names question_names[]) returns void
language plpgsql set search_path = decilog as $$
begin
  with counted as materialized (
    select n.project, n.question_name, c.wordings,
      c.wordings > 20 and most_wordings_in_a_week(n.project, n.question_name) > 20 as is_dynamic,
      case when n.family is not null and (n.is_fleeting or n.wordings < c.wordings) then 2 * cardinality(c.series_ids) >= (
        select coalesce(sum(decisions), 0) from decision_hours where series_id = any (c.series_ids)
      ) else false end as is_fleeting
    from unnest(names) n
    cross join lateral (
      select count(distinct question_id) as wordings, array_agg(series_id) as series_ids from open_series(n.project, n.question_name)
    ) c
    where not n.is_dynamic
  )
  update question_names n
  set wordings = c.wordings, is_dynamic = c.is_dynamic, is_fleeting = c.is_fleeting and not c.is_dynamic, is_stale = true
  from counted c
  where (n.question_name, n.project) = (c.question_name, c.project)
    and (n.wordings, n.is_dynamic, n.is_fleeting) <> (c.wordings, c.is_dynamic, c.is_fleeting);
end $$;
comment on function count_wordings is 'Finds which of these names are dynamic, and which hardly ever repeat a wording.';

create or replace function names_to_recount(changes decision_hours[]) returns question_names[]
language plpgsql stable as $$
begin
  if not exists (select from question_names where is_fleeting or wordings > 20 and not is_dynamic) then return '{}'; end if;
  return array(
    select distinct n from unnest(changes) c join series s using (series_id) join question_names n using (question_name, project)
    where is_fleeting or wordings > 20 and not is_dynamic
      and not exists (select from decision_hours h where h.series_id = c.series_id and h.ts < c.ts and h.ts >= c.ts - interval '7 days')
  );
end $$;
comment on function names_to_recount is 'The names that an old wording may change by being asked again: by recurring, or by being the 21st of its week.';

create or replace function has_settled(pooled_id text, since timestamptz) returns boolean
language plpgsql stable set search_path = decilog as $$
begin
  if exists (
    select from pools p where question_id = pooled_id and (has_endless_names(project, family)
      or since <= (select first_asked from series where pool_id = p.pool_id order by series_id desc limit 1))
  ) then return false; end if;
  return not exists (
    select from pools p join series s using (pool_id)
    where p.question_id = pooled_id and exists (select from decision_hours where series_id = s.series_id and ts >= since)
    group by s.question_name having count(distinct s.question_id) > 20
  );
end $$;
comment on function has_settled is 'Whether, since a moment, a dynamic question has had no new wording, and at most 20 for each name.';

-- It goes by the time of the decisions, not by the clock, so that old logs and `move` give the same questions.
create or replace function close_settled_pools(changes decision_hours[]) returns void
language plpgsql set search_path = decilog as $$
declare
  due record;
begin
  for due in
    with checked as (
      update pools p set checked_at = asked.ts
      from (
        select (select pool_id from series where series_id = c.series_id), max(ts) as ts from unnest(changes) c group by 1
      ) asked
      where p.pool_id = asked.pool_id and is_dynamic and closed_at is null and (asked.ts < checked_at + '6 hours') is not true
      returning project, question_name, family, question_id, asked.ts
    )
    select project, question_name, family, question_id, max(ts) - interval '7 days' as since from checked group by 1, 2, 3, 4
  loop
    continue when not has_settled(due.question_id, due.since);
    update pools set closed_at = due.since where question_id = due.question_id;
    update question_names set wordings = 0, is_dynamic = false, is_fleeting = false, in_dynamic_family = false
    where project = due.project and (question_name = due.question_name or family = due.family and (in_dynamic_family or has_kin));
  end loop;
end $$;
comment on function close_settled_pools is 'Makes plain again those dynamic questions of a batch that have kept their wordings for a week.';

create or replace function leave_closed_pools(changes decision_hours[]) returns void
language plpgsql set search_path = decilog as $$
begin
  update series s set is_sorted = false from unnest(changes) c
  where s.series_id = c.series_id and s.pool_id is not null
    -- Another writer may have closed and emptied the pool that a new series was stored in.
    and not exists (select from pools where pool_id = s.pool_id and (c.ts >= closed_at) is not true);
end $$;
comment on function leave_closed_pools is 'Has those series sorted afresh that are still asked after their question has settled.';
