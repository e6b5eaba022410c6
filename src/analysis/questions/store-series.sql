create type wanted_series as (
  project text, question_id text, question_name text, type text, model_alias text, model_served text,
  place integer, ts timestamptz
);

create or replace function wanted_series(
  project text, question_id text, question_name text, type text, model_alias text, model_served text,
  place integer, ts timestamptz
) returns wanted_series immutable parallel safe
return row(project, question_id, question_name, type, model_alias, model_served, place, ts);
comment on function wanted_series is 'A series that a batch has decisions of, with the position and the time of the first.';

create or replace function key_of(content text) returns uuid stable parallel safe
return encode(substr(text_hash(content), 1, 16), 'hex')::uuid;
comment on function key_of is 'A short, fixed-size stand-in for a text, such as that of a row.';

create or replace function store_series(wanted wanted_series[], definitions json)
returns table (
  series_id bigint, project text, question_id text, question_name text, type text, model_alias text, model_served text
) language plpgsql set search_path = decilog set enable_nestloop = on set enable_seqscan = off set jit = off as $$
#variable_conflict use_column
declare
  fingerprints uuid[] := array(
    select key_of(row(project, question_name, type, model_alias, model_served)::text) from unnest(wanted)
  );
  known_ids bigint[] := array(
    select (
      select s.series_id from series s where (s.question_id, s.fingerprint) = (w.question_id, w.fingerprint)
        and (select not q.definition ? 'hidden' from questions q where q.question_id = w.question_id)
    )
    from unnest(wanted, fingerprints) w (project, question_id, question_name, type, model_alias, model_served, place, ts, fingerprint)
  );
begin
  -- Nearly every batch asks only what is known, wordings included.
  if array_position(known_ids, null) is null then
    return query select series_id, project, question_id, question_name, type, model_alias, model_served
    from unnest(wanted, known_ids) w (project, question_id, question_name, type, model_alias, model_served, place, ts, series_id);
    return;
  end if;

  -- A wording that one project hides may come in clear from another.
  insert into questions as known (question_id, type, definition)
  select distinct on (question_id) question_id, definition ->> 'type', definition::jsonb
  from json_to_recordset(definitions) as d (question_id text, definition json)
  where question_id in (select question_id from unnest(wanted)) and (
    select case when q.definition ? 'hidden' then d.definition -> 'hidden' is not null else true end
    from questions q where q.question_id = d.question_id
  ) is not true
  order by question_id, definition -> 'hidden' is not null
  on conflict (question_id) do update set definition = excluded.definition where not excluded.definition ? 'hidden';

  -- Asking first keeps a conflict from using up an id.
  insert into series (fingerprint, project, question_id, question_name, type, model_alias, model_served, place, first_asked,
    pool_id, is_sorted)
  select fingerprint, project, question_id, question_name, type, model_alias, model_served, place, ts, pool_id, pool_id is not null
  from (
    select project, question_name, type, model_alias, model_served, fingerprint,
      array_agg(question_id) as question_ids, array_agg(ts) as moments, min(place) as place
    from unnest(wanted, fingerprints) w (project, question_id, question_name, type, model_alias, model_served, place, ts, fingerprint)
    where (select true from series s where (s.question_id, s.fingerprint) = (w.question_id, w.fingerprint)) is null
    group by 1, 2, 3, 4, 5, 6
  ) new, lasting_pool(project, question_name, type, model_alias, model_served) pool_id,
    unnest(question_ids, moments) wordings (question_id, ts)
  order by question_id, fingerprint
  on conflict do nothing;

  -- A new statement, so that it sees what another writer has just committed.
  return query
  select (select s.series_id from series s where (s.question_id, s.fingerprint) = (w.question_id, w.fingerprint)),
    project, question_id, question_name, type, model_alias, model_served
  from unnest(wanted, fingerprints) w (project, question_id, question_name, type, model_alias, model_served, place, ts, fingerprint);
end $$;
comment on function store_series is 'Gives these series their ids, storing the series and the definitions that are new.';
