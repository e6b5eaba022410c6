-- Bets stakes of many sizes that the mean is above a guess. If it is not, the average wealth reaches 40 in at most one
-- run in 40, however often one looks (Ville's inequality).
create or replace function lowest_mean(ups float8, downs float8, zeros float8) returns float8
language plpgsql immutable strict as $$
declare
  disproved float8 := -1;
  possible float8 := coalesce((ups - downs) / nullif(ups + downs + zeros, 0), -1);
  guess float8;
begin
  while possible - disproved > 0.00001 loop
    guess := (disproved + possible) / 2;
    if (
      select avg(exp(greatest(-50, least(50,
        ups * ln(1 + stake * (1 - guess) / (1 + guess)) + downs * ln(1 - stake) + zeros * ln(1 - stake * guess / (1 + guess))
      ))))
      from unnest('{0.003, 0.01, 0.03, 0.08, 0.15, 0.25, 0.35, 0.5, 0.7, 0.95}'::float8[]) as stake
    ) >= 40 then disproved := guess; else possible := guess; end if;
  end loop;
  return disproved;
end $$;
comment on function lowest_mean is 'A 97.5% lower bound on the mean of values that are 1, -1 or 0, valid under constant checking.';

-- The difference in accuracy is the share of pairs that disagree, times the candidate's lead among those.
create or replace function difference_bounds(
  pairs float8, disagreeing float8, wins float8, losses float8, ties float8, gaps float8, out low float8, out high float8
) immutable
begin atomic
  select least(least_lead * fewest, least_lead * most), greatest(most_lead * fewest, most_lead * most)
  from (
    select (1 + lowest_mean(disagreeing, pairs - disagreeing, 0)) / 2 as fewest,
      (1 - lowest_mean(pairs - disagreeing, disagreeing, 0)) / 2 as most,
      -- A disagreement that was drawn and left without a label counts against whichever claim is being made.
      lowest_mean(wins, losses + gaps, ties) as least_lead,
      -lowest_mean(losses, wins + gaps, ties) as most_lead
    offset 0
  ) as bounds;
end;
comment on function difference_bounds is 'Bounds on the candidate''s accuracy minus the model''s, each with 95% confidence.';

create or replace function verdict_of(low float8, high float8, margin float8) returns text immutable
return case
  when low > 0 then 'better'
  when high < -margin then 'worse'
  when low >= -margin then 'no_worse'
  else 'needs_labels'
end;
comment on function verdict_of is 'What bounds on a difference in accuracy prove.';

create or replace function labels_to_verdict(
  pairs float8, disagreeing float8, wins float8, losses float8, ties float8, gaps float8, margin float8
) returns integer language plpgsql immutable set search_path = decilog as $$
declare
  more integer;
  -- Few labels say little about the next, so twenty more are imagined, of which whoever leads wins thirteen.
  hoped_wins float8 := wins + case when wins >= losses then 13 else 7 end;
  hoped_losses float8 := wins + losses + 20 - hoped_wins;
  so_far float8 := hoped_wins + hoped_losses + ties + gaps;
begin
  foreach more in array '{5,10,20,30,50,70,100,150,200,300,500,700,1000,1500,2000,3000,5000,10000}'::integer[] loop
    if (
      select verdict_of(low, high, margin) <> 'needs_labels'
      from difference_bounds(pairs, disagreeing, wins + more * hoped_wins / so_far, losses + more * hoped_losses / so_far,
        ties + more * ties / so_far, gaps + more * gaps / so_far)
    ) then exit; end if;
  end loop;
  return more;
end $$;
comment on function labels_to_verdict is 'A hopeful estimate of how many more labels give a verdict. At most 10,000.';
