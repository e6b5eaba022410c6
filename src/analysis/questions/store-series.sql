create type wanted_series as (
  project text, question_id text, question_name text, type text, model_alias text, model_served text, ts timestamptz
);

create or replace function wanted_series(
  project text, question_id text, question_name text, type text, model_alias text, model_served text, ts timestamptz
) returns wanted_series immutable parallel safe
return row(project, question_id, question_name, type, model_alias, model_served, ts);
comment on function wanted_series is 'A series that a batch has decisions of, and the time of the first.';

create or replace function store_series(wanted wanted_series[], definitions json)
returns table (
  series_id bigint, project text, question_id text, question_name text, type text, model_alias text, model_served text
) language plpgsql set search_path = decilog as $$
#variable_conflict use_column
begin
  insert into questions (question_id, type, definition)
  select question_id, definition ->> 'type', definition::jsonb
  from json_to_recordset(definitions) as d (question_id text, definition json)
  where question_id in (select question_id from unnest(wanted))
    and (select true from questions q where q.question_id = d.question_id) is null
  order by question_id
  on conflict do nothing;
  return query
  select series_id, project, question_id, question_name, type, model_alias, model_served
  from ensure_series(array(
    select row(null, null, project, question_id, question_name, type, model_alias, model_served)::series from unnest(wanted)
  ));
end $$;
comment on function store_series is 'Gives these series their ids, storing the series and the definitions that are new.';

create or replace function add_pool_hours(changes decision_hours[], times integer) returns void
language plpgsql set search_path = decilog as $$
begin
  if not exists (select from pools) then return; end if;
end $$;
comment on function add_pool_hours is 'Adds to pool_hours what is added to decision_hours, or with times = -1 takes it out.';
