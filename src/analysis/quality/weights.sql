-- A draw for a limit and the gate's audits reach some decisions more often than others. Weights undo that.

create or replace function label_cells(question text, since timestamptz, until timestamptz, projects text[], model text)
returns table (
  section uuid, place bigint, bin integer, answer_index integer, label_index integer, floor_all integer, floor_own integer,
  labels bigint, stated float8, brier float8, log_loss float8, weight float8, has_estimate boolean
) stable set jit = off set work_mem = '64MB'
begin atomic
  with cells as materialized (
    select section, place, probability_bin(probability) as bin, answer_index, label_index, floor_all, floor_own,
      count(*) as labels, avg(probability) as stated, avg(brier) as brier, avg(log_loss) as log_loss
    from random_labels(question, since, until, projects, model) group by 1, 2, 3, 4, 5, 6, 7
  ), layers as (
    -- Each is an even sample of a range of bins, for all answers or for one.
    select section, case when floor_all > bin then answer_index end as answer_index,
      case when floor_all > bin then floor_own else floor_all end as low, case when floor_all > bin then floor_all end as high,
      sum(labels) as labels
    from cells group by 1, 2, 3, 4
  ), by_answer as materialized (
    select section, answer_index, bin, decisions
    from answer_volumes(question, since, until, projects, model, array(select section from layers where answer_index is not null))
  ), rates as materialized (
    select section, answer_index, low, high, labels,
      answer_index is null and count_in_bins(probabilities, 0, low) = 0 as covers_all,
      labels / greatest(labels, case when answer_index is null then count_in_bins(probabilities, low) else (
        select sum(decisions) from by_answer a
        where (a.section, a.answer_index) = (l.section, l.answer_index) and bin >= low and bin < high
      ) end)::float8 as rate
    from layers l join section_volumes(question, since, until, projects, model) using (section)
  ), weights as materialized (
    select section, bin, c.answer_index, sum(rate) filter (where covers_all) / sum(rate) as weight,
      sum(labels) filter (where covers_all) as base
    from (select distinct section, bin, answer_index from cells) c join rates r using (section)
    where bin >= low and (r.answer_index is null or r.answer_index = c.answer_index and bin < high)
    group by 1, 2, 3
  )
  select section, place, bin, answer_index, label_index, floor_all, floor_own, labels, stated, brier, log_loss, weight,
    coalesce(base >= least(20, sum(labels) over whole)
      and sum(labels * weight * (label_index is null)::integer) over whole <= 0.1 * sum(labels * weight) over whole, false)
  from cells join weights using (section, bin, answer_index)
  window whole as (partition by section);
end;
comment on function label_cells is 'Random labels counted by kind. The weight is at most 1, and null unless every decision could have been drawn.';

create or replace function weighted_labels(
  question text, since timestamptz default null, until timestamptz default null, projects text[] default null, model text default null
) returns table (
  project text, question_id text, model_served text, low float8, answer_index integer, answer text, outcome_index integer,
  outcome text, labelled bigint, weight float8, mean_probability float8, question_name text, section uuid
) stable set jit = off
begin atomic
  with cells as materialized (
    select section, bin, answer_index, label_index, sum(labels) as labels, sum(labels * weight) as weight,
      sum(labels * stated) / sum(labels) as stated
    from label_cells(question, since, until, projects, model) where has_estimate and label_index is not null group by 1, 2, 3, 4
  ), sections as materialized (
    select distinct section, project, question_name, question_id, type, model_served from question_parts(question, projects, model)
  ), names as materialized (
    select section, index, coalesce(shared_answer(question_id, type, index), 'option #' || index) as name
    from (select section, answer_index from cells union select section, label_index from cells) used (section, index)
    join sections using (section)
  )
  select project, question_id, model_served, bin_floor(bin), answer_index, a.name, label_index, o.name, labels, weight, stated,
    question_name, c.section
  from cells c
  join sections using (section)
  join names a on (a.section, a.index) = (c.section, c.answer_index)
  join names o on (o.section, o.index) = (c.section, c.label_index);
end;
comment on function weighted_labels is 'The sample that estimates come from, by bin of probability, answer and outcome. Empty where there is no estimate.';
