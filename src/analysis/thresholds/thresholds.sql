create or replace function thresholds(
  question text, since timestamptz default null, until timestamptz default null,
  projects text[] default null, model text default null
) returns table (
  project text, question_id text, model_served text, threshold float8, automated bigint, automated_share float8,
  labelled bigint, errors bigint, error_rate float8, error_bound float8, gaps bigint, question_name text, type text, section uuid
) stable set jit = off
begin atomic
  with samples as (
    select section, array_agg(row(null, bin, floor_all, labels, errors, gaps)::tested_labels) as sample
    from (
      select section, probability_bin(probability) as bin, floor_all, count(*) as labels,
        count(*) filter (where answer_index <> label_index) as errors, count(*) - count(label_index) as gaps
      from random_labels(question, since, until, projects, model) group by 1, 2, 3
    ) cells group by section
  )
  select project, question_id, model_served, threshold, automated, automated / nullif(delivered, 0)::float8, labelled, errors,
    errors / nullif(labelled, 0)::float8, error_bound(errors + gaps, labelled + gaps), gaps, question_name, type, section
  from section_volumes(question, since, until, projects, model)
  left join samples using (section)
  cross join unnest(threshold_grid()) threshold
  cross join count_in_bins(probabilities, probability_bin(threshold)) automated
  cross join tally_threshold(sample, probability_bin(threshold), null)
  order by 1, 2, 3, section, 4;
end;
comment on function thresholds is 'For 20 fixed thresholds: the share of decisions at or above it, the errors among their random labels, and an upper bound.';

-- A verdict is given from 100 labels on, and the draw goes on to 500 while it could still change.
create or replace function looseness(
  others float8, total float8, max_error float8, automated_share float8, out is_loose boolean, out more_labels bigint
) immutable parallel safe
begin atomic
  select looks_loose and (total >= 100 or high <= max_error),
    -- Automating nearly everything is what a loose limit allows, so a lucky sample must not settle it.
    case when max_error between low and high and total < 500 and (looks_loose or automated_share >= 0.9)
      then ceil(case when total < 100 then 100 else 500 end - total) end
  from share_interval(others, total), lateral (select others <= max_error * total) l (looks_loose);
end;
comment on function looseness is 'Whether giving one answer always would meet a limit, from the labels of other classes; and how many more would tell.';

create or replace function best_thresholds(
  question text, limits jsonb, since timestamptz default null, until timestamptz default null,
  projects text[] default null, model text default null
) returns table (
  project text, question_id text, model_served text, answer text, answer_index integer, max_error float8, verdict text,
  threshold float8, automated_share float8, error_bound float8, more_labels bigint, gaps bigint, error_rate float8,
  next_threshold float8, next_share float8, next_labels bigint, plain_labels bigint, question_name text, type text, section uuid
) stable set jit = off set work_mem = '64MB'
begin atomic
  with cells as materialized (
    select section, place, bin, answer_index, label_index, floor_all, floor_own, labels, weight, has_estimate
    from label_cells(question, since, until, projects, model)
  ), goals as materialized (
    select answer, least(greatest(share::float8, 1e-9), 1 - 1e-9) as max_error from (
      select null, limits where jsonb_typeof(limits) = 'number'
      union all
      select key, value from jsonb_each(case when jsonb_typeof(limits) = 'object' then limits end)
    ) given (answer, share)
  ), named as materialized (
    select section, answer, answer_index
    from named_answers(question, array(select answer from goals), projects, model) where jsonb_typeof(limits) = 'object'
  ), by_answer as materialized (
    select section, answer_index, sum(decisions * one_in(bin)) as volumes
    from answer_volumes(question, since, until, projects, model) where jsonb_typeof(limits) = 'object' group by 1, 2
  ), samples as (
    select section, answer, count(label_index) as random_labels, array_agg(row(
      place, bin, case when answer is null then floor_all else floor_own end, labels,
      labels * ((c.answer_index <> label_index) is true)::integer, labels * (label_index is null)::integer
    )::tested_labels) filter (where answer is null or c.answer_index = n.answer_index) as sample
    from cells c left join named n using (section) group by 1, 2
  ), classes as (
    select section, answer, sum(weight) as total,
      sum(weight) - coalesce(max(weight) filter (where answer is null or label_index = answer_index), 0) as others
    from (select section, label_index, sum(labels * weight) as weight from cells where has_estimate and label_index is not null group by 1, 2) c
    left join named using (section) group by 1, 2
  )
  select project, question_id, model_served, g.answer, n.answer_index, max_error, final,
    case when is_possible then threshold end, case when is_possible then automated / delivered::float8 end,
    case when is_possible then error_bound end,
    case when is_loose then null when final <> t.verdict and t.verdict = 'found' then loose.more_labels else t.more_labels end,
    coalesce(gaps, 0), error_rate, next_threshold, next_automated / delivered::float8, next_labels, loose.more_labels,
    question_name, type, v.section
  from section_volumes(question, since, until, projects, model) v
  cross join goals g
  left join named n on (n.section, n.answer) = (v.section, g.answer)
  left join by_answer a on (a.section, a.answer_index) = (v.section, n.answer_index)
  left join samples s on s.section = v.section and s.answer is not distinct from g.answer
  left join classes c on c.section = v.section and c.answer is not distinct from g.answer
  -- The answers share the 5%, so that all their limits hold together.
  left join search_thresholds(
    case when g.answer is null then probabilities else a.volumes end, sample, max_error, 0.05 / (select count(*) from goals)
  ) t on true
  cross join looseness(others, total, max_error, automated / delivered::float8) loose
  cross join lateral (
    select case when coalesce(random_labels, 0) = 0 then 'needs_sample' when is_loose then 'limit_too_loose'
      when t.verdict is null or t.verdict = 'found' and loose.more_labels > 0 then 'needs_labels' else t.verdict end
  ) f (final)
  cross join lateral (select final in ('found', 'needs_labels')) p (is_possible)
  order by 1, 2, 3, v.section, 4;
end;
comment on function best_thresholds is 'best_threshold, for one limit or a JSON object with one for each named answer, and where labels would help next.';

create or replace function best_threshold(
  question text, max_error float8, since timestamptz default null, until timestamptz default null,
  projects text[] default null, model text default null
) returns table (
  project text, question_id text, model_served text, verdict text, threshold float8, automated_share float8,
  error_bound float8, more_labels bigint
) stable
begin atomic
  select project, question_id, model_served, verdict, threshold, automated_share, error_bound, more_labels
  from best_thresholds(question, to_jsonb(max_error), since, until, projects, model);
end;
comment on function best_threshold is 'The threshold that automates most while its error is within max_error with 95% confidence, or why there is none yet.';
