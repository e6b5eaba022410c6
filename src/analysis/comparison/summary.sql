create or replace function comparison_summary(
  model text, candidate text, pairs bigint, agreement float8, verdict text, margin float8, labels_needed integer,
  unlabelled_disagreements bigint, monthly_usd float8, sides jsonb
) returns text language plpgsql stable as $$
declare
  -- Only full agreement reads as 100%.
  agrees text := format('%s%% of %s', trim_scale(least(round(agreement::numeric * 100, 1), case when agreement < 1 then 99.9 end)),
    case pairs when 1 then 'one decision' else to_char(pairs, 'FM999,999,999,990') || ' decisions' end);
  points text := format('%s point%s', trim_scale(margin::numeric * 100), case when margin <> 0.01 then 's' end);
  amount text := case
    when abs(monthly_usd) < 0.01 then 'under a cent'
    else '$' || to_char(abs(monthly_usd), case when abs(monthly_usd) < 100 then 'FM990.00' else 'FM999,999,999,990' end)
  end;
  cost text := case
    when monthly_usd is null then ', and the difference in cost is unknown for want of a price'
    when monthly_usd < 0 then format(', and would save %s a month at today''s volume', amount)
    when monthly_usd > 0 then format(', and would cost %s more a month at today''s volume', amount)
    else ', and would not change the bill at today''s volume'
  end;
  -- Refusals and failures are no part of the verdict, so the sentence names them.
  missed float8 := (sides #>> '{candidate, refusals}')::float8 + (sides #>> '{candidate, failures}')::float8;
  caveat text := case when missed - (sides #>> '{model, refusals}')::float8 > 0.005 * (pairs + missed)
    then format(', but it refused or failed on %s%% of the questions', trim_scale(round((100 * missed / (pairs + missed))::numeric, 1)))
  end;
  labelling text := format('about %s more disagreements', to_char(labels_needed, 'FM99,990'));
  advice text := case
    when verdict = 'worse' then 'Keep ' || model
    when verdict <> 'needs_labels' then case when caveat is null then 'Safe to switch' else 'Switch with care' end
    when unlabelled_disagreements = 0 then 'Collect more pairs before switching'
    when labels_needed > unlabelled_disagreements then format('Collect more pairs and label %s before switching', labelling)
    else format('Label %s before switching', labelling)
  end;
begin
  return case
    when pairs = 0 then format('Nothing to compare yet: %s and %s have not both answered any question.', candidate, model)
    when model = candidate then format('Asked twice, %s agrees with itself on %s, and the rest is its own noise.', model, agrees)
    else format('%s: %s %s%s%s.', advice, candidate, case verdict
      when 'better' then format('is more accurate than %s', model)
      when 'no_worse' then format('is at most %s less accurate than %s', points, model)
      when 'worse' then format('is more than %s less accurate', points)
      else format('agrees with %s on %s', model, agrees)
    end, cost, caveat)
  end;
end $$;
comment on function comparison_summary is 'The one sentence that a comparison leads with: what to do, and why.';
