-- What the first release stored is sorted into questions, and labelled by the present rule, once the functions exist.
do $$
declare
  part record;
begin
  if exists (select from series where not is_sorted) then perform sort_series(); end if;
  if exists (select from labels) then return; end if;
  for part in
    select array_agg(decision_id) as decision_ids, array_agg(external_ref) as external_refs
    from (
      select decision_id, external_ref, row_number() over (order by decision_id, external_ref) / 5000 as chunk
      from (select distinct decision_id, case when decision_id is null then external_ref end as external_ref from outcomes) targets
    ) chunks
    group by chunk
  loop
    perform relabel(part.decision_ids, part.external_refs);
  end loop;
end $$;
