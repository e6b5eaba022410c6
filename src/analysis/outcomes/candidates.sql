-- Finding the decisions that outcomes may label, without reading the rest of their calls or of their references' history.

create type labellable as (
  decision_id uuid, ts timestamptz, series_id bigint, project text, external_ref text, state_hash text, question_name text,
  question_id text, type text, model_served text, probabilities float8[], answer_index integer, probability float8,
  delivered boolean
);

create or replace function labellable_decisions(ids uuid[]) returns labellable[]
language plpgsql stable set search_path = decilog set enable_nestloop = on as $$
begin
  if coalesce(ids, '{}') = '{}' then return '{}'; end if;
  return array(
    select row(decision_id, ts, series_id, project, external_ref, state_hash, question_name, question_id, type, model_served,
      probabilities, answer_index, probability, delivered)::labellable
    from decisions_by_id(ids)
  );
end $$;
comment on function labellable_decisions is 'What labelling needs to know of these decisions.';

create type asking_call as (request_id uuid, ts timestamptz, project text, question text);

create or replace function decisions_of_series(moments timestamptz[], series_ids bigint[]) returns uuid[]
language plpgsql stable set plan_cache_mode = auto set enable_nestloop = on set enable_hashjoin = off as $$
begin
  if moments is null then return '{}'; end if;
  return array(
    select decision_id from unnest(moments, series_ids) pair (ts, series_id) join decision_rows using (ts, series_id)
  );
end $$;
comment on function decisions_of_series is 'The decisions that each of these series has at the moment beside it.';

-- A dynamic question has too many series to try each, but it usually keeps its position in the call.
create or replace function search_calls(calls asking_call[]) returns uuid[]
language plpgsql stable as $$
begin
  if calls is null then return '{}'; end if;
  return array(
    with usual as materialized (
      select project, question, (select place from series s where (s.question_name, s.project) = (question, q.project) limit 1)
      from unnest(calls) q group by project, question
    ), hits as materialized (
      select decision_id, request_id, question
      from unnest(calls) c join usual using (project, question),
        decision_id_of(request_id, place) id,
        decisions_between(id, id, c.ts) d
      where place is not null and question = (select question_name from series where series_id = d.series_id)
    )
    select decision_id from hits
    union
    select decision_id
    from (
      select request_id, ts, array_agg(question) as questions, bool_or(question like '%*%') as has_family
      from unnest(calls) c
      where not exists (select from hits where (hits.request_id, hits.question) = (c.request_id, c.question))
      group by request_id, ts
    ) missed
    cross join lateral decisions_between(request_id, last_id_of(request_id), missed.ts) d
    where has_family or (select array[question_name, question_id] && questions from series where series_id = d.series_id)
  );
end $$;
comment on function search_calls is 'The same as decisions_asked, by reading the calls.';

create or replace function decisions_asked(calls asking_call[]) returns uuid[]
language plpgsql stable set enable_bitmapscan = off as $$
declare
  most_series constant integer := 50;
  plan record;
begin
  if calls = '{}' then return '{}'; end if;
  with known as materialized (
    select project, question, array(
      select series_id from series s where s.question_name = question and s.project = q.project
      union all
      select series_id from series s where s.question_id = question and s.project = q.project
      limit most_series
    ) as series_ids
    from unnest(calls) q group by project, question
  ), routed as materialized (
    select c as call, ts, series_ids, cardinality(series_ids) < most_series and question not like '%*%' as by_series
    from unnest(calls) c join known using (project, question)
  )
  select array_agg(ts) as moments, array_agg(series_id) as series_ids, (select array_agg(call) from routed where not by_series) as others
  into plan from (select distinct ts, unnest(series_ids) as series_id from routed where by_series) pairs;
  return decisions_of_series(plan.moments, plan.series_ids) || search_calls(plan.others);
end $$;
comment on function decisions_asked is 'The decisions that these calls have on the question beside each.';

-- Calls before `since` are of no interest.
create type sought_question as (project text, external_ref text, question text, since timestamptz, observed_at timestamptz);

create or replace function calls_with_references(sought sought_question[], only_ids uuid[], most_calls integer) returns asking_call[]
language plpgsql stable set plan_cache_mode = auto as $$
declare
  wanted record;
begin
  select array_agg(external_ref) filter (where since = '-infinity') as new, array_agg(external_ref) as every,
    min(since) filter (where since > '-infinity') as since
  into wanted from unnest(sought);
  return (
    with calls as materialized (
      select request_id, ts, project, external_ref from request_rows
      where (external_ref = any (wanted.new) or external_ref = any (wanted.every) and ts >= wanted.since)
        and delivered and question_count > 0 and (only_ids is null or request_id = any (only_ids))
      limit most_calls + 1
    )
    select case when (count(*) > most_calls) is not true then array(
      select row(request_id, ts, project, question)::asking_call from calls
      join (select project, external_ref, question, min(since) as since from unnest(sought) group by 1, 2, 3) s using (project, external_ref)
      where ts >= since
    ) end
    from calls
  );
end $$;
comment on function calls_with_references is 'The delivered calls with these references, each with the question sought in it. Null if there are too many.';

create or replace function nearest_decisions(s sought_question) returns uuid[]
language plpgsql stable set plan_cache_mode = auto set enable_bitmapscan = off as $$
declare
  depth integer := 10;
  before asking_call[];
  after asking_call[];
  ids uuid[];
begin
  -- The calls around an outcome may all have asked other questions.
  loop
    before := array(
      select row(request_id, ts, project, s.question)::asking_call from (
        select request_id, ts, project from request_rows
        where external_ref = s.external_ref and project = s.project and delivered and ts between s.since and s.observed_at
        order by ts desc limit depth
      ) nearest
    );
    after := array(
      select row(request_id, ts, project, s.question)::asking_call from (
        select request_id, ts, project from request_rows
        where external_ref = s.external_ref and project = s.project and delivered and ts > s.observed_at order by ts limit depth
      ) nearest
    );
    ids := decisions_asked(before || after);
    exit when (span_of(ids)).since <= s.observed_at
      or cardinality(before) < depth and (ids <> '{}' or cardinality(after) < depth);
    depth := depth * 8;
  end loop;
  return ids;
end $$;
comment on function nearest_decisions is 'The decisions on a question in the calls around an outcome, among them the one that it labels.';

-- The latest outcome of a reference and question has already found the latest decisions up to its own time, so a later
-- one starts from those. Where that still leaves many calls, as under a customer's id, each outcome reads only its own.
create or replace function candidates_for(incoming outcomes[]) returns labellable[]
language plpgsql stable as $$
declare
  known record;
  calls asking_call[];
  ids uuid[] := array(select decision_id from unnest(incoming) where decision_id is not null);
begin
  with asked as (
    select row(project, external_ref, question, coalesce(latest.observed_at, '-infinity'), i.observed_at)::sought_question as sought, reached
    from (select distinct project, external_ref, question, observed_at from unnest(incoming) where decision_id is null) i
    left join lateral (
      select observed_at, reached from outcomes o
      where (o.external_ref, o.settled_at) = (i.external_ref, 'infinity') and o.decision_id is null
        and (o.project || '', o.question) = (i.project, i.question) and o.observed_at <= i.observed_at
      limit 1
    ) latest on true
  )
  select array_agg(sought) as sought, array(select unnest(reached) from asked) as reached into known from asked;
  if known.sought is not null then
    calls := calls_with_references(known.sought, null, 200 + 20 * cardinality(known.sought));
    ids := ids || known.reached || case when calls is not null then decisions_asked(calls)
      else array(select distinct unnest(nearest_decisions(s)) from unnest(known.sought) s) end;
  end if;
  return labellable_decisions(ids);
end $$;
comment on function candidates_for is 'The decisions that these new outcomes may label.';
