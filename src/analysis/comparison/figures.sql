create or replace function answer_table(pairs pair[]) returns jsonb stable
begin atomic
  select coalesce(jsonb_agg(cell), '[]') from (
    select answer_text(s.type, q.definition, c.model_answer) as model_answer,
      answer_text(s.type, q.definition, c.candidate_answer) as candidate_answer, sum(c.count) as pairs
    from (
      select series_id, model_answer, candidate_answer, count(*) from unnest(pairs)
      where model_answer is not null and candidate_answer is not null group by 1, 2, 3
    ) c
    join series s using (series_id) left join questions q using (question_id)
    group by 1, 2 order by 3 desc, 1, 2 limit 100
  ) as cell;
end;
comment on function answer_table is 'Who said what: the 100 commonest pairs of answers.';

create or replace function latest_disagreements(pairs pair[], heard pair_label[]) returns jsonb
language plpgsql stable set search_path = decilog as $$
begin
  return (
    with latest as materialized (
      select decision_id, ts, series_id, model_answer, candidate_answer from unnest(pairs)
      where model_answer <> candidate_answer order by decision_id desc limit 20
    )
    select coalesce(jsonb_agg(shown order by shown.decision_id desc), '[]') from (
      select p.decision_id, p.ts, r.external_ref, answer_text(s.type, q.definition, p.model_answer) as model_answer,
        answer_text(s.type, q.definition, p.candidate_answer) as candidate_answer,
        answer_text(s.type, q.definition, l.label_index) as label
      from latest p
      join series s using (series_id) left join questions q using (question_id)
      left join unnest(heard) l using (decision_id)
      left join calls_by_id(array(select distinct request_of(decision_id) from latest)) r on r.request_id = request_of(p.decision_id)
    ) as shown
  );
end $$;
comment on function latest_disagreements is 'The latest 20 pairs whose answers differ.';

create or replace function cost_and_latency(call_ids uuid[]) returns jsonb
language plpgsql stable set search_path = decilog as $$
begin
  return (
    select jsonb_build_object(
      'cost_per_thousand_usd', 1000 * avg(cost_share(r.cost_usd, r.question_count)),
      'unpriced_share', avg((r.cost_usd is null)::integer),
      'latency_p50_ms', percentile_cont(0.5) within group (order by r.latency_ms),
      'latency_p95_ms', percentile_cont(0.95) within group (order by r.latency_ms)
    )
    from unnest(call_ids) as request_id join calls_by_id(array(select distinct unnest(call_ids))) r using (request_id)
  );
end $$;
comment on function cost_and_latency is 'Of one model, from the call of each of its decisions.';

create or replace function accuracy_and_reach(
  probabilities float8[], labelled_probabilities float8[], correct boolean[], max_error float8
) returns jsonb stable
begin atomic
  select jsonb_build_object(
    'accuracy', case when labelled >= 0.9 * drawn then hits / labelled end,
    'accuracy_low', (select low from share_interval(hits, drawn)),
    'accuracy_high', (select high from share_interval(hits + drawn - labelled, drawn)),
    'threshold_verdict', best.verdict,
    'threshold', case when best.verdict = 'found' then best.threshold end,
    'automated_share', case when best.verdict = 'found' then best.automated_share end
  )
  from (
    select count(*) filter (where is_right)::float8 as hits, count(is_right)::float8 as labelled, count(*)::float8 as drawn
    from unnest(correct) as is_right
  ) as counts
  cross join best_threshold_of(probabilities, labelled_probabilities, correct, max_error) as best
  where labelled > 0;
end;
comment on function accuracy_and_reach is 'Of one model, from a random sample of the pairs. Null without labels. With many gaps, accuracy has only its bounds.';

create or replace function sides_of(pairs pair[], heard pair_label[], max_error float8) returns jsonb stable
begin atomic
  select jsonb_build_object(
    'model', jsonb_build_object('refusals', everything.model_refusals, 'failures', null)
      || cost_and_latency(latest.model_calls)
      || coalesce(accuracy_and_reach(everything.model_probabilities, sample.model_probabilities, sample.model_right, max_error), '{}'),
    'candidate', jsonb_build_object('refusals', everything.candidate_refusals, 'failures', everything.failures)
      || cost_and_latency(latest.candidate_calls)
      || coalesce(accuracy_and_reach(everything.candidate_probabilities, sample.candidate_probabilities, sample.candidate_right, max_error), '{}')
  )
  from (
    select count(*) filter (where not failed and model_answer is null) as model_refusals,
      count(*) filter (where not failed and candidate_answer is null) as candidate_refusals,
      count(*) filter (where failed) as failures,
      array_agg(model_probability) filter (where model_answer + candidate_answer is not null) as model_probabilities,
      array_agg(candidate_probability) filter (where model_answer + candidate_answer is not null) as candidate_probabilities
    from unnest(pairs)
  ) as everything, (
    select array_agg(request_of(decision_id)) as model_calls, array_agg(request_of(candidate_id)) as candidate_calls
    from (select decision_id, candidate_id from unnest(pairs) where not failed order by decision_id desc limit 2000) as newest
  ) as latest, (
    select array_agg(model_probability) as model_probabilities, array_agg(model_right) as model_right,
      array_agg(candidate_probability) as candidate_probabilities, array_agg(candidate_right) as candidate_right
    from unnest(heard) where is_random
  ) as sample;
end;
comment on function sides_of is 'Each model''s own figures. Cost and latency are those of the latest 2,000 pairs.';

create or replace function decisions_a_day(of_section uuid, question text, project text, until timestamptz) returns float8 stable
begin atomic
  select coalesce(sum(t.decisions) / greatest(1, extract(epoch from least(until, now()) - min(t.ts)) / 86400), 0)
  from section_tallies(question, hour_of(least(until, now())) - interval '7 days', case when until < now() - interval '1 hour' then until end,
    '1 hour', array[project], null) t
  where t.section = of_section and t.decisions > 0;
end;
comment on function decisions_a_day is 'The mean of the last seven days, or of the days since the first decision.';
