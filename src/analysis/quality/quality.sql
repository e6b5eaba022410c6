create or replace function reliability(
  question text, since timestamptz default null, until timestamptz default null,
  projects text[] default null, model text default null
) returns table (
  project text, question_id text, model_served text, low float8, high float8, labelled bigint,
  mean_probability float8, accuracy float8, accuracy_low float8, accuracy_high float8, question_name text, section uuid
) stable set jit = off
begin atomic
  select project, question_id, model_served, tenth / 10.0, (tenth + 1) / 10.0, labelled, stated / total, correct / total,
    sure.low, sure.high, question_name, section
  from (
    select section, project, question_name, question_id, model_served, coarse_bin(low, 10) as tenth, sum(labelled) as labelled,
      sum(weight) as total, sum(weight * mean_probability) as stated,
      sum(weight * (answer_index = outcome_index)::integer) as correct, max(weight / labelled) as heaviest
    from weighted_labels(question, since, until, projects, model) group by 1, 2, 3, 4, 5, 6
  ) tenths
  cross join share_interval(correct / heaviest, total / heaviest) sure
  order by 1, 2, 3, section, 4;
end;
comment on function reliability is 'Stated probability against accuracy, in each of ten equal bins that has random labels.';

create or replace function question_quality(
  question text, since timestamptz default null, until timestamptz default null,
  projects text[] default null, model text default null
) returns table (
  project text, question_id text, question_name text, type text, model_served text, decisions bigint, delivered bigint,
  refusals bigint, unpriced_decisions bigint, cost_usd float8, labelled bigint, label_coverage float8, accuracy float8,
  brier float8, log_loss float8, ece float8, labelled_wrong bigint, random_labels bigint, gaps bigint,
  accuracy_low float8, accuracy_high float8, section uuid
) stable set jit = off set enable_nestloop = off
begin atomic
  with received as (
    select section, count(*) as labelled, count(*) filter (where not correct) as wrong
    from section_labels(question, since, until, projects, model) group by section
  ), tenths as (
    select section, bool_and(has_estimate) as has_estimate, sum(labels * weight) as total, sum(labels) as labels,
      sum(labels * (label_index is null)::integer) as gaps, sum(labels * weight * (label_index is not null)::integer) as known,
      sum(labels * weight * ((answer_index = label_index) is true)::integer) as correct,
      sum(labels * weight * stated * (label_index is not null)::integer) as stated,
      sum(labels * weight * brier) as brier, sum(labels * weight * log_loss) as log_loss
    from label_cells(question, since, until, projects, model) group by section, coarse_bin(bin_floor(bin), 10)
  ), sampled as (
    select section, sum(labels - gaps) as labels, sum(gaps) as gaps, sum(known) filter (where has_estimate) as known,
      sum(correct) as correct, sum(brier) as brier, sum(log_loss) as log_loss, sum(abs(correct - stated)) as miss,
      -- A gap may be wrong, or it may be right.
      (share_interval(sum(correct), sum(total))).low, (share_interval(sum(correct + total - known), sum(total))).high
    from tenths group by section
  )
  select project, question_id, question_name, type, model_served, decisions, delivered, refusals, unpriced_decisions,
    cost_usd, coalesce(labelled, 0), coalesce(labelled, 0) / nullif(delivered - refusals, 0)::float8,
    correct / known, brier / known, log_loss / known, miss / known,
    coalesce(wrong, 0), coalesce(labels, 0), coalesce(gaps, 0), low, high, section
  from question_totals(question, since, until, null, projects, model)
  left join received using (section)
  left join sampled using (section)
  order by decisions desc, 1, 2, 5, 3;
end;
comment on function question_quality is 'Volume, cost and counts of labels for each section, with accuracy and calibration from its random labels.';
