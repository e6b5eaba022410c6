create type answered_call as (
  request_id uuid, id_prefix text, ts timestamptz, delivered boolean, cost_usd float8, actions jsonb, answers text[]
);

create or replace function questions_in(packed text, decisions text[]) returns text[] stable parallel safe
return case when packed is null then decisions[:][1:4]
  else (json_populate_record(null::spooled_call, json_build_object('decisions', packed::json))).decisions end;
comment on function questions_in is 'For each decision of a record: its position, question_id, name and type.';

create or replace function answers_in(packed text, decisions text[]) returns text[] immutable parallel safe
return case when packed is null then decisions[:][5:7] else decisions end;
comment on function answers_in is 'For each decision of a record: its probabilities, answer_index and probability.';

-- It is valid JSON, so a list of digits needs no trial.
create or replace function readable(probabilities text) returns text stable parallel safe
return case when probabilities like '[%' and btrim(probabilities::bytea, '0123456789.,[]') = '' then probabilities
  when probabilities_of(probabilities) is not null then probabilities end;
comment on function readable is 'The same probabilities, or an error if the views could not read them.';

-- Most calls of a batch ask the same list of questions, so each list gets its series once. The planner knows nothing
-- about a batch, and a nested loop between two of its parts would be quadratic.
create or replace function decisions_in(calls spooled_call[], definitions json) returns decision_fact[]
language plpgsql set enable_nestloop = off set enable_mergejoin = off set enable_sort = off as $$
begin
  return array(
    with lists as materialized (
      select row_number() over () as list, project, model_alias, model_served, questions_in(packed, listed) as questions,
        packed is not null as is_packed, min((call).ts) as ts, array_agg(call) as members
      from (
        select project, alias_of(model_alias, model_requested) as model_alias, model_served, questions as packed,
          case when questions is null then decisions[:][1:4] end as listed,
          row(request_id, id_prefix(request_id), ts_of(request_id), delivered, cost_share(cost_usd, question_count),
            jsonb_object(actions), answers_in(questions, decisions))::answered_call as call
        from unnest(calls) where shadow_of is null and cardinality(decisions) > 0
        offset 0
      ) calls
      group by project, model_alias, model_served, packed, listed
    ), asked as materialized (
      select list, ts, project, model_alias, model_served, generate_subscripts(questions, 1) as entry,
        unnest(questions[:][1:1])::integer as place, unnest(questions[:][2:2]) as question_id,
        unnest(questions[:][3:3]) as question_name, unnest(questions[:][4:4]) as type
      from lists
    ), resolved as (
      select list, array_agg(place order by entry) as places, array_agg(id_suffix(place) order by entry) as id_suffixes,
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
    ), answered as (
      -- In the order of their ids, the indexes fill their pages.
      select (call).*, is_packed, places, id_suffixes, series_ids
      from (select list, is_packed, unnest(members) as call from lists) members join resolved using (list)
      order by (call).request_id
    ), entries as (
      select id_prefix, ts, delivered, cost_usd, actions, is_packed, unnest(id_suffixes) as id_suffix,
        unnest(series_ids) as series_id, unnest(case when actions is not null then places end) as place,
        unnest(answers[:][1:1]) as probabilities, unnest(answers[:][2:2]) as answer_index, unnest(answers[:][3:3]) as probability
      from answered
    )
    select row((id_prefix || id_suffix)::uuid, ts, series_id, probability::float8, answer_index::integer,
      case when is_packed then probabilities else readable(probabilities) end, actions ->> place::text, delivered, cost_usd
    )::decision_fact
    from entries
  );
end $$;
comment on function decisions_in is 'The decisions of these calls, with the series of each. New series and wordings are stored.';

create or replace function store_decisions(decisions decision_fact[]) returns void language plpgsql as $$
begin
  insert into decision_rows (decision_id, ts, series_id, probability, answer_index, probabilities, action)
  select decision_id, ts, series_id, probability, answer_index, probabilities, action from unnest(decisions);
end $$;
comment on function store_decisions is 'Stores the decisions of calls that are new.';
