create or replace function split_expression(split text, time_zone text) returns text
language plpgsql immutable as $$
begin
  if split ~ '^tag:.+' then
    return format('coalesce(tags ->> %L, case when tags_erased then ''(erased)'' end)', substr(split, 5));
  elsif split in ('day', 'month') then
    return format('left((ts at time zone %L)::date::text, %s)', time_zone, case split when 'day' then 10 else 7 end);
  elsif split in ('model', 'key', 'project', 'upstream', 'kind') then
    return case split when 'model' then 'model_served' when 'key' then 'key_name' else split end;
  end if;
  raise invalid_parameter_value using message = 'split_by must be model, key, project, upstream, kind, day, month or tag:<name>';
end $$;
comment on function split_expression is 'The SQL, over requests, for the name that a call has in a split.';

create or replace function spend_by(
  splits text[], since timestamptz default null, until timestamptz default null, step interval default null,
  projects text[] default null, time_zone text default 'UTC'
) returns table (
  ts timestamptz, names text[], calls bigint, unpriced_calls bigint, input_tokens bigint, output_tokens bigint, cost_usd float8,
  unread_calls bigint
) language plpgsql stable set search_path = decilog set jit = off set work_mem = '64MB' set datestyle = 'ISO' as $$
declare
  expressions text := (
    select string_agg(split_expression(split, time_zone), ', ' order by place) from unnest(splits) with ordinality s (split, place)
  );
begin
  return query execute format('
    select step_in_zone(ts, %2$L, %3$L), array[%1$s]::text[], count(*), count(*) - count(cost_usd), sum(input_tokens)::bigint,
      sum(output_tokens)::bigint, sum(cost_usd), count(unread)
    from requests where ts >= $1 and ts < $2 and ($3 is null or project = any ($3))
    group by %4$s order by 1, 7 desc nulls last, 2', expressions, step, time_zone, concat_ws(', ', 1, expressions))
  using coalesce(since, '-infinity'), coalesce(until, 'infinity'), projects;
end $$;
comment on function spend_by is 'Cost by several splits at once, read call by call. names has one entry for each split.';

create or replace function spend(
  since timestamptz default null, until timestamptz default null, split_by text default 'model',
  step interval default null, projects text[] default null, time_zone text default 'UTC'
) returns table (
  ts timestamptz, name text, calls bigint, unpriced_calls bigint, input_tokens bigint, output_tokens bigint, cost_usd float8,
  unread_calls bigint
) stable
begin atomic
  select ts, names[1], calls, unpriced_calls, input_tokens, output_tokens, cost_usd, unread_calls
  from spend_by(array[split_by], since, until, step, projects, time_zone);
end;
comment on function spend is 'Cost by one split, read call by call. name is null for the untagged.';
