-- The caller holds lock_labels until it commits, so the numbers rise in the order of the commits.
create or replace function note_arrival(request_ids uuid[]) returns void language plpgsql as $$
begin
  insert into arrivals (request_ids) values (request_ids);
  delete from arrivals
  where arrival in (select arrival from arrivals order by arrival limit 2) and written_at < now() - interval '10 minutes';
end $$;
comment on function note_arrival is 'Tells followers of the calls that a batch has stored, and forgets some older batches.';
