-- Stored rows as the records that the spool once held. A column has the name of its field.

create or replace function received_after_erasure(call_ts timestamptz, project text) returns timestamptz stable
return (select max(erased_at) from erasures where subject_hash in ('', text_hash(project)) and before > call_ts);
comment on function received_after_erasure is 'A call that outlived the erasure of its project or period was loaded after it.';

create or replace function spooled_calls(after uuid, max_calls integer, max_questions integer)
returns table (request_id uuid, record text, question_ids text[])
language plpgsql stable set search_path = decilog set jit = off set enable_seqscan = off as $$
#variable_conflict use_column
begin
  return query
  -- The decisions bypass jsonb, which would respell the probabilities.
  select request_id, left(jsonb_strip_nulls(fields || jsonb_build_object(
      'state_hash', encode(state_hash, 'hex'), 'received_at', received_after_erasure(ts, project), 'actions', actions
    ))::text, -1) || ',"decisions":' || coalesce(entries::text, '[]') || '}',
    coalesce(question_ids, '{}')
  from (
    select request_id, ts, project, state_hash, fields, sum(question_count) over (order by request_id) - question_count as earlier
    from (
      select request_id, ts, project, state_hash, question_count, to_jsonb(r) as fields
      from request_rows r where request_id > after and ts >= ts_of(after) order by request_id limit max_calls
    ) page
  ) r
  cross join lateral (
    select array_agg(question_id) as question_ids,
      json_agg(json_build_array(place, question_id, question_name, type, probabilities::json, answer_index, probability)) as entries,
      jsonb_agg(jsonb_build_array(place, action)) filter (where action is not null) as actions
    from decision_rows d
    cross join lateral (select question_id, question_name, type from series s where s.series_id = d.series_id offset 0) s
    cross join lateral (select ('x' || right(decision_id::text, 4))::bit(16)::integer - 1 as place) p
    where d.ts = r.ts and decision_id between request_id and last_id_of(request_id)
  ) decisions
  where earlier < max_questions order by request_id;
end $$;
comment on function spooled_calls is 'The next stored calls, as records. It is for the embedded database.';

create or replace function spooled_failure(failure jsonb) returns jsonb stable
return jsonb_strip_nulls(failure || jsonb_build_object(
  'failure_reason', failure -> 'reason', 'failure_code', failure -> 'code', 'decisions', '[]'::jsonb,
  'received_at', received_after_erasure((failure ->> 'ts')::timestamptz, failure ->> 'project')
));
comment on function spooled_failure is 'A row of failure_rows as a record.';

create or replace function calls_lacking_rows(records json) returns setof uuid
language plpgsql stable set search_path = decilog set jit = off as $$
declare
  request_ids uuid[] := array(select request_id from json_to_recordset(records) as (request_id uuid));
begin
  return query
  select request_id from (
    select request_id, json_array_length(decisions) + 1 from json_to_recordset(records) as (request_id uuid, decisions json)
    except
    select request_id, count(*) from (
      select request_id from calls_by_id(request_ids) union all select request_id from decisions_of_calls(request_ids)
    ) stored group by request_id
  ) short
  where not exists (select from erased_ids where id between request_id and last_id_of(request_id));
end $$;
comment on function calls_lacking_rows is 'The records that do not have all their rows, though nothing of them was erased.';
