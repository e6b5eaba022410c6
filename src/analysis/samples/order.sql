-- Lengthening the random order in which a section's decisions are offered for labelling.

create or replace function serving_section(question text, projects text[] default null, model text default null, candidate text default null)
returns table (section uuid, project text, question_name text, question_id text, type text, model_served text)
language plpgsql stable set search_path = decilog set jit = off set plan_cache_mode = force_custom_plan as $$
#variable_conflict use_column
declare
  sections uuid[];
  last_hour timestamptz;
  series_ids bigint[];
begin
  select ts, array_agg(distinct section) into last_hour, sections
  from section_tallies(question, null, null, '1 hour', projects, model) group by ts order by ts desc limit 1;
  if candidate is not null then
    series_ids := array(select series_id from disagreements(question, candidate, projects, model) order by ts desc limit 1);
  end if;
  if cardinality(sections) > 1 and coalesce(series_ids, '{}') = '{}' then
    series_ids := array(select series_id from question_series(question, projects, model));
    series_ids := array(
      select series_id from decision_rows where series_id = any (series_ids) and ts >= last_hour
      order by ts desc, decision_id desc limit 1
    );
  end if;
  return query
  select section, p.project, p.question_name, p.question_id, p.type, p.model_served
  from question_parts(question, projects, model) p left join series s on s.series_id = series_ids[1]
  where case when s.series_id is null then section = sections[1] else p.series_id = s.series_id or p.pool_id = s.pool_id end
  limit 1;
end $$;
comment on function serving_section is 'The section of a question''s latest decision, or of its latest disagreement with a candidate.';

create or replace function lot_of(decision_id uuid, seed bigint) returns float8 immutable parallel safe
return (uuid_hash_extended(decision_id, seed) & 9007199254740991) / 9007199254740992::float8;
comment on function lot_of is 'Even between 0 and 1, and unrelated to the decision and to its lot under another seed.';

create or replace function decisions_by_lot(series_ids bigint[], since timestamptz, seed bigint, share float8)
returns setof uuid language plpgsql stable set search_path = decilog set jit = off set plan_cache_mode = force_custom_plan as $$
begin
  return query
  select decision_id from decision_rows
  where series_id = any (series_ids) and ts >= since and lot_of(decision_id, seed) < share and probability is not null;
end $$;
comment on function decisions_by_lot is 'A random share of the answers of these series.';

create or replace function extend_order(
  question text, of_section uuid, wanted integer, since timestamptz default null, candidate text default null
) returns table (added bigint) language plpgsql set search_path = decilog set jit = off as $$
#variable_conflict use_column
declare
  seed bigint := nextval(pg_get_serial_sequence('draws', 'place'));
  whole record;
  series_ids bigint[];
  taken uuid[];
  unseen bigint;
  picks uuid[];
begin
  select project, model_served, decisions into whole from section_volumes(question, null, null, null, null) where section = of_section;
  series_ids := array(select series_id from question_series(question, array[whole.project]) where section = of_section);
  taken := array(
    select decision_id from draws
    where series_id = any (series_ids) and ts >= coalesce(since, '-infinity')
      and not is_audit and scope = question and against is not distinct from candidate
  );
  if candidate is null then
    select answered - cardinality(taken) into unseen
    from section_volumes(question, since, null, array[whole.project], whole.model_served) where section = of_section;
    -- Finding them reads every decision, so a long history keeps some in reserve for the next draws.
    wanted := greatest(wanted, least(unseen / 1000, 2000));
    picks := array(select decisions_by_lot(
      series_ids, coalesce(since, '-infinity'), seed, (1.2 * wanted + 30) / greatest(unseen, 1)
    ));
  else
    picks := array(
      select distinct decision_id
      from disagreements(question, candidate, array[whole.project], whole.model_served, coalesce(since, '-infinity'))
      where series_id in (select unnest(series_ids))
    );
  end if;
  picks := array(
    select id from (select unnest(picks) except select unnest(taken)) fresh (id) order by lot_of(id, seed) limit wanted
  );
  insert into draws (decision_id, ts, series_id, probability, answer_index, scope, against, drawn_from)
  select decision_id, ts, series_id, probability, answer_index, question, candidate, whole.decisions
  from decisions_by_id(picks) where delivered and not refusal order by lot_of(decision_id, seed);
  return query select cardinality(picks)::bigint;
end $$;
comment on function extend_order is 'Adds random decisions of a section to its order. It says fewer than wanted when no more are left.';

create or replace function drop_reserve(question text, of_section uuid, candidate text, even_if_fresh boolean) returns void
language plpgsql set search_path = decilog set jit = off as $$
#variable_conflict use_column
declare
  reserve bigint[] := array(
    select place from (
      -- Labels that came by themselves may already count for a high threshold, which must not get a second try.
      select place, max(place) filter (where is_asked or floor_all > 0 and floor_own <= probability_bin(probability)) over () as last_used
      from draw_states(question, null, null, null, null, candidate) where section = of_section and scope = question and not is_audit
    ) own where place > coalesce(last_used, 0)
  );
begin
  delete from draws where place = any (reserve) and (even_if_fresh or drawn_from < 0.99 * (
    select decisions from section_volumes(question, null, null, null, null) where section = of_section
  ));
end $$;
comment on function drop_reserve is 'Removes the end of an order that nobody was asked about, once newer decisions should have their chance in it.';

create or replace function lock_draws(project text) returns void
return pg_advisory_xact_lock(hashtext('decilog.draws'), hashtext(project));
comment on function lock_draws is 'Held until commit, so that two draws or two reviewers never take the same decision.';
