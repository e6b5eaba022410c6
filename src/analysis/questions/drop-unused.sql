create or replace function drop_unused_series(candidates bigint[]) returns void
language plpgsql set search_path = decilog set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
declare
  gone record;
begin
  with dropped as (
    delete from series s
    where series_id = any (candidates) and not exists (select from decision_hours h where h.series_id = s.series_id)
    returning question_id, question_name, pool_id
  )
  select array_agg(distinct question_id) as question_ids, array_agg(distinct question_name) as names,
    array_agg(distinct pool_id) as pool_ids
  into gone from dropped;

  delete from questions q
  where question_id = any (gone.question_ids) and not exists (select from series s where s.question_id = q.question_id);
  delete from question_names n
  where question_name = any (gone.names)
    and (select true from series s where (s.question_name, s.project) = (n.question_name, n.project) limit 1) is null;
  perform drop_unused_pools(gone.pool_ids);
end $$;
comment on function drop_unused_series is 'Removes the names, wordings and pools that no decision uses any more.';

create or replace function drop_unused_pools(candidates uuid[]) returns void
language plpgsql set search_path = decilog as $$
begin
  with dropped as (
    delete from pools p
    where pool_id = any (candidates) and (select true from series s where s.pool_id = p.pool_id limit 1) is null
    returning pool_id
  )
  delete from pool_hours where pool_id = any (array(select pool_id from dropped));
end $$;
comment on function drop_unused_pools is 'Removes those of these pools that have no series left.';

create or replace function expire_questions(before timestamptz) returns void
language plpgsql set search_path = decilog as $$
begin
  delete from labels where ts < before;
  delete from pool_hours where ts < before;
  -- Left behind, such an outcome would pass to the next decision with its reference.
  delete from outcomes where observed_at < before and reached <> '{}' and before > all (select ts_of(id) from unnest(reached) id);
end $$;
comment on function expire_questions is 'Removes the labels, their outcomes by reference and the pooled summaries from before a moment.';
