-- The arrays have one element, or row, for each decision.
create type answered_call as (
  id_prefix text, ts timestamptz, delivered boolean, cost_usd float8, actions jsonb, decisions text[],
  id_suffixes text[], series_ids bigint[]
);

-- Most calls of a batch ask the same list of questions, so each list gets its series once. The planner knows nothing
-- about a batch, and a nested loop between two of its parts would be quadratic.
create or replace function with_series(calls spooled_call[], definitions json) returns setof answered_call
language plpgsql set enable_nestloop = off set enable_mergejoin = off set enable_sort = off as $$
begin
  return query
  with lists as materialized (
    select row_number() over () as list, project, alias_of(model_alias, model_requested) as model_alias, model_served,
      decisions[:][1:4] as questions, array_agg(request_id) as request_ids
    from unnest(calls) where shadow_of is null and cardinality(decisions) > 0 group by 2, 3, 4, 5
  ), asked as materialized (
    select list, ts_of(request_ids[1]) as ts, project, model_alias, model_served, generate_subscripts(questions, 1) as entry,
      unnest(questions[:][1:1])::integer as place, unnest(questions[:][2:2]) as question_id,
      unnest(questions[:][3:3]) as question_name, unnest(questions[:][4:4]) as type
    from lists
  ), resolved as (
    select list, array_agg(lpad(to_hex(place + 1), 4, '0') order by entry) as id_suffixes,
      array_agg(series_id order by entry) as series_ids
    from asked a
    left join store_series(array(
      select wanted_series(project, question_id, question_name, type, model_alias, model_served, min(place), min(ts))
      from asked group by project, question_id, question_name, type, model_alias, model_served
    ), definitions) s
    -- Unlike plain columns, arrays are equal where both hold a null, and can still be hashed.
    on array[s.question_id, s.question_name, s.project, s.type, s.model_alias, s.model_served]
      = array[a.question_id, a.question_name, a.project, a.type, a.model_alias, a.model_served]
    group by list
  )
  select left(request_id::text, 32), ts_of(request_id), delivered, cost_share(cost_usd, question_count), jsonb_object(actions),
    decisions, id_suffixes, series_ids
  from unnest(calls)
  join (select list, unnest(request_ids) as request_id from lists) members using (request_id)
  join resolved using (list)
  order by request_id;
end $$;
comment on function with_series is 'The calls that have decisions, with the series of each. New series and wordings are stored.';

create or replace function decisions_in(calls answered_call[]) returns setof decision_fact stable
begin atomic
  select (id_prefix || id_suffix)::uuid, ts, series_id, probability::float8, answer_index::integer,
    -- Text that the views could not read is refused here. It is valid JSON, so a list of digits needs no trial.
    case when probabilities like '[%' and btrim(probabilities::bytea, '0123456789.,[]') = '' then probabilities
      when probabilities_of(probabilities) is not null then probabilities end,
    actions ->> place, delivered, cost_usd
  from (
    select id_prefix, ts, delivered, cost_usd, actions, unnest(id_suffixes) as id_suffix, unnest(series_ids) as series_id,
      unnest(case when actions is not null then decisions[:][1:1] end) as place, unnest(decisions[:][5:5]) as probabilities,
      unnest(decisions[:][6:6]) as answer_index, unnest(decisions[:][7:7]) as probability
    from unnest(calls)
  ) entries;
end;
comment on function decisions_in is 'One row for each decision of these calls.';

create or replace function store_decisions(decisions decision_fact[]) returns void language plpgsql as $$
begin
  insert into decision_rows (decision_id, ts, series_id, probability, answer_index, probabilities, action)
  select decision_id, ts, series_id, probability, answer_index, probabilities, action from unnest(decisions);
end $$;
comment on function store_decisions is 'Stores the decisions of calls that are new.';
