-- The fields of a CallRecord, which are found by their names.
create type spooled_call as (
  request_id uuid, project text, upstream text, format text, kind text, unread text, shadow_of uuid,
  model_requested text, model_served text, model_alias text, key_name text, question_count integer,
  input_tokens bigint, cached_tokens bigint, cache_write_tokens bigint, cache_write_1h_tokens bigint, output_tokens bigint,
  billed_decisions bigint, service_tier text, extra_usage jsonb, reported_cost_usd float8, cost_usd float8, cost_source text,
  latency_ms float8, delivered boolean, tags jsonb, tags_erased boolean, external_ref text, upstream_request_id text,
  state_hash text, failure_reason text, failure_code integer, retry_after_s float8,
  -- A row of each array is a position and its action, an AuditEntry, or a DecisionEntry, whose probabilities so stay JSON text.
  actions text[], audits text[], decisions text[],
  -- A wide record has the first four columns of its decisions here, as one JSON text, and only the last three there.
  questions text
);

-- In the order of their ids, two writers cannot deadlock and the indexes fill their pages.
create or replace function read_batch(records json) returns spooled_call[] stable
return array(select distinct on (request_id) c from json_populate_recordset(null::spooled_call, records) c order by request_id);
comment on function read_batch is 'Parses spooled records, each once.';

create or replace function store_failures(batch spooled_call[]) returns void language plpgsql as $$
begin
  insert into failure_rows (request_id, ts, project, upstream, reason, code, model_requested, key_name, latency_ms,
    retry_after_s, tags, tags_erased, external_ref, upstream_request_id)
  select request_id, ts_of(request_id), project, upstream, failure_reason, failure_code, model_requested, key_name, latency_ms,
    retry_after_s, nullif(tags, '{}'), tags_erased, external_ref, upstream_request_id
  from unnest(batch) where failure_reason is not null and shadow_of is null
  on conflict do nothing;
end $$;
comment on function store_failures is 'Stores the failed calls of a batch, but for the shadows.';

create or replace function store_calls(batch spooled_call[]) returns spooled_call[]
language plpgsql set enable_nestloop = off set enable_mergejoin = off as $$
declare
  new_ids uuid[];
begin
  with inserted as (
    insert into request_rows (request_id, ts, project, upstream, format, kind, unread, shadow_of,
      model_requested, model_served, model_alias, key_name, question_count,
      input_tokens, cached_tokens, cache_write_tokens, cache_write_1h_tokens, output_tokens,
      billed_decisions, service_tier, extra_usage, reported_cost_usd, cost_usd, cost_source,
      latency_ms, delivered, tags, tags_erased, external_ref, upstream_request_id, state_hash)
    select request_id, ts_of(request_id), project, upstream, format, kind, unread, shadow_of,
      model_requested, model_served, model_alias, key_name, question_count,
      input_tokens, cached_tokens, cache_write_tokens, cache_write_1h_tokens, output_tokens,
      billed_decisions, service_tier, extra_usage, reported_cost_usd, cost_usd, cost_source,
      latency_ms, delivered, nullif(tags, '{}'), tags_erased, external_ref, upstream_request_id, decode(state_hash, 'hex')
    -- A failure has a kind only if the upstream had begun a reply that it may bill.
    from unnest(batch) where kind is not null or failure_reason is null
    on conflict do nothing
    returning request_id
  )
  select array(select request_id from inserted) into new_ids;
  if cardinality(new_ids) = cardinality(batch) then return batch; end if;
  return array(select c from unnest(batch) c where request_id in (select unnest(new_ids)) order by request_id);
end $$;
comment on function store_calls is 'Stores the billed calls of a batch, and returns those that were not stored before.';

create or replace function alias_of(model_alias text, model_requested text) returns text immutable parallel safe
return coalesce(model_alias, model_requested, '');
comment on function alias_of is 'The name of the model as the caller sent it.';

create or replace function note_models(calls spooled_call[]) returns void language plpgsql as $$
begin
  insert into model_sightings as known (project, upstream, model_alias, model_served, first_seen, last_seen)
  select project, upstream, alias_of(model_alias, model_requested), model_served,
    min(ts_of(request_id)), max(ts_of(request_id))
  from unnest(calls)
  where model_served is not null and shadow_of is null
    -- A reply with neither usage nor answers may have named no model, and then the requested name stands in for it.
    and (input_tokens is not null or cardinality(decisions) > 0 or model_served is distinct from model_requested
      or model_alias is not null)
  group by 1, 2, 3, 4 order by 1, 2, 3, 4
  on conflict (project, upstream, model_alias, model_served) do update set
    first_seen = least(known.first_seen, excluded.first_seen), last_seen = greatest(known.last_seen, excluded.last_seen);
end $$;
comment on function note_models is 'Keeps model_sightings up to date with these calls.';

create or replace function facts_of_spooled(calls spooled_call[]) returns setof call_fact stable
begin atomic
  select ts_of(request_id), project, upstream, model_served, key_name, question_count, input_tokens, output_tokens, cost_usd,
    latency_ms, unread, shadow_of, tags, tags_erased
  from unnest(calls);
end;
comment on function facts_of_spooled is 'What the summaries count of calls that are being stored.';
