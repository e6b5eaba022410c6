-- Evidence that may be looked at after every label: likelihood ratios. If the limit is not met, the chance that
-- such a ratio ever reaches 1 / alpha is at most alpha (Ville's inequality).

create or replace function log_ratio(errors float8, labelled float8, rate float8, against_rate float8) returns float8
immutable parallel safe
return errors * ln(rate / against_rate) + (labelled - errors) * ln((1 - rate) / (1 - against_rate));
comment on function log_ratio is 'How much likelier these errors are at one error rate than at another, as a logarithm.';

-- exp() raises an error where it would overflow or underflow.
create or replace function ratio_at(errors float8, labelled float8, max_error float8, part float8) returns float8
immutable parallel safe
return exp(greatest(least(log_ratio(errors, labelled, part * max_error, max_error), 600), -600));
comment on function ratio_at is 'The likelihood ratio of an error rate at a part of the limit against one at the limit.';

-- Most of the weight is where a few hundred labels can decide. The rest lets many labels prove a rate close to the limit.
create or replace function evidence_within(errors float8, labelled float8, max_error float8) returns float8
language plpgsql immutable strict parallel safe as $$
begin
  return 0.15 * decilog.ratio_at(errors, labelled, max_error, 0.2) + 0.65 * decilog.ratio_at(errors, labelled, max_error, 0.4)
    + 0.15 * decilog.ratio_at(errors, labelled, max_error, 0.6) + 0.04 * decilog.ratio_at(errors, labelled, max_error, 0.8)
    + 0.01 * decilog.ratio_at(errors, labelled, max_error, 0.92);
end $$;
comment on function evidence_within is 'The evidence that an error rate is within a limit. 1 / alpha proves it.';

create or replace function forecast_error(errors float8, labelled float8, max_error float8) returns float8
immutable parallel safe
return least(
  -- As if the labels had started with some that were right, so that an early error does not ask for thousands.
  errors / (labelled + 3 / max_error),
  max_error * case when labelled * max_error < 10 then 0.6 else 0.9 end
);
comment on function forecast_error is 'A hopeful error rate for the labels to come. It plans draws, and proves nothing.';

create or replace function labels_to_prove(errors float8, labelled float8, max_error float8, alpha float8, forecast float8)
returns bigint language plpgsql immutable strict parallel safe as $$
declare
  too_few bigint := 0;
  enough bigint := 1;
  middle bigint;
begin
  while alpha * decilog.evidence_within(errors + forecast * enough, labelled + enough, max_error) < 1 loop
    if enough > 1e9 then return enough; end if;
    too_few := enough;
    enough := 4 * enough;
  end loop;
  while enough - too_few > 1 + enough / 100 loop
    middle := (too_few + enough) / 2;
    if alpha * decilog.evidence_within(errors + forecast * middle, labelled + middle, max_error) < 1 then
      too_few := middle;
    else
      enough := middle;
    end if;
  end loop;
  return enough;
end $$;
comment on function labels_to_prove is 'About how many more labels, with errors at the forecast rate, would prove the limit.';
