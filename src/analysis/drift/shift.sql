-- A shift is a share of the decisions that moved by more than chance, and by enough to matter. docs/drift.md has the rules.

create or replace function surprise(observed float8, expected float8) returns float8 immutable parallel safe
return case when observed > 0 then observed * ln(observed / expected) else 0 end;
comment on function surprise is 'One term of a likelihood ratio.';

create or replace function shift_evidence(was float8, now float8, baseline_size float8, recent_size float8) returns float8
language plpgsql immutable parallel safe as $$
declare
  -- Days differ by more than chance, so a long baseline is trusted no further than one more day would be.
  trusted float8 := least(baseline_size, recent_size);
  pooled float8 := (was * trusted + now * recent_size) / (trusted + recent_size);
begin
  if pooled <= 0 or pooled >= 1 then return 0; end if;
  return 2 * trusted * (decilog.surprise(was, pooled) + decilog.surprise(1 - was, 1 - pooled))
    + 2 * recent_size * (decilog.surprise(now, pooled) + decilog.surprise(1 - now, 1 - pooled));
end $$;
comment on function shift_evidence is 'The G statistic of two shares: about the square of their distance in standard errors.';

create or replace function has_grown(low float8, high float8, factor float8) returns boolean immutable parallel safe
return high >= factor * low or 1 - low >= factor * (1 - high);
comment on function has_grown is 'Whether a share has grown by a factor, or the rest has shrunk by it.';

create or replace function is_marked_rise(low float8, high float8, least_rise float8, may_be_weekend boolean) returns boolean
immutable parallel safe
return high - low >= case when may_be_weekend then 0.28 else 0.15 end
  or high - low >= least_rise and has_grown(low, high, case when may_be_weekend then 2.5 else 2 end)
  or high - low >= least_rise / 10 and has_grown(low, high, 5);
comment on function is_marked_rise is 'Whether the step from one share up to another is large enough to matter.';

create type drift_window as (delivered bigint, answered bigint, probabilities numeric, answers numeric);

create or replace function watched_counts(type text, w drift_window)
returns table (subject text, mark float8, count float8, size float8) stable
begin atomic
  select 'refusal', 0, (w).delivered - (w).answered, (w).delivered
  union all
  select 'answer', bin, count, (w).answered from bins((w).answers)
  union all
  select 'level', level, sum(count), (w).answered
  from bins((w).answers), generate_series(1, bin) level where type = 'score' group by level
  union all
  select 'probability', edge, coalesce(sum(count) filter (where bin_floor(bin) >= edge), 0), (w).answered
  from unnest('{.1,.2,.3,.4,.5,.55,.6,.65,.7,.75,.8,.85,.9,.93,.95,.97,.98,.99}'::float8[]) edge, bins((w).probabilities) group by edge;
end;
comment on function watched_counts is 'How many decisions of a window were refused, gave each answer, or reached each level and probability.';

create or replace function percent(share float8) returns text immutable parallel safe
return trim_scale(round(100 * share::numeric, case when least(share, 1 - share) < 0.01 then 2 when least(share, 1 - share) < 0.1 then 1 else 0 end)) || '%';
comment on function percent is 'A share for reading.';

create or replace function describe_shift(
  question_id text, type text, baseline drift_window, recent drift_window, week_ago drift_window, is_new_model boolean
) returns text language plpgsql stable set search_path = decilog set plan_cache_mode = force_generic_plan as $$
declare
  chance_limit float8 := 16 + 1.5 * ln(greatest((select count(*) - 1 from bins(baseline.answers + recent.answers)), 1));
  -- Until there is a day a week ago to go by, a large move may be only the first weekend.
  may_be_weekend boolean := coalesce(week_ago.delivered, 0) < 500 and not is_new_model;
begin
  return (
    with counts as (
      select subject, mark, coalesce(sum(count) filter (where side = 'baseline'), 0) as was,
        coalesce(sum(count) filter (where side = 'recent'), 0) as now, coalesce(sum(count) filter (where side = 'week ago'), 0) as then_count
      from (values ('baseline', baseline), ('recent', recent), ('week ago', week_ago)) sides (side, w), watched_counts(type, w)
      group by subject, mark
    ), shares as (
      select subject, mark, baseline_size, recent_size, was / baseline_size as was, now / recent_size as now,
        -- A quiet day says little, so it is drawn toward the whole week.
        (then_count + 200 * was / baseline_size) / (coalesce(then_size, 0) + 200) as usual
      from counts, lateral (
        select baseline.delivered, recent.delivered, week_ago.delivered where subject = 'refusal'
        union all
        select baseline.answered, recent.answered, week_ago.answered where subject <> 'refusal'
      ) sizes (baseline_size, recent_size, then_size)
      where least(baseline_size, recent_size) > 0
    ), compared as (
      -- Probabilities pile up on round figures, and a hair's move would carry a whole pile over an edge. So a rise has
      -- to reach the next edge up, and a fall has to come from it.
      select subject, mark, baseline_size, recent_size, was, now, usual, case subject when 'probability' then 0.03 else 0.01 end as least_move,
        case subject when 'probability' then lead(was) over edges else was end as fell_from,
        case subject when 'probability' then lead(usual) over edges else usual end as usually_from,
        case subject when 'probability' then lead(now) over edges else now end as rose_to
      from shares window edges as (partition by subject order by mark)
    ), moved as (
      select subject, mark, was, now, shift_evidence(was, rose_to, baseline_size, recent_size) as evidence from compared
      where is_marked_rise(greatest(was, usual), rose_to, least_move, may_be_weekend)
      union all
      select subject, mark, was, now, shift_evidence(fell_from, now, baseline_size, recent_size) from compared
      where fell_from is not null and is_marked_rise(now, least(fell_from, usually_from), least_move, may_be_weekend)
    ), clearest as (
      select distinct on (topic) case subject when 'level' then 'answer' else subject end as topic, subject, mark, was, now
      from moved where evidence >= chance_limit order by topic, round(evidence::numeric, 3) desc, was, subject, mark desc
    )
    select string_agg(format('the share %s %s from %s to %s', case
        when subject = 'refusal' then 'refused'
        when subject = 'probability' then format('with a probability of at least %s', mark)
        when subject = 'level' then format('at level %s or above', mark)
        when type = 'score' then format('at level %s', mark)
        when mark = last_answer_bin() then 'answered with an option after the 1,000th'
        else coalesce('answered "' || shortened(shared_answer(question_id, type, mark::integer), 60) || '"', 'answered with option #' || mark)
      end, case when now > was then 'rose' else 'fell' end, percent(was), percent(now)), '; ' order by topic)
    from clearest
  );
end $$;
comment on function describe_shift is 'In words, what moved between the baseline and the recent window. Null if nothing did.';
