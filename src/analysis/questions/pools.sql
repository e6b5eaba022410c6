create or replace function tally_pools(changes decision_hours[], times integer) returns void
language plpgsql set search_path = decilog as $$
declare
  emptied record;
begin
  with tallied as (
    insert into pool_hours as h (ts, pool_id, decisions, delivered, refusals, unpriced, cost_usd, probabilities, answers)
    select hour_of(c.ts), s.pool_id, times * sum(decisions), times * sum(delivered), times * sum(refusals),
      times * sum(unpriced), times * sum(cost_usd), times * sum(probabilities), times * sum(answers)
    from unnest(changes) c
    cross join lateral (select pool_id from series where series_id = c.series_id offset 0) s
    where s.pool_id is not null group by 1, 2
    on conflict (pool_id, ts) do update set
      decisions = h.decisions + excluded.decisions,
      delivered = h.delivered + excluded.delivered,
      refusals = h.refusals + excluded.refusals,
      unpriced = h.unpriced + excluded.unpriced,
      cost_usd = h.cost_usd + excluded.cost_usd,
      probabilities = h.probabilities + excluded.probabilities,
      answers = h.answers + excluded.answers
    returning pool_id, ts, decisions
  )
  select array_agg(pool_id) as pool_ids, array_agg(ts) as hours into emptied from tallied where decisions = 0;
  if emptied.pool_ids is not null then
    delete from pool_hours where (pool_id, ts) in (select pool_id, ts from unnest(emptied.pool_ids, emptied.hours) e (pool_id, ts));
  end if;
end $$;
comment on function tally_pools is 'Adds summaries of series to the pools that those series are in, or with times = -1 takes them out.';

create or replace function version_key(project text, name text, family text, type text, template uuid) returns uuid
stable parallel safe
return key_of(row(project, family is null, coalesce(family, name), type, template)::text);
comment on function version_key is 'What a pooled id is made of. A dynamic question has no template.';

create or replace function pool_key(version uuid, model_alias text, model_served text) returns uuid stable parallel safe
return key_of(row(version, model_alias, model_served)::text);
comment on function pool_key is 'The id of a pool.';

-- Most new wordings belong to such a name. Storing them in their pool at once saves writing each series twice.
create or replace function lasting_pool(of_project text, name text, of_type text, alias text, served text) returns uuid
language plpgsql stable as $$
begin
  return (
    select (select pool_id from pools where pool_id = pool_key(version_key(n.project, name, n.family, of_type, null), alias, served))
    from question_names n
    where (question_name, project) = (name, of_project) and is_dynamic and (family is null or exists (
      select from question_names other
      where (other.family, other.project) = (n.family, n.project) and other.is_dynamic and other.question_name <> name
    ))
  );
end $$;
comment on function lasting_pool is 'The pool of a dynamic name that no other writer can move elsewhere, if it has one.';

create or replace function pool_stale_series() returns void
language plpgsql set search_path = decilog as $$
declare
  moves record;
  hours decision_hours[];
begin
  with due as (
    select series_id, pool_id, is_sorted, project, question_name, template, type, model_alias, model_served
    from series where not is_sorted
    union all
    select s.series_id, s.pool_id, true, s.project, s.question_name, s.template, s.type, s.model_alias, s.model_served
    from question_names n
    cross join lateral (
      select series_id, pool_id, project, question_name, template, type, model_alias, model_served from series
      where (question_name, project) = (n.question_name, n.project) and is_sorted offset 0
    ) s
    where n.is_stale and (n.is_dynamic or n.in_dynamic_family or (select closed_at from pools where pool_id = s.pool_id) is null)
  ), placed as materialized (
    select d.series_id, d.pool_id as old_pool_id, d.is_sorted, project, question_name, d.type, d.model_alias, d.model_served,
      how.family, how.is_dynamic, 'p_' || replace(version::text, '-', '') as question_id,
      case when how.is_dynamic or how.family is not null
        then pool_key(version, d.model_alias, d.model_served) end as pool_id
    from due d
    left join question_names n using (question_name, project)
    cross join lateral (
      select case when n.has_kin or n.in_dynamic_family then n.family end as family,
        n.is_dynamic or n.in_dynamic_family as is_dynamic
    ) how
    cross join version_key(project, question_name, how.family, d.type, case when not how.is_dynamic then d.template end) version
  ), opened as (
    insert into pools (pool_id, project, question_name, family, question_id, is_dynamic, type, model_alias, model_served)
    select distinct on (pool_id) pool_id, project, question_name, family, question_id, is_dynamic, type, model_alias, model_served
    from placed where pool_id is not null
    on conflict (pool_id) do update set closed_at = null where pools.closed_at is not null
  )
  select array_agg(series_id) as series_ids, array_agg(pool_id) as pool_ids, array_agg(distinct old_pool_id) as old_pool_ids,
    array_agg(series_id) filter (where pool_id is distinct from old_pool_id) as moved_ids
  into moves from placed where not is_sorted or pool_id is distinct from old_pool_id;

  hours := array(select h from decision_hours h where series_id = any (moves.moved_ids));
  if moves.old_pool_ids <> '{null}' then perform tally_pools(hours, -1); end if;
  update series s set pool_id = m.pool_id, is_sorted = true
  from unnest(moves.series_ids, moves.pool_ids) m (series_id, pool_id) where s.series_id = m.series_id;
  perform tally_pools(hours, 1);
  perform drop_unused_pools(moves.old_pool_ids);
end $$;
comment on function pool_stale_series is 'Moves the new series, and those of stale names, into their pools with their summaries.';

create or replace function name_families() returns void
language plpgsql set search_path = decilog as $$
begin
  with joined as (
    select project, family, array_agg(question_name) as members from (
      select project, family, question_name from question_names where is_stale and (has_kin or in_dynamic_family)
      union all
      -- A new pool starts with the name of one of its members.
      select project, family, question_name from pools where family is not null and question_name not like '%*%'
    ) joining
    group by project, family
  ), named as materialized (
    select project, family, family_name(family, members || array(
      select question_name from pools p where (p.family, p.project) = (j.family, j.project)
    )) as name
    from joined j
  )
  update pools p set question_name = n.name from named n
  where (p.project, p.family) = (n.project, n.family) and p.question_name <> n.name;
end $$;
comment on function name_families is 'Widens the name of each family to fit its new members.';

create or replace function sort_series(asked_again question_names[] default '{}') returns void
language plpgsql set search_path = decilog set jit = off set work_mem = '64MB' set plan_cache_mode = force_generic_plan
set enable_seqscan = off set enable_bitmapscan = off set enable_nestloop = on set enable_mergejoin = off set enable_hashjoin = off as $$
begin
  if asked_again = '{}' and not exists (select from series where not is_sorted) then return; end if;
  insert into question_names (project, question_name, family, first_asked)
  select project, question_name, case when question_name not like '%*%' then family_pattern(question_name) end, min(first_asked)
  from series where not is_sorted and question_name <> '' group by project, question_name
  on conflict do nothing;

  perform count_wordings(array(
    select n from question_names n where (question_name, project) in (select question_name, project from series where not is_sorted)
    union
    select n from unnest(asked_again) n
  ));
  perform find_kin();
  perform find_dynamic_families();
  perform pool_stale_series();
  perform name_families();
  update question_names set is_stale = false where is_stale;
end $$;
comment on function sort_series is 'Works out, for the series that are new, which question they belong to.';

create or replace function add_pool_hours(changes decision_hours[], times integer) returns void
language plpgsql set search_path = decilog set jit = off set plan_cache_mode = force_generic_plan
set enable_seqscan = off set enable_nestloop = on set enable_hashjoin = off set enable_mergejoin = off as $$
begin
  -- Another writer may be moving these series to other pools.
  perform lock_labels();
  if exists (select from pools) then perform tally_pools(changes, times); end if;
  if times < 0 then return; end if;
  perform sort_series(names_to_recount(changes));
  if exists (select from pools where is_dynamic) then
    perform close_settled_pools(changes);
    perform leave_closed_pools(changes);
    perform sort_series();
  end if;
end $$;
comment on function add_pool_hours is 'Follows each change to decision_hours: keeps pool_hours in step, and sorts the new series.';
