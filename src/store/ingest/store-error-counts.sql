create or replace function store_error_counts(counts error_counts[]) returns void
language plpgsql set search_path = decilog as $$
begin
  perform lock_records(exclusive => false);
  insert into error_counts as known
  select * from unnest(counts) where not exists (select from tombstones_reaching(ts, null, project, null, null, '{}')) order by count_id
  on conflict (count_id) do update set calls = excluded.calls where excluded.calls > known.calls;
end $$;
comment on function store_error_counts is 'Stores counts that only grow, so a repeat changes nothing.';
