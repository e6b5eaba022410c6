-- How many decisions a threshold would automate. This needs no labels.

create or replace function section_volumes(question text, since timestamptz, until timestamptz, projects text[], model text)
returns table (
  section uuid, project text, question_name text, question_id text, type text, model_served text,
  decisions bigint, delivered bigint, answered bigint, probabilities numeric
) stable set jit = off
begin atomic
  select section, project, question_name, question_id, min(type), model_served, sum(decisions), sum(delivered),
    sum(delivered - refusals), sum(probabilities)
  from section_tallies(question, since, until, null, projects, model)
  group by section, project, question_name, question_id, model_served;
end;
comment on function section_volumes is 'Each section''s decisions, with the histogram of probability of the answers that reached the app.';

create or replace function count_in_bins(histogram numeric, low integer, high integer default null) returns bigint stable parallel safe
return (select coalesce(sum(count), 0) from bins(histogram) where bin >= low and (bin < high or high is null));
comment on function count_in_bins is 'The count of a histogram from one bin up to, but not including, another.';

create or replace function threshold_grid() returns float8[] immutable parallel safe
return '{0,.3,.4,.5,.55,.6,.65,.7,.75,.8,.85,.9,.93,.95,.96,.97,.98,.99,.995,.999}'::float8[];
comment on function threshold_grid is 'The thresholds to choose from. Each is one of probability_edges(), so its count is exact.';

-- The summaries count answers and probabilities apart, so each bin is shared out as it is in the latest decisions.
create or replace function answer_volumes(
  question text, since timestamptz default null, until timestamptz default null, projects text[] default null, model text default null,
  only_sections uuid[] default null
) returns table (section uuid, answer_index integer, bin integer, low float8, decisions bigint)
language plpgsql stable set search_path = decilog set jit = off set plan_cache_mode = force_custom_plan as $$
#variable_conflict use_column
declare
  p record := period(since, until, null);
  part record;
  series_ids bigint[];
begin
  for part in
    select section, greatest(min(ts) filter (where later < 50000), p.since) as since, sum(probabilities) as probabilities
    from (
      select section, ts, probabilities, sum(decisions) over (partition by section order by ts desc rows unbounded preceding) - decisions as later
      from section_tallies(question, since, until, '1 hour', projects, model)
    ) hours where only_sections is null or section = any (only_sections) group by section
  loop
    series_ids := array(select series_id from question_series(question, projects, model) where section = part.section);
    return query
    with latest as materialized (
      select answer_index, probability_bin(probability) as bin, count(*) as seen from decision_rows
      where series_id = any (series_ids) and ts >= part.since and ts < p.until and probability is not null
      group by 1, 2
    )
    select part.section, answer_index, bin, bin_floor(bin), round(count * seen / sum(seen) over (partition by bin))::bigint
    from latest join bins(part.probabilities) using (bin);
  end loop;
end $$;
comment on function answer_volumes is 'How many decisions gave each answer in each bin of probability; beyond 50,000 decisions, an estimate.';
