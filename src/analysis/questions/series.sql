create or replace function fingerprint_of(s series) returns uuid stable parallel safe
return encode(substr(text_hash(row(s.project, s.question_name, s.type, s.model_alias, s.model_served)::text), 1, 16), 'hex')::uuid;
comment on function fingerprint_of is 'Tells apart the series of one question.';

create or replace function ensure_series(wanted series[]) returns setof series
language plpgsql as $$
begin
  wanted := array(
    select row(w.series_id, fingerprint_of(w), w.project, w.question_id, w.question_name, w.type, w.model_alias, w.model_served)::series
    from unnest(wanted) w
  );
  -- Asking first keeps a conflict from using up an id.
  insert into series (fingerprint, project, question_id, question_name, type, model_alias, model_served)
  select fingerprint, project, question_id, question_name, type, model_alias, model_served
  from unnest(wanted) w
  where (select true from series s where (s.question_id, s.fingerprint) = (w.question_id, w.fingerprint)) is null
  order by question_id, fingerprint
  on conflict do nothing;
  -- A new statement, so that it sees what another writer has just committed.
  return query
  select (select s.series_id from series s where (s.question_id, s.fingerprint) = (w.question_id, w.fingerprint)),
    fingerprint, project, question_id, question_name, type, model_alias, model_served
  from unnest(wanted) w;
end $$;
comment on function ensure_series is 'Fills in the ids of these series, storing the ones that are new.';

create or replace function series_matching(projects text[], question text, model text) returns setof series stable
begin atomic
  select * from series
  where (projects is null or project = any (projects))
    and (question is null or question_id = question or question_name = question)
    and (model is null or model_served = model);
end;
comment on function series_matching is 'The series of these projects, a question (name or id) and a served model.';

create or replace function drop_unused_series(candidates bigint[]) returns void
language plpgsql set search_path = decilog set enable_seqscan = off set jit = off as $$
declare
  question_ids text[];
begin
  with dropped as (
    delete from series s
    where series_id = any (candidates) and not exists (select from decision_hours h where h.series_id = s.series_id)
    returning question_id
  )
  select array_agg(question_id) into question_ids from dropped;
  delete from questions q
  where question_id = any (question_ids) and not exists (select from series s where s.question_id = q.question_id);
end $$;
comment on function drop_unused_series is 'Removes the names and definitions that no decision uses any more.';
