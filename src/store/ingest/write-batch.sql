create or replace function write_batch(records json, definitions json) returns integer
language plpgsql set search_path = decilog set jit = off set work_mem = '64MB' as $$
declare
  batch spooled_call[];
  remains json;
  has record;
  new_calls spooled_call[];
  decisions decision_fact[];
  request_ids uuid[];
  external_refs text[];
begin
  perform lock_records(exclusive => false);
  batch := read_batch(records);
  remains := obey_tombstones(records, definitions, (batch[1]).request_id);
  if remains is not null then
    records := remains;
    batch := read_batch(records);
  end if;
  select count(failure_reason) > 0 as failures, count(audits) > 0 as audits, count(shadow_of) > 0 as shadows
  into has from unnest(batch);

  if has.failures then perform store_failures(batch); end if;
  new_calls := store_calls(batch);
  decisions := decisions_in(new_calls, definitions);
  perform store_decisions(decisions);
  if has.audits then perform store_audits(new_calls); end if;
  if has.shadows then perform store_shadows(records); end if;

  -- Every writer wants the same few rows from here on, so these steps come last.
  perform note_models(new_calls);
  perform add_calls(array(select c from facts_of_spooled(new_calls) c), 1);
  perform add_decisions(decisions, 1);
  perform lock_labels();
  select array_agg(request_id order by request_id), array_remove(array_agg(external_ref), null) into request_ids, external_refs
  from unnest(new_calls) c where cardinality(c.decisions) > 0 and shadow_of is null;
  if request_ids is not null then
    perform meet_early_outcomes(request_ids, external_refs);
    perform note_arrival(request_ids);
  end if;
  return cardinality(decisions);
end $$;
comment on function write_batch is 'Stores the records that are new, with their summaries, and returns how many decisions that was.';
