-- How right the models were, from the decisions that have a label.

create function ln_factorial(n bigint) returns float8 immutable parallel safe
return case
  when n < 50 then ln(factorial(n)::float8)
  -- Stirling's series; from 50 on, the next term is below 1e-15.
  else n * ln(n::float8) - n + ln(2 * pi() * n) / 2 + 1 / (12.0::float8 * n) - 1 / (360 * n::float8 ^ 3) + 1 / (1260 * n::float8 ^ 5)
end;
comment on function ln_factorial is 'ln(n!).';

-- Solves P(at most so many errors) = alpha. The logarithm of that probability is concave in the error rate, so
-- Newton's method, started above the root, descends to it without overshooting.
create function error_bound(errors bigint, labelled bigint, alpha float8 default 0.05 / 20) returns float8
language plpgsql immutable strict parallel safe as $$
declare
  ln_ways float8;
  rate float8;
  term float8;
  tail float8;
  change float8;
begin
  if errors >= labelled then return 1; end if;
  ln_ways := decilog.ln_factorial(labelled) - decilog.ln_factorial(errors) - decilog.ln_factorial(labelled - errors);
  -- Hoeffding's bound, or the exact one for all but one wrong: both lie above.
  rate := least(errors::float8 / labelled + sqrt(-ln(alpha) / (2 * labelled)), (1 - alpha) ^ (1::float8 / labelled));
  for attempt in 1..200 loop
    -- P(at most `errors`) / P(exactly `errors`)
    term := 1;
    tail := 1;
    for k in reverse errors..1 loop
      term := term * k * (1 - rate) / ((labelled - k + 1) * rate);
      tail := tail + term;
      exit when term < 1e-15;
    end loop;
    change := (ln_ways + errors * ln(rate) + (labelled - errors) * ln(1 - rate) + ln(tail) - ln(alpha))
      * (1 - rate) * tail / (labelled - errors);
    exit when change > -1e-14;
    rate := rate + change;
  end loop;
  return rate;
end $$;
comment on function error_bound is 'The one-sided Clopper-Pearson upper bound of an error rate. By default at 0.05/20, for a table of 20 thresholds.';

create function labels_to_prove(errors bigint, labelled bigint, max_error float8) returns bigint
language plpgsql immutable strict parallel safe as $$
declare
  error_rate float8 := coalesce(errors::float8 / nullif(labelled, 0), 0);
  too_few bigint := labelled;
  enough bigint := labelled + 1;
  middle bigint;
begin
  if error_rate >= max_error then return null; end if;
  while decilog.error_bound(round(error_rate * enough)::bigint, enough) > max_error loop
    if enough - labelled > 1000000 then return null; end if;
    too_few := enough;
    enough := 2 * enough;
  end loop;
  while enough - too_few > 1 loop
    middle := (too_few + enough) / 2;
    if decilog.error_bound(round(error_rate * middle)::bigint, middle) > max_error then
      too_few := middle;
    else
      enough := middle;
    end if;
  end loop;
  return enough - labelled;
end $$;
comment on function labels_to_prove is 'About how many more labels, at the error rate so far, bring the bound down to max_error. Null if a million do not.';

create function labels_matching(question text, since timestamptz, until timestamptz, projects text[], model text)
returns table (
  project text, question_id text, model_served text, probability float8, correct boolean, brier float8, log_loss float8
) language plpgsql stable set search_path = decilog set jit = off set plan_cache_mode = force_custom_plan
set work_mem = '64MB' as $$
declare
  p record := period(since, until, null);
begin
  return query
  select s.project, s.question_id, s.model_served, l.probability, l.correct, l.brier, l.log_loss
  from labels l join series_matching(projects, question, model) s using (series_id)
  where l.ts >= p.since and l.ts < p.until and l.correct is not null;
end $$;
comment on function labels_matching is 'The labelled decisions of a period, without refusals.';

create function reliability(
  question text, since timestamptz default null, until timestamptz default null,
  projects text[] default null, model text default null
) returns table (
  project text, question_id text, model_served text, low float8, high float8, labelled bigint,
  mean_probability float8, accuracy float8
) stable
begin atomic
  select project, question_id, model_served, coarse_bin(probability, 10) / 10.0, (coarse_bin(probability, 10) + 1) / 10.0,
    count(*), avg(probability), avg(correct::integer::float8)
  from labels_matching(question, since, until, projects, model)
  group by project, question_id, model_served, coarse_bin(probability, 10)
  order by 1, 2, 3, 4;
end;
comment on function reliability is 'Stated probability against accuracy, in each of ten equal bins that has labels.';

create function question_quality(
  question text, since timestamptz default null, until timestamptz default null,
  projects text[] default null, model text default null
) returns table (
  project text, question_id text, question_name text, type text, model_served text, decisions bigint, delivered bigint,
  refusals bigint, unpriced_decisions bigint, cost_usd float8, labelled bigint, label_coverage float8, accuracy float8,
  brier float8, log_loss float8, ece float8
) stable set jit = off set enable_nestloop = off
begin atomic
  select t.project, t.question_id, question_name, type, t.model_served, decisions, delivered, refusals, unpriced_decisions,
    cost_usd, coalesce(labelled, 0), coalesce(labelled, 0) / nullif(delivered - refusals, 0)::float8, accuracy, brier,
    log_loss, ece
  from question_totals(question, since, until, null, projects, model) t
  left join (
    select project, question_id, model_served, count(*) as labelled, avg(correct::integer::float8) as accuracy,
      avg(brier) as brier, avg(log_loss) as log_loss
    from labels_matching(question, since, until, projects, model) group by 1, 2, 3
  ) l on (l.project, l.question_id) = (t.project, t.question_id) and l.model_served is not distinct from t.model_served
  left join (
    select project, question_id, model_served, sum(labelled * abs(accuracy - mean_probability)) / sum(labelled) as ece
    from reliability(question, since, until, projects, model) group by 1, 2, 3
  ) r on (r.project, r.question_id) = (t.project, t.question_id) and r.model_served is not distinct from t.model_served
  order by decisions desc, 1, 2, 5;
end;
comment on function question_quality is 'Volume, cost, label coverage, accuracy and calibration for each project, wording and served model.';

create function thresholds(
  question text, since timestamptz default null, until timestamptz default null,
  projects text[] default null, model text default null
) returns table (
  project text, question_id text, model_served text, threshold float8, automated bigint, automated_share float8,
  labelled bigint, errors bigint, error_rate float8, error_bound float8
) stable set jit = off
begin atomic
  with volumes as (
    select project, question_id, model_served, sum(delivered) as delivered, sum(probabilities) as probabilities
    from decision_tallies(since, until, null, projects, question, model) group by 1, 2, 3
  ), counts as (
    select project, question_id, model_served, null::integer as bin, delivered, 0 as decisions, 0 as labelled, 0 as errors
    from volumes
    union all
    select project, question_id, model_served, bin, 0, count, 0, 0 from volumes cross join bins(probabilities)
    union all
    select project, question_id, model_served, probability_bin(probability), 0, 0, count(*), count(*) filter (where not correct)
    from labels_matching(question, since, until, projects, model) group by 1, 2, 3, 4
  ), reached as (
    select project, question_id, model_served, threshold, sum(delivered) as delivered,
      coalesce(sum(decisions) filter (where bin_floor(bin) >= threshold), 0)::bigint as automated,
      coalesce(sum(labelled) filter (where bin_floor(bin) >= threshold), 0)::bigint as labelled,
      coalesce(sum(errors) filter (where bin_floor(bin) >= threshold), 0)::bigint as errors
    from counts
    -- Each is one of probability_edges(), so the counts are exact.
    cross join unnest('{0,.3,.4,.5,.55,.6,.65,.7,.75,.8,.85,.9,.93,.95,.96,.97,.98,.99,.995,.999}'::float8[]) threshold
    group by 1, 2, 3, 4
  )
  select project, question_id, model_served, threshold, automated, automated / nullif(delivered, 0)::float8, labelled, errors,
    errors / nullif(labelled, 0)::float8, error_bound(errors, labelled)
  from reached order by 1, 2, 3, 4;
end;
comment on function thresholds is 'For 20 fixed thresholds: the share of decisions at or above it, their error rate and its upper bound.';

create function best_threshold(
  question text, max_error float8, since timestamptz default null, until timestamptz default null,
  projects text[] default null, model text default null
) returns table (
  project text, question_id text, model_served text, verdict text, threshold float8, automated_share float8,
  error_bound float8, more_labels bigint
) stable set jit = off
begin atomic
  select distinct on (project, question_id, model_served) project, question_id, model_served,
    case when more_labels = 0 then 'found' when more_labels > 0 then 'needs_labels' else 'out_of_reach' end,
    case when more_labels >= 0 then threshold end, case when more_labels >= 0 then automated_share end,
    case when more_labels >= 0 then error_bound end, more_labels
  from (
    select *, case
      when automated = 0 then null
      when error_bound <= max_error then 0
      when bool_or(error_bound <= max_error) over whole then null
      -- A threshold that no label reaches has no error rate to go by, unless there are no labels at all.
      when labelled = 0 and max(labelled) over whole > 0 then null
      -- New labels fall on all decisions alike, and only those at or above the threshold count towards its bound.
      else ceil(
        labels_to_prove(errors, labelled, max_error)::float8 * max(automated) over whole / automated
      )::bigint
    end as more_labels
    from thresholds(question, since, until, projects, model)
    window whole as (partition by project, question_id, model_served)
  ) candidates
  order by project, question_id, model_served, more_labels, automated desc, threshold desc;
end;
comment on function best_threshold is 'The threshold that automates most within max_error; else the one that needs fewest more labels; else out_of_reach.';
