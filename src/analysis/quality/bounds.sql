create or replace function ln_factorial(n bigint) returns float8 immutable parallel safe
return case
  when n < 50 then ln(factorial(n)::float8)
  -- Stirling's series; from 50 on, the next term is below 1e-15.
  else n * ln(n::float8) - n + ln(2 * pi() * n) / 2 + 1 / (12.0::float8 * n) - 1 / (360 * n::float8 ^ 3) + 1 / (1260 * n::float8 ^ 5)
end;
comment on function ln_factorial is 'ln(n!).';

-- Solves P(at most so many errors) = alpha. The logarithm of that probability is concave in the error rate, so
-- Newton's method, started above the root, descends to it without overshooting.
create or replace function error_bound(errors bigint, labelled bigint, alpha float8 default 0.05 / 20) returns float8
language plpgsql immutable strict parallel safe as $$
declare
  ln_ways float8;
  rate float8;
  term float8;
  tail float8;
  change float8;
begin
  if errors >= labelled then return 1; end if;
  ln_ways := decilog.ln_factorial(labelled) - decilog.ln_factorial(errors) - decilog.ln_factorial(labelled - errors);
  -- Hoeffding's bound, or the exact one for all but one wrong: both lie above.
  rate := least(errors::float8 / labelled + sqrt(-ln(alpha) / (2 * labelled)), (1 - alpha) ^ (1::float8 / labelled));
  for attempt in 1..200 loop
    -- P(at most `errors`) / P(exactly `errors`)
    term := 1;
    tail := 1;
    for k in reverse errors..1 loop
      term := term * k * (1 - rate) / ((labelled - k + 1) * rate);
      tail := tail + term;
      exit when term < 1e-15;
    end loop;
    change := (ln_ways + errors * ln(rate) + (labelled - errors) * ln(1 - rate) + ln(tail) - ln(alpha))
      * (1 - rate) * tail / (labelled - errors);
    exit when change > -1e-14;
    rate := rate + change;
  end loop;
  return rate;
end $$;
comment on function error_bound is 'The one-sided Clopper-Pearson upper bound of an error rate. By default at 0.05/20, for a table of 20 thresholds.';

-- Rounding outwards keeps it safe for weighted counts, so long as no weight is above 1.
create or replace function share_interval(hits float8, total float8, out low float8, out high float8) immutable parallel safe
begin atomic
  select 1 - error_bound(ceil(total - hits - 1e-6)::bigint, ceil(total - hits - 1e-6)::bigint + floor(hits + 1e-6)::bigint, 0.025),
    error_bound(ceil(hits - 1e-6)::bigint, ceil(hits - 1e-6)::bigint + floor(total - hits + 1e-6)::bigint, 0.025);
end;
comment on function share_interval is 'The 95% Clopper-Pearson interval of a share.';
