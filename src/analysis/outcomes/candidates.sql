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

-- Calls before `since` are of no interest. Of those before `first` or after `last`, only the nearest hundred are.
create type sought_question as (
  project text, external_ref text, question text, since timestamptz, first timestamptz, last timestamptz
);
create type asking_call as (request_id uuid, ts timestamptz, project text, question text);

create or replace function calls_with_references(sought sought_question[], only_ids uuid[]) returns asking_call[]
language plpgsql stable set search_path = decilog set plan_cache_mode = auto set enable_bitmapscan = on as $$
declare
  unbounded text[] := array(select distinct external_ref from unnest(sought) where since = '-infinity');
  bounded text[] := array(select distinct external_ref from unnest(sought) where since > '-infinity');
  earliest timestamptz := (select min(since) from unnest(sought) where since > '-infinity');
begin
  return array(
    with calls as materialized (
      select request_id, ts, project, external_ref from request_rows
      where (external_ref = any (unbounded) or external_ref = any (bounded) and ts >= earliest)
        and delivered and question_count > 0 and (only_ids is null or request_id = any (only_ids))
    )
    select distinct row(request_id, ts, project, question)::asking_call
    from (
      select request_id, ts, project, question, side,
        row_number() over (partition by project, external_ref, question, side order by side * extract(epoch from ts)) as distance
      from calls join unnest(sought) using (project, external_ref),
        lateral (select case when ts < first then -1 when ts > last then 1 else 0 end) s (side)
      where ts >= since
    ) placed
    where side = 0 or distance <= 100
  );
end $$;
comment on function calls_with_references is 'The delivered calls with these references, each with the question sought in it.';

create or replace function decisions_of_series(moments timestamptz[], series_ids bigint[]) returns uuid[]
language plpgsql stable set search_path = decilog set plan_cache_mode = auto
set enable_nestloop = on set enable_hashjoin = off as $$
begin
  if moments is null then return '{}'; end if;
  return array(
    select decision_id from unnest(moments, series_ids) pair (ts, series_id) join decision_rows using (ts, series_id)
  );
end $$;
comment on function decisions_of_series is 'The decisions that each of these series has at the moment beside it.';

-- A dynamic question has too many series to try each, but it usually keeps its position in the call.
create or replace function search_calls(calls asking_call[]) returns uuid[]
language plpgsql stable set search_path = decilog as $$
begin
  if calls is null then return '{}'; end if;
  return array(
    with usual as materialized (
      select project, question, (select place from series s where (s.question_name, s.project) = (question, q.project) limit 1)
      from unnest(calls) q group by project, question
    ), hits as materialized (
      select decision_id, request_id, question
      from unnest(calls) c join usual using (project, question),
        lateral (select (left(request_id::text, 32) || lpad(to_hex(place + 1), 4, '0'))::uuid) guess (id),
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
comment on function search_calls is 'The decisions of these calls that answer the question beside each.';

create or replace function decisions_sought(sought sought_question[], only_ids uuid[] default null) returns uuid[]
language plpgsql stable set search_path = decilog set enable_bitmapscan = off as $$
declare
  most_series constant integer := 50;
  calls asking_call[];
  plan record;
begin
  if sought = '{}' then return '{}'; end if;
  calls := calls_with_references(sought, only_ids);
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
comment on function decisions_sought is 'The decisions that have one of these references and answer its question.';

-- The latest outcome of a reference and question has already found the latest decisions up to its own time. So the
-- next one starts from those, and a reference that thousands of calls share costs no more than a new one.
create or replace function candidates_for(incoming outcomes[], only_near boolean) returns labellable[]
language plpgsql stable set search_path = decilog as $$
declare
  known record;
begin
  select string_agg(nullif(array_to_string(latest.reached, ','), ''), ',') as reached,
    coalesce(array_agg(row(project, external_ref, question, coalesce(latest.observed_at, '-infinity'),
      case when only_near and latest.observed_at is null then first end, case when only_near then last end
    )::sought_question), '{}') as sought
  into known
  from (
    select project, external_ref, question, min(observed_at) as first, max(observed_at) as last from unnest(incoming)
    where decision_id is null group by project, external_ref, question
  ) i
  left join lateral (
    select observed_at, reached from outcomes o
    where (o.external_ref, o.settled_at) = (i.external_ref, 'infinity') and o.decision_id is null
      and (o.project || '', o.question) = (i.project, i.question) and o.observed_at <= i.first
    limit 1
  ) latest on true;
  return labellable_decisions(
    array(select decision_id from unnest(incoming) where decision_id is not null)
      || string_to_array(known.reached, ',')::uuid[] || decisions_sought(known.sought)
  );
end $$;
comment on function candidates_for is 'The decisions that these new outcomes may label: all, or those in the calls around them.';

create or replace function find_decisions(inout incoming outcomes[], out candidates labellable[])
language plpgsql stable set search_path = decilog as $$
declare
  lacking outcomes[];
  further labellable[];
begin
  candidates := candidates_for(incoming, only_near => true);
  incoming := with_reach(incoming, candidates);
  -- The calls around an outcome may all have asked other questions.
  lacking := array(select o from unnest(incoming) o where decision_id is null and (ts_of(reached[1]) <= observed_at) is not true);
  if lacking = '{}' then return; end if;
  further := candidates_for(lacking, only_near => false);
  if further = '{}' then return; end if;
  candidates := array(select distinct on (decision_id) d from unnest(candidates || further) d);
  incoming := with_reach(incoming, candidates);
end $$;
comment on function find_decisions is 'New outcomes with their reach, and the decisions that they name or reach.';
