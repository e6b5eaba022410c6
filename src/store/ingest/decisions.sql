-- The planner knows nothing about a batch, and a nested loop between two of its parts would be quadratic.
create or replace function decisions_in(calls spooled_call[], definitions json) returns setof decision_fact
language plpgsql set enable_nestloop = off set enable_mergejoin = off as $$
begin
  return query
  with answered as materialized (
    select left(request_id::text, 32) as id_prefix, ts_of(request_id) as ts, project,
      alias_of(model_alias, model_requested) as model_alias, model_served, delivered,
      cost_share(cost_usd, question_count) as cost_usd, jsonb_object(actions) as actions, decisions
    from unnest(calls) where shadow_of is null and cardinality(decisions) > 0
  ), entries as materialized (
    select id_prefix, ts, project, model_alias, model_served, delivered, cost_usd, actions,
      unnest(decisions[:][1:1]) as place, unnest(decisions[:][2:2]) as question_id,
      unnest(decisions[:][3:3]) as question_name, unnest(decisions[:][4:4]) as type,
      unnest(decisions[:][5:5]) as probabilities, unnest(decisions[:][6:6]) as answer_index,
      unnest(decisions[:][7:7]) as probability
    from answered
  ), known as materialized (
    select series_id, project, question_id, question_name, type, model_alias, model_served
    from store_series(array(
      select wanted_series(project, question_id, question_name, type, model_alias, model_served, min(place::integer))
      from entries group by project, question_id, question_name, type, model_alias, model_served
    ), definitions)
  )
  select (id_prefix || lpad(to_hex(place::integer + 1), 4, '0'))::uuid, ts, k.series_id, probability::float8, answer_index::integer,
    -- Read once now, so that text the views could not read is refused here.
    case when probabilities_of(probabilities) is not null then probabilities end,
    actions ->> place, delivered, cost_usd
  from entries e
  -- The last condition alone would be right for the nullable columns, but it cannot be hashed.
  left join known k on (k.question_id, k.project, k.type, k.model_alias) = (e.question_id, e.project, e.type, e.model_alias)
    and (coalesce(k.question_name, ''), coalesce(k.model_served, '')) = (coalesce(e.question_name, ''), coalesce(e.model_served, ''))
    and (k.question_name, k.model_served) is not distinct from (e.question_name, e.model_served);
end $$;
comment on function decisions_in is 'The decisions of spooled calls, each with the id of its series. New series and wordings are stored.';

create or replace function store_decisions(decisions decision_fact[]) returns void language plpgsql as $$
begin
  insert into decision_rows (decision_id, ts, series_id, probability, answer_index, probabilities, action)
  select decision_id, ts, series_id, probability, answer_index, probabilities, action
  from unnest(decisions) order by decision_id;
end $$;
comment on function store_decisions is 'Stores the decisions of calls that are new.';
