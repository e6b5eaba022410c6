create or replace function may_hold(h decision_hours, low float8, high float8) returns boolean immutable parallel safe
return h.lowest <= high and h.highest >= low and (
  h.delivered < h.decisions or h.probabilities % one_in(probability_bin(high) + 1) >= one_in(probability_bin(low))
);
comment on function may_hold is 'False if the summary shows that no decision of its hour has a probability in this range.';

-- The series come as ranges of ids, since a list of 100,000 is slow to plan. A null is no filter.
create or replace function last_chance_before(
  until timestamptz, of_series int8multirange, low float8, high float8, with_tags jsonb, reference text
) returns timestamptz
language plpgsql stable set search_path = decilog set jit = off set plan_cache_mode = force_custom_plan as $$
declare
  tag record;
begin
  for tag in select key, value from jsonb_each_text(with_tags) loop
    until := (
      select least(until, ts + '24 hours') from tag_days
      where tag_key = tag.key and tag_value = tag.value and ts < until order by ts desc limit 1
    );
  end loop;
  if reference is not null then
    until := (select max(ts) + '1 ms' from request_rows where external_ref = reference and ts < until);
  end if;
  until := (
    select least(until, ts + '1 hour') from decision_hours h
    where ts < until and coalesce(series_id <@ of_series, true) and (low is null or may_hold(h, low, high))
    order by ts desc limit 1
  );
  if until is null then return null; end if;
  return coalesce(
    (select max(ts) + '1 ms' from decision_rows where ts >= hour_of(until - interval '1 ms') and ts < until), until
  );
end $$;
comment on function last_chance_before is 'A moment from which on, up to until, no decision meets these filters. Null if none before it does.';

create or replace function few_calls_with(with_tags jsonb, reference text, until timestamptz) returns uuid[]
language plpgsql stable set search_path = decilog set jit = off set plan_cache_mode = force_custom_plan set enable_seqscan = off as $$
declare
  most constant integer := 5000;
  ids uuid[];
begin
  -- For a lone tag the summary can tell, while its index would list every call before it gave the first.
  if reference is null and most < (
    select sum(calls) from tag_days, jsonb_each_text(with_tags)
    where (tag_key, tag_value) = (key, value) and ts < until and with_tags - key = '{}'
  ) then return null; end if;
  ids := array(
    select request_id from request_rows
    -- Hidden from the index on ts, so that the filter's own index is used.
    where (ts < until) is true and (with_tags is null or tags @> with_tags) and (reference is null or external_ref = reference)
    limit most + 1
  );
  return case when cardinality(ids) <= most then ids end;
end $$;
comment on function few_calls_with is 'The ids of the calls with these tags and this reference, or null if there are many.';

-- A row costs twenty times as much through the index by series as in a scan, so that index serves only a small share.
create or replace function few_hours_with(
  since timestamptz, until timestamptz, of_series int8multirange, low float8, high float8,
  out are_few boolean, out series_ids bigint[], out hours timestamptz[]
) language plpgsql stable set search_path = decilog set jit = off set plan_cache_mode = force_custom_plan as $$
begin
  select 20 * coalesce(sum(decisions) filter (where wanted), 0) < sum(decisions),
    array_agg(series_id) filter (where wanted), array_agg(ts) filter (where wanted)
  into are_few, series_ids, hours
  from decision_hours h,
    lateral (select coalesce(series_id <@ of_series, true) and (low is null or may_hold(h, low, high)) as wanted offset 0) w
  where ts >= hour_of(since) and ts < until;
end $$;
comment on function few_hours_with is 'The hours of these series that may have a probability in this range, and whether they hold few of a period''s decisions.';

-- A function of its own, since only a query that returns its rows may scan in parallel.
create or replace function latest_in_span(
  since timestamptz, until timestamptz, of_series int8multirange, low float8, high float8, with_tags jsonb, call_ids uuid[],
  reference text, before_id uuid, max_rows integer
) returns setof uuid
language plpgsql stable set search_path = decilog set jit = off set plan_cache_mode = force_custom_plan
set work_mem = '64MB' set random_page_cost = 1 as $$
declare
  joins_calls boolean := call_ids is null and (with_tags is not null or reference is not null);
  moments timestamptz[] := moments_of(call_ids);
  by_hour boolean := false;
  series_ids bigint[];
  hours timestamptz[];
begin
  if until - since > '1 minute' and call_ids is null and (low is not null or of_series is not null) then
    select f.are_few is true, f.series_ids, f.hours into by_hour, series_ids, hours from few_hours_with(since, until, of_series, low, high) f;
  end if;
  return query
  with candidates as not materialized (
    select decision_id, ts from (
      select d.decision_id, d.ts, d.probability from decision_rows d
      where not by_hour and coalesce(d.series_id <@ of_series, true)
        and (call_ids is null or d.ts = any (moments) and request_of(d.decision_id) = any (call_ids))
      union all
      select d.decision_id, d.ts, d.probability from unnest(series_ids, hours) h (series_id, hour)
      join decision_rows d on d.series_id = h.series_id and d.ts >= h.hour and d.ts < h.hour + '1 hour' where by_hour
    ) d
    where (low is null or probability between low and high) and ts >= since and ts < until
      and (before_id is null or decision_id < before_id)
  )
  select decision_id from (
    select decision_id, ts from candidates where not joins_calls
    union all
    select c.decision_id, c.ts from candidates c join request_rows r on r.ts = c.ts and same_call(r.request_id, c.decision_id)
    where joins_calls and r.ts >= since and r.ts < until
      -- Users' text has no statistics, so the planner would take every tag for a rare one.
      and coalesce(with_tags is null or r.tags @> with_tags, false) and (reference is null or r.external_ref = reference)
  ) matching
  order by ts desc, decision_id desc limit max_rows;
end $$;
comment on function latest_in_span is 'The ids of a period''s newest decisions that meet these filters.';

-- Asked for in one query, a filter that little or nothing meets is a scan of every row, newest first. So this goes back
-- in growing spans, and skips the time and the series whose summaries hold no match.
create or replace function latest_decisions(
  question text default null, model text default null, with_tags jsonb default null, reference text default null,
  min_probability float8 default null, max_probability float8 default null, projects text[] default null,
  before_id uuid default null, max_rows integer default 50
) returns setof decision_details
language plpgsql stable set search_path = decilog set jit = off set plan_cache_mode = force_custom_plan as $$
declare
  low float8 := case when num_nonnulls(min_probability, max_probability) > 0 then greatest(min_probability, 0) end;
  high float8 := least(max_probability, 1);
  of_series int8multirange;
  until timestamptz := coalesce(ts_of(before_id) + '1 ms', 'infinity');
  since timestamptz;
  span interval := '1 second';
  by_call boolean := nullif(with_tags, '{}') is not null or reference is not null;
  call_ids uuid[];
  ids uuid[] := '{}';
begin
  with_tags := nullif(with_tags, '{}');
  if num_nonnulls(question, model, projects) > 0 then
    of_series := (select range_agg(int8range(series_id, series_id + 1)) from question_series(question, projects, model));
    if of_series is null then return; end if;
  end if;
  while cardinality(ids) < max_rows loop
    until := last_chance_before(until, of_series, low, high, with_tags, reference);
    exit when until is null;
    -- Once: at the start for a reference, and for tags when the first minutes have not filled the page.
    if by_call and span = (case when reference is null then '512 seconds' else '1 second' end)::interval then
      call_ids := few_calls_with(with_tags, reference, until);
    end if;
    since := case
      when call_ids is not null then (span_of(call_ids)).since
      -- A probability that days of rows have not shown is rare, and a whole partition is far faster to scan than part of one.
      when span > '7 days' and low is not null then partition_start(until)
      else until - span
    end;
    ids := ids || array(
      select latest_in_span(since, until, of_series, low, high, with_tags, call_ids, reference, before_id, max_rows - cardinality(ids))
    );
    exit when call_ids is not null;
    until := since;
    span := least(span * 8, interval '14 days');
  end loop;
  return query select d.* from details_by_id(ids) d order by decision_id desc;
end $$;
comment on function latest_decisions is 'The newest decisions that meet every filter given. For the next page, pass the last id as before_id.';
