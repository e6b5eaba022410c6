create or replace function store_outcomes(of_project text, sent json)
returns table (index integer, verdict text, definition jsonb)
language plpgsql set search_path = decilog set enable_seqscan = off set jit = off
set plan_cache_mode = force_generic_plan as $$
#variable_conflict use_column
declare
  judged record;
begin
  perform lock_records(exclusive => false);
  perform lock_labels();
  with fitted as (
    select o.*, d.*,
      (select content_hash from outcomes where project = of_project and outcome_id = o.outcome_id) as stored_hash
    from json_to_recordset(sent) as o (
      index integer, outcome_id text, decision_id uuid, external_ref text, question text, label jsonb, source text,
      observed_at timestamptz, content_hash bytea
    )
    left join lateral (
      -- Without its decision or its definition, nothing can be said against a label yet.
      select label_index(type, definition, o.label) is not null or definition is null as fits, definition
      from decisions_named(of_project, o.decision_id, o.external_ref, o.question) order by fits desc limit 1
    ) d on true
  ), verdicts as (
    select *, case
      when known_hash = content_hash then 'duplicate' when known_hash is not null then 'clash'
      when not fits then 'misfit' else 'stored' end as verdict
    from (
      select *, coalesce(stored_hash, case when min(index) filter (where fits is not false) over same_id < index
        then first_value(content_hash) over same_id end) as known_hash
      from fitted
      window same_id as (partition by outcome_id order by fits is false, index rows between unbounded preceding and unbounded following)
    ) compared
  ), inserted as (
    insert into outcomes (project, outcome_id, decision_id, external_ref, question, label, source, observed_at, content_hash)
    select of_project, outcome_id, decision_id, external_ref, question, label, source,
      coalesce(observed_at, statement_timestamp()), content_hash
    from verdicts where verdict = 'stored' order by index
  )
  select array_agg(index) as indexes, array_agg(verdict) as verdicts,
    array_agg(case when verdict = 'misfit' then definition end) as definitions,
    array_agg(decision_id) filter (where verdict = 'stored' and fits and decision_id is not null) as decision_ids,
    array_agg(external_ref) filter (where verdict = 'stored' and fits and decision_id is null) as external_refs
  into judged from verdicts;

  perform relabel(judged.decision_ids, judged.external_refs);
  return query select * from unnest(judged.indexes, judged.verdicts, judged.definitions);
end $$;
comment on function store_outcomes is 'Stores outcomes in order, and says of each: stored, duplicate, clash or misfit.';
