create or replace function option_hash(value text) returns text stable parallel safe
return left(encode(text_hash(value), 'hex'), 32);
comment on function option_hash is 'What stands for an option''s text in a project with wording: hash.';

-- Either side may be hashed without the other: projects share definitions, and a project may change its setting.
create or replace function hidden_label_index(definition jsonb, label jsonb) returns integer stable parallel safe
return (
  select place - 1
  from jsonb_array_elements(definition -> 'options') with ordinality as options (option, place),
    lateral (select coalesce(option ->> 'hash', option_hash(option ->> 'value')) in (label #>> '{}', option_hash(label #>> '{}'))) h (by_hash)
  where by_hash or option -> 'value' = label order by by_hash desc, place limit 1
);
comment on function hidden_label_index is 'The option that has a label''s hash, or else the one at the position that the label gives.';

create or replace function label_index(type text, definition jsonb, label jsonb) returns integer
language plpgsql stable parallel safe as $$
begin
  if type = 'noul' then
    return case label when 'true' then 0 when 'false' then 1 end;
  elsif type = 'score' then
    return case when jsonb_typeof(label) = 'number' then
      case when label::numeric % 1 = 0 and label::numeric between 0 and jsonb_array_length(definition -> 'levels') - 1
        then label::integer end
    end;
  end if;
  if definition ? 'hidden' or label #>> '{}' ~ '^[0-9a-f]{32}$' then
    return decilog.hidden_label_index(definition, label);
  end if;
  -- The option 1 and the option "1" may both exist; where only one does, either spelling names it.
  return (
    select place - 1 from jsonb_array_elements(definition -> 'options') with ordinality as options (option, place)
    where option ->> 'value' = label #>> '{}' order by option -> 'value' = label desc, place limit 1
  );
end $$;
comment on function label_index is 'The index of the answer that a label names, or null if it does not fit the question.';

create or replace function label_scores(type text, probabilities float8[], label_index integer, out brier float8, out log_loss float8)
language plpgsql immutable strict parallel safe as $$
declare
  shares float8[] := case type when 'noul' then probabilities || (1 - probabilities[1]) else probabilities end;
  share float8;
  total float8 := 0;
  squares float8 := 0;
begin
  foreach share in array shares loop
    total := total + share;
    -- Squaring a tiny number is an underflow error.
    squares := squares + case when share > 1e-100 then share ^ 2 else 0 end;
  end loop;
  share := shares[label_index + 1] / total;
  -- A noul takes the binary form, (p - y)^2, which is half the sum over both answers.
  brier := greatest(squares / total ^ 2 - 2 * share + 1, 0) / case type when 'noul' then 2 else 1 end;
  log_loss := abs(ln(greatest(share, 0.001)));
end $$;
comment on function label_scores is 'One decision''s Brier score and log loss, after renormalising.';
