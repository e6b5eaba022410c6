create or replace function set_costs(costs json) returns void
language plpgsql set search_path = decilog set jit = off
set enable_seqscan = off set enable_hashjoin = off set enable_mergejoin = off as $$
declare
  were request_rows[];
  are request_rows[];
begin
  perform lock_records(exclusive => true);
  with changed as (
    update request_rows r set cost_usd = c.cost_usd, cost_source = c.cost_source
    from json_to_recordset(costs) as c (request_id uuid, cost_usd float8, cost_source text), request_rows was
    where (was.request_id, was.ts) = (c.request_id, ts_of(c.request_id)) and (r.request_id, r.ts) = (was.request_id, was.ts)
    returning was, r
  )
  select array_agg(was), array_agg(r) into were, are from changed;
  perform add_request_tallies(array(select request_tally(c) from unnest(were) c), -1);
  perform add_request_tallies(array(select request_tally(c) from unnest(are) c), 1);
  perform add_decision_tallies(decision_tallies_of(were), -1);
  perform add_decision_tallies(decision_tallies_of(are), 1);
end $$;
comment on function set_costs is 'Gives calls a new cost, and corrects the summaries.';
