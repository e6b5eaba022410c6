-- An id holds its row's ts, so these open only the partitions that can hold it. Each finds its rows in the large tables
-- before it joins the small ones, which Citus would otherwise copy whole to its workers. Rows newer than the statistics
-- look few to the planner, and a nested loop over them would be quadratic.

create or replace function calls_by_id(request_ids uuid[]) returns setof requests
language plpgsql stable set search_path = decilog set jit = off set plan_cache_mode = force_custom_plan
set enable_seqscan = off as $$
declare
  span record := span_of(request_ids);
begin
  if span.since is null then return; end if;
  return query select r.* from requests r where ts >= span.since and ts < span.until and request_id = any (request_ids);
end $$;
comment on function calls_by_id is 'The rows of requests with these ids.';

create or replace function call_ids_with(external_refs text[]) returns uuid[]
language plpgsql stable set search_path = decilog set jit = off set plan_cache_mode = force_custom_plan
set enable_seqscan = off as $$
begin
  return array(select request_id from request_rows where external_ref = any (external_refs));
end $$;
comment on function call_ids_with is 'The ids of the calls with these references.';

create or replace function decisions_by_id(decision_ids uuid[]) returns setof decisions
language plpgsql stable set search_path = decilog set jit = off set plan_cache_mode = force_custom_plan
set enable_seqscan = off set enable_nestloop = off set enable_mergejoin = off as $$
declare
  span record := span_of(decision_ids);
  request_ids uuid[] := requests_of(decision_ids);
begin
  if span.since is null then return; end if;
  return query
  with found as materialized (
    select d.decision_id, d.ts, d.series_id, d.probabilities, d.answer_index, d.probability, d.action, r.request_id, r.upstream,
      r.format, r.model_requested, r.latency_ms, r.cost_usd, r.question_count, r.tags, r.external_ref, r.state_hash, r.delivered
    from decision_rows d
    left join requests r on r.ts = d.ts and same_call(r.request_id, d.decision_id)
      and r.ts >= span.since and r.ts < span.until and r.request_id = any (request_ids)
    where d.ts >= span.since and d.ts < span.until and d.decision_id = any (decision_ids)
  )
  select decision_id, request_id, f.ts, s.project, upstream, format, s.question_id, s.question_name, s.type,
    model_requested, s.model_served, probabilities_of(f.probabilities), f.probabilities is null, latency_ms,
    cost_share(f.cost_usd, question_count), tags, external_ref, state_hash, f.delivered, f.series_id, answer_index, probability, action
  from found f left join series s on s.series_id = f.series_id and s.series_id = any (array(select distinct series_id from found));
end $$;
comment on function decisions_by_id is 'The rows of decisions with these ids.';

create or replace function decision_ids_of(request_ids uuid[]) returns uuid[]
language plpgsql stable set search_path = decilog set jit = off set plan_cache_mode = force_custom_plan
set enable_seqscan = off as $$
declare
  moments timestamptz[] := moments_of(request_ids);
begin
  return array(select decision_id from decision_rows where ts = any (moments) and request_of(decision_id) = any (request_ids));
end $$;
comment on function decision_ids_of is 'The ids of these calls'' decisions.';

create or replace function decisions_of_calls(request_ids uuid[]) returns setof decisions
language plpgsql stable set search_path = decilog as $$
begin
  return query select d.* from decisions_by_id(decision_ids_of(request_ids)) d;
end $$;
comment on function decisions_of_calls is 'The rows of decisions that belong to these calls.';

create or replace function details_by_id(decision_ids uuid[]) returns setof decision_details
language plpgsql stable set search_path = decilog set jit = off
set enable_seqscan = off set enable_hashjoin = off set enable_mergejoin = off as $$
begin
  return query
  select d.decision_id, d.request_id, d.ts, d.project, d.upstream, d.format, d.question_id, d.question_name, d.type,
    d.model_requested, d.model_served, d.probabilities, d.refusal, d.latency_ms, d.cost_usd, d.tags, d.external_ref,
    d.state_hash, answer_text(d.type, q.definition, d.answer_index), d.probability,
    answer_text(d.type, q.definition, l.label_index), l.correct, d.delivered, d.answer_index, l.label_index, d.action
  from decisions_by_id(decision_ids) d
  left join questions q using (question_id)
  left join labels l using (decision_id);
end $$;
comment on function details_by_id is 'The rows of decision_details with these ids.';

create or replace function decisions_between(first_id uuid, last_id uuid, call_ts timestamptz)
returns table (
  decision_id uuid, ts timestamptz, series_id bigint, probability float8, answer_index integer, probabilities text, action text
) language plpgsql stable rows 5 set search_path = decilog set plan_cache_mode = auto set enable_seqscan = off as $$
begin
  return query
  select d.decision_id, d.ts, d.series_id, d.probability, d.answer_index, d.probabilities, d.action
  from decision_rows d where d.ts = call_ts and d.decision_id between first_id and last_id;
end $$;
comment on function decisions_between is 'Some or all of the decisions of one call.';
