-- How the writer, erasure, retention and move reach the table of draws.

create or replace function store_audits(calls spooled_call[]) returns void
language plpgsql set search_path = decilog as $$
begin
  with audited as materialized (
    select decision_id_of(request_id, audits[i][1]::integer) as decision_id,
      audits[i][2]::float8 as own_threshold, audits[i][3]::float8 as all_threshold, audits[i][4] as gate
    from unnest(calls), generate_subscripts(audits, 1) i
  )
  insert into draws (
    decision_id, ts, series_id, probability, answer_index, is_audit, scope, own_threshold, all_threshold, asked_at
  )
  select decision_id, ts, series_id, probability, answer_index, true, gate, own_threshold, all_threshold, ts
  from audited join decisions_by_id(array(select decision_id from audited)) using (decision_id)
  where delivered and not refusal
  order by decision_id
  on conflict do nothing;
end $$;
comment on function store_audits is 'Notes the audits of calls whose decisions have just been stored.';

create or replace function erase_draws(decision_ids uuid[]) returns void
begin atomic
  delete from draws where decision_id = any (decision_ids);
end;
comment on function erase_draws is 'Forgets that these decisions were drawn.';

create or replace function expire_draws(before timestamptz) returns void
begin atomic
  delete from draws where ts < before;
end;
comment on function expire_draws is 'Forgets the draws of decisions that were made before a moment.';

create or replace function import_draws(rows json) returns void
language plpgsql set search_path = decilog as $$
begin
  with sent as materialized (select s.* from json_populate_recordset(null::draws, rows) s)
  insert into draws (
    decision_id, ts, series_id, probability, answer_index, is_audit, scope, against, drawn_from, own_threshold,
    all_threshold, asked_at, skipped
  )
  select decision_id, d.ts, d.series_id, d.probability, d.answer_index, is_audit, scope, against, drawn_from, own_threshold,
    all_threshold, asked_at, skipped
  from sent join decisions_by_id(array(select decision_id from sent)) d using (decision_id)
  order by place
  on conflict (decision_id, is_audit, scope, against)
  do update set asked_at = coalesce(draws.asked_at, excluded.asked_at), skipped = excluded.skipped;
end $$;
comment on function import_draws is 'Stores another database''s draws, given in the order of place, for the decisions that are here.';
