-- The planner knows nothing about a batch, and a nested loop between two of its parts would be quadratic.
create or replace function write_batch(records json, definitions json) returns integer
language plpgsql set search_path = decilog set jit = off set work_mem = '64MB'
set enable_nestloop = off set enable_mergejoin = off set enable_seqscan = off as $$
declare
  erased_before timestamptz;
  written record;
begin
  perform lock_records(exclusive => false);
  erased_before := (select max(before) from erasures);

  with parsed as materialized (
    select distinct on (request_id) *, ts_of(request_id) as ts, case when erased_before is not null and ts_of(request_id) < erased_before
      then erased_part(ts_of(request_id), project, external_ref, tags) end as erased
    from json_to_recordset(records) as (
      request_id uuid, latency_ms float8, cost_usd float8, reported_cost_usd float8, input_tokens bigint,
      cached_tokens bigint, cache_write_tokens bigint, output_tokens bigint, billed_decisions bigint,
      question_count integer, delivered boolean, project text, upstream text, format text, model_requested text,
      model_served text, model_alias text, key_name text, cost_source text, state_hash text, upstream_request_id text,
      external_ref text, tags jsonb,
      -- Seven columns to a decision; the probabilities stay JSON text. This saves parsing them a second time.
      decisions text[]
    )
    order by request_id
  ), new_requests as (
    insert into request_rows as r
    select request_id, ts, latency_ms, cost_usd, reported_cost_usd, input_tokens, cached_tokens, cache_write_tokens,
      output_tokens, billed_decisions, question_count, delivered, project, upstream, format, model_requested,
      model_served, model_alias, key_name, cost_source,
      case when erased is null then decode(state_hash, 'hex') end,
      case when erased is null then upstream_request_id end,
      case when erased is null then external_ref end,
      case when erased is null then nullif(tags, '{}') end
    from parsed where erased is distinct from 'all'
    on conflict do nothing
    returning request_id, ts, project, upstream, coalesce(model_alias, model_requested, '') as model_alias, model_served,
      external_ref, request_tally(r) as tally,
      -- A chat reply with no usage may have named no model, and then the requested name stands in for it.
      (format = 'chat' and input_tokens is null and model_served = model_requested) as assumed
  ), entries as materialized (
    select left(request_id::text, 32) as id_prefix, ts, project, coalesce(model_alias, model_requested, '') as model_alias,
      model_served, delivered, cost_share(cost_usd, question_count),
      unnest(decisions[:][1:1]) as place, unnest(decisions[:][2:2]) as question_id,
      unnest(decisions[:][3:3]) as question_name, unnest(decisions[:][4:4]) as type,
      unnest(decisions[:][5:5]) as probabilities, unnest(decisions[:][6:6]) as answer_index,
      unnest(decisions[:][7:7]) as probability
    from parsed
    where erased is null and request_id in (select request_id from new_requests)
  ), known as materialized (
    select * from ensure_series(array(
      select row(null, null, project, question_id, question_name, type, model_alias, model_served)::series
      from entries group by project, question_id, question_name, type, model_alias, model_served
    ))
  ), resolved as materialized (
    select (id_prefix || lpad(to_hex(place::integer + 1), 4, '0'))::uuid as decision_id, ts, k.series_id,
      probability::float8, answer_index::integer, delivered, cost_share,
      -- Read once now, so that text the views could not read is refused here.
      case when probabilities_of(probabilities) is not null then probabilities end as probabilities
    from entries e
    -- The last condition alone would be right for the nullable columns, but it cannot be hashed.
    left join known k on (k.question_id, k.project, k.type, k.model_alias) = (e.question_id, e.project, e.type, e.model_alias)
      and (coalesce(k.question_name, ''), coalesce(k.model_served, '')) = (coalesce(e.question_name, ''), coalesce(e.model_served, ''))
      and (k.question_name, k.model_served) is not distinct from (e.question_name, e.model_served)
  ), new_decisions as (
    insert into decision_rows
    select decision_id, ts, series_id, probability, answer_index, probabilities from resolved
    -- In order, the indexes fill their pages.
    order by decision_id
  )
  select
    array(select tally from new_requests) as request_tallies,
    array(select decision_tally(ts, series_id, delivered, probability, answer_index, cost_share) from resolved) as decision_tallies,
    array(select question_id from known) as question_ids,
    array(select external_ref from new_requests where external_ref is not null) as external_refs,
    array(
      select row(project, upstream, model_alias, model_served, min(ts))::model_sightings from new_requests
      where model_served is not null and assumed is not true group by project, upstream, model_alias, model_served
    ) as sightings,
    array(select row(request_id, project, external_ref)::call_name from parsed where erased is not null) as erased_calls,
    array(select request_id from new_requests order by 1) as request_ids
  into written;

  insert into questions
  select question_id, definition ->> 'type', definition::jsonb
  from json_to_recordset(definitions) as d (question_id text, definition json)
  where question_id in (select unnest(written.question_ids))
    and (select true from questions q where q.question_id = d.question_id) is null
  order by question_id
  on conflict do nothing;

  insert into model_sightings as known
  select * from unnest(written.sightings) order by 1, 2, 3, 4
  on conflict (project, upstream, model_alias, model_served) do update set first_seen = excluded.first_seen
  where excluded.first_seen < known.first_seen;

  perform add_request_tallies(written.request_tallies, 1);
  perform add_decision_tallies(written.decision_tallies, 1);
  perform lock_labels();
  if cardinality(written.erased_calls) > 0 then
    perform erase_outcomes(written.erased_calls);
  end if;
  perform meet_early_outcomes(written.request_ids, written.external_refs);
  return cardinality(written.decision_tallies);
end $$;
comment on function write_batch is 'Stores the records that are new, with their summaries, and returns how many decisions that was.';
