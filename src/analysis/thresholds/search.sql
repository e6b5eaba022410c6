-- The search for a threshold. It reads no table, so it serves any model's answers. docs/statistics.md gives the method.

create type tested_labels as (place bigint, bin integer, floor integer, labels bigint, errors bigint, gaps bigint);
comment on type tested_labels is 'Random labels of one bin and floor, gaps included. A drawn label comes alone, with its place in the order.';

create or replace function tally_threshold(
  sample tested_labels[], from_bin integer, max_error float8,
  out labelled bigint, out errors bigint, out gaps bigint, out evidence float8
) immutable parallel safe
begin atomic
  -- The evidence may be taken at any point of a random order, and it peaks just before an error.
  select coalesce(sum(labels - gaps), 0), coalesce(sum(errors), 0), coalesce(sum(gaps), 0),
    coalesce(max(evidence_within(wrong, seen, max_error)) filter (where is_peak and wrong < max_error * seen), 0)
  from (
    select labels, errors, gaps, sum(labels::float8) over so_far as seen, sum((errors + gaps)::float8) over so_far as wrong,
      lead(errors + gaps > 0 or place is null, 1, true) over so_far as is_peak
    from unnest(sample) where floor <= from_bin and bin >= from_bin
    window so_far as (order by place nulls last)
  ) steps;
end;
comment on function tally_threshold is 'The random labels of one threshold, and their evidence for a limit, where a gap counts as an error.';

create or replace function threshold_stakes(volumes numeric) returns table (threshold float8, automated bigint, stake float8)
stable parallel safe
begin atomic
  with steps as (
    select max(threshold) as threshold, automated, lag(automated, 1, 0) over (order by automated) as above
    from unnest(threshold_grid()) threshold, count_in_bins(volumes, probability_bin(threshold)) automated
    where automated > 0 group by automated
  )
  -- The main test starts at a fifth of the decisions. One above it serves a strict limit, and one below it a plain sample.
  select threshold, automated, coalesce(sum(stake) filter (where coverage * total > above and coverage * total <= automated), 0)
  from steps, count_in_bins(volumes, 0) total, (values (0.05, 0.02), (0.2, 0.88), (0.7, 0.1)) starts (coverage, stake)
  group by threshold, automated;
end;
comment on function threshold_stakes is 'The thresholds that differ in what they automate, and the part of alpha that each starts with.';

create or replace function walk_thresholds(volumes numeric, sample tested_labels[], max_error float8, alpha float8)
returns table (
  threshold float8, automated bigint, labelled bigint, errors bigint, gaps bigint, budget float8, verdict text, more_labels bigint
) language plpgsql stable parallel safe set search_path = decilog as $$
declare
  stake float8;
  evidence float8;
  labelled_above bigint := -1;
  forecast float8;
  may_refute boolean := (select sum(s.labels - s.gaps) >= 50 from unnest(sample) s);
begin
  for threshold, automated, stake in select s.threshold, s.automated, s.stake from threshold_stakes(volumes) s order by 1 desc loop
    -- A threshold that is proven hands its alpha on to the next, so a chain of tests needs no correction.
    budget := alpha * stake + case when verdict = 'found' then budget else 0 end;
    continue when budget = 0;
    select t.labelled, t.errors, t.gaps, t.evidence into labelled, errors, gaps, evidence
    from tally_threshold(sample, probability_bin(threshold), max_error) t;
    -- With no more labels than the one above, a threshold is taken to be no better than it.
    verdict := case
      when budget * evidence >= 1 and errors < max_error * labelled then 'found'
      when verdict = 'out_of_reach' and labelled <= labelled_above then verdict
      when may_refute and errors > max_error * labelled and 1 - error_bound(labelled - errors, labelled) > max_error then 'out_of_reach'
      else 'needs_labels' end;
    if labelled >= labelled_above then forecast := forecast_error(errors + gaps, labelled + gaps, max_error); end if;
    more_labels := case verdict when 'found' then 0 when 'needs_labels' then
      labels_to_prove(errors + gaps, labelled + gaps, max_error, budget, forecast) end;
    labelled_above := labelled;
    return next;
  end loop;
end $$;
comment on function walk_thresholds is 'Tests, from the highest down, each threshold that has some alpha to spend.';

create or replace function search_thresholds(volumes numeric, sample tested_labels[], max_error float8, alpha float8)
returns table (
  verdict text, threshold float8, automated bigint, gaps bigint, error_rate float8, error_bound float8, more_labels bigint,
  next_threshold float8, next_automated bigint, next_labels bigint
) stable parallel safe
begin atomic
  with walked as materialized (
    select threshold, automated, labelled, errors, gaps, budget, verdict, more_labels,
      min(threshold) filter (where verdict = 'found') over () as proven
    from walk_thresholds(volumes, sample, max_error, alpha)
  ), next as (
    -- Once one is proven, a lower one is not worth any number of labels.
    select threshold, automated, more_labels from walked
    where verdict = 'needs_labels' and (proven is null or threshold < proven and more_labels <= 5000)
    order by more_labels > 5000, budget desc, threshold desc limit 1
  )
  select verdict, w.threshold, w.automated, gaps, errors / nullif(labelled, 0)::float8,
    least(error_bound(errors + gaps, labelled + gaps), case when verdict = 'found' then max_error end), w.more_labels,
    next.threshold, next.automated, next.more_labels
  from walked w left join next on true
  where w.threshold = coalesce(proven, next.threshold, w.threshold) order by w.threshold desc limit 1;
end;
comment on function search_thresholds is 'The lowest threshold that is proven, or else the nearest to it; and the one that labels would help most.';

create or replace function best_threshold_of(
  probabilities float8[], labelled_probabilities float8[], correct boolean[], max_error float8
) returns table (verdict text, threshold float8, automated_share float8, error_bound float8, more_labels bigint) stable
begin atomic
  select verdict, case when verdict <> 'out_of_reach' then threshold end,
    case when verdict <> 'out_of_reach' then automated / cardinality(probabilities)::float8 end,
    case when verdict <> 'out_of_reach' then error_bound end, more_labels
  from search_thresholds(
    (select sum(count * one_in(bin)) from (select probability_bin(p) as bin, count(*) from unnest(probabilities) p group by 1) b),
    array(
      select row(null, probability_bin(p), 0, count(*), count(*) filter (where not is_right), count(*) - count(is_right))::tested_labels
      from unnest(labelled_probabilities, correct) labels (p, is_right) group by probability_bin(p)
    ), max_error, 0.05
  );
end;
comment on function best_threshold_of is 'The search on any model''s probabilities, and on a plain random sample of them. A null in correct is a gap.';
