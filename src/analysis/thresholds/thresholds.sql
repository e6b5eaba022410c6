create or replace function thresholds(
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

create or replace function best_threshold(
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
