create or replace function add_shadow_spend(of_project text, of_upstream text, of_model text, usd float8) returns float8
begin atomic
  insert into shadow_budgets as known (project, upstream, model, day, spent_usd)
  values (of_project, of_upstream, of_model, (now() at time zone 'UTC')::date, usd)
  on conflict (project, upstream, model) do update set
    day = greatest(known.day, excluded.day),
    spent_usd = excluded.spent_usd + case when known.day >= excluded.day then known.spent_usd else 0 end
  returning spent_usd;
end;
comment on function add_shadow_spend is 'Adds to what a candidate has cost today (UTC), and gives the sum of all replicas.';
