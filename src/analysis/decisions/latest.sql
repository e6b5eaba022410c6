create or replace function may_hold(h decision_hours, low float8, high float8) returns boolean immutable parallel safe
return h.lowest <= high and h.highest >= low and (
  h.delivered < h.decisions or h.probabilities % one_in(probability_bin(high) + 1) >= one_in(probability_bin(low))
);
comment on function may_hold is 'False if the summary shows that no decision of its hour has a probability in this range.';

-- Asked for in one query, a filter that little or nothing meets is a scan of every row, newest first. So this goes back
-- in growing spans, and in each reads only the series and hours whose summaries may hold a match.
create or replace function latest_decisions(
  question text default null, model text default null, with_tags jsonb default null, reference text default null,
  min_probability float8 default null, max_probability float8 default null, projects text[] default null,
  before_id uuid default null, max_rows integer default 50
) returns setof decision_details
language plpgsql stable set search_path = decilog set jit = off set plan_cache_mode = force_custom_plan
set work_mem = '64MB' set random_page_cost = 1 as $$
declare
  any_probability boolean := min_probability is null and max_probability is null;
  low float8 := greatest(min_probability, 0);
  high float8 := least(max_probability, 1);
  series_ids bigint[] := case when num_nonnulls(question, model, projects) > 0 then
    array(select series_id from series_matching(projects, question, model)) end;
  until timestamptz := coalesce(ts_of(before_id) + '1 ms', 'infinity');
  since timestamptz;
  span interval := '1 second';
  newest_hour timestamptz;
  span_series_ids bigint[];
  ids uuid[] := '{}';
begin
  with_tags := nullif(with_tags, '{}');
  while cardinality(ids) < max_rows loop
    select max(h.ts) into newest_hour from decision_hours h
    where h.ts < until and (series_ids is null or h.series_id = any (series_ids))
      and (any_probability or may_hold(h, low, high));
    exit when newest_hour is null;
    select max(d.ts) + '1 ms' into until from decision_rows d where d.ts < least(until, newest_hour + '1 hour');
    exit when until is null;
    since := case
      when reference is not null then '-infinity'
      -- What hours of rows have not shown is rare, and a whole partition is far faster to scan than part of one.
      when span > interval '2 hours' and with_tags is null and not any_probability
        then date_trunc('week', until - interval '1 ms', 'UTC')
      else until - span
    end;
    if any_probability or reference is not null then
      span_series_ids := series_ids;
    else
      -- A row costs ten times as much through the index by series as in a scan, so that serves only a small share.
      select case when 10 * coalesce(sum(h.decisions) filter (where wanted), 0) < sum(h.decisions)
        then coalesce(array_agg(distinct h.series_id) filter (where wanted), '{}') end
      into span_series_ids
      from decision_hours h,
        lateral (select (series_ids is null or h.series_id = any (series_ids)) and may_hold(h, low, high) as wanted) w
      where h.ts >= hour_of(since) and h.ts < until;
    end if;

    ids := ids || array(
      with candidates as not materialized (
        select d.decision_id, d.ts from decision_rows d
        where d.ts >= since and d.ts < until and (before_id is null or d.decision_id < before_id)
          and case when span_series_ids is not null then d.series_id = any (span_series_ids)
            else series_ids is null or d.series_id + 0 = any (series_ids) end
          and (any_probability or d.probability between low and high)
      )
      select decision_id from (
        select * from candidates where with_tags is null and reference is null
        union all (
          select c.* from candidates c join request_rows r on r.ts = c.ts and same_call(r.request_id, c.decision_id)
          where (with_tags is not null or reference is not null) and r.ts >= since and r.ts < until
            and (with_tags is null or r.tags @> with_tags) and (reference is null or r.external_ref = reference)
          offset 0
        )
      ) matching
      order by ts desc, decision_id desc limit max_rows - cardinality(ids)
    );
    until := since;
    span := least(span * 8, interval '48 hours');
  end loop;

  return query
  select d.* from unnest(ids) id
  cross join lateral (select * from decision_details where decision_id = id and ts = ts_of(id) offset 0) d
  order by id desc;
end $$;
comment on function latest_decisions is 'The newest decisions that meet every filter given. For the next page, pass the last id as before_id.';
