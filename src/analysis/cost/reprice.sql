create or replace function set_costs(costs json) returns void
language plpgsql set search_path = decilog set jit = off set plan_cache_mode = force_custom_plan set enable_seqscan = off as $$
declare
  ids uuid[] := array(select request_id from json_to_recordset(costs) as (request_id uuid));
  span record := span_of(ids);
  by_id jsonb := (select jsonb_object_agg(cost ->> 'request_id', cost) from json_array_elements(costs) cost);
  decision_ids uuid[];
begin
  perform lock_records(exclusive => true);
  decision_ids := decision_ids_of(ids);
  perform summarize_calls(ids, -1), summarize_decisions(decision_ids, -1);
  update request_rows
  set cost_usd = (by_id #>> array[request_id::text, 'cost_usd'])::float8, cost_source = by_id #>> array[request_id::text, 'cost_source']
  where ts >= span.since and ts < span.until and request_id = any (ids);
  perform summarize_calls(ids, 1), summarize_decisions(decision_ids, 1);
end $$;
comment on function set_costs is 'Gives calls a new cost, and corrects the summaries.';
