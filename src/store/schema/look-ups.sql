-- OFFSET 0 keeps a look-up an index probe, whatever the planner believes about the rows around it.
create or replace function decisions_between(first_id uuid, last_id uuid, call_ts timestamptz) returns setof decision_rows stable
begin atomic
  select * from decision_rows where ts = call_ts and decision_id between first_id and last_id offset 0;
end;
comment on function decisions_between is 'Some or all of the decisions of one call.';
