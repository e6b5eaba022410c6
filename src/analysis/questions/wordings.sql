create or replace function example_wordings(of_id text, max_rows integer) returns table (question_id text, definition jsonb)
language plpgsql stable set search_path = decilog set enable_seqscan = off set jit = off as $$
#variable_conflict use_column
begin
  return query
  select question_id, definition from questions where question_id = of_id;
  if found then return; end if;
  return query
  select s.question_id, (select definition from questions q where q.question_id = s.question_id)
  from pools p
  cross join lateral (
    select series_id, question_id from series where pool_id = p.pool_id order by series_id desc limit max_rows
  ) s
  where p.question_id = of_id order by s.series_id desc limit max_rows;
end $$;
comment on function example_wordings is 'The wording with an id, or the newest wordings under a pooled id.';

create or replace function shared_answer(question_id text, type text, answer_index integer) returns text stable
return case when type <> 'choice' then answer_text(type, null, answer_index) else (
  select min(answer) from example_wordings(question_id, 20), answer_text(type, definition, answer_index) answer
  having min(answer) = max(answer) and count(answer) = count(*)
) end;
comment on function shared_answer is 'An answer as text, or null where pooled wordings have different options in its place.';

create or replace function shortened(value text, most integer) returns text immutable parallel safe
return case when length(value) > most then left(value, most / 2) || '…' || right(value, most / 2) else value end;
comment on function shortened is 'The start and the end of a long text, since either may tell it from another.';

create or replace function instructions_of(definition jsonb) returns text immutable parallel safe
return case when definition #> '{instructions,$name}' is null then definition ->> 'instructions' end;
comment on function instructions_of is 'A wording''s text. Null if it is hidden, or was sent as a name alone.';

create or replace function option_changes(before jsonb, after jsonb) returns setof text immutable parallel safe
begin atomic
  with options as (
    select coalesce(was.option ->> 'hash', was.option ->> 'value') as kept, was.place as was_at, now.place as now_at,
      shortened(coalesce(now.option, was.option) ->> 'value', 60) as value,
      was.option -> 'description' <> now.option -> 'description' as is_described_anew
    from jsonb_array_elements(before) with ordinality was (option, place)
    full join jsonb_array_elements(after) with ordinality now (option, place)
      on coalesce(was.option -> 'hash', was.option -> 'value') = coalesce(now.option -> 'hash', now.option -> 'value')
  )
  select case count(*) when 1 then 'option ' else 'options ' end
    || array_to_string((array_agg('"' || value || '"' order by now_at, was_at))[1:3], ', ')
    || case when count(*) > 3 then format(' and %s more', count(*) - 3) else '' end || ' ' || change
  from options, lateral (
    select case when was_at is null then 'added' when now_at is null then 'removed' when is_described_anew then 'described anew' end
  ) c (change)
  where change is not null group by change
  union all
  select 'options reordered' from options where was_at is not null and now_at is not null
  having array_agg(kept order by was_at) <> array_agg(kept order by now_at);
end;
comment on function option_changes is 'In words, how two lists of options differ.';

create or replace function wording_changes(before jsonb, after jsonb) returns text immutable strict parallel safe
return case when before -> 'type' <> after -> 'type' then format('type changed from %s to %s', before ->> 'type', after ->> 'type')
  else coalesce(nullif(concat_ws('; ',
    case when before -> 'instructions' <> after -> 'instructions' then 'instructions changed' end,
    case when before -> 'noul' <> after -> 'noul' then 'meaning of true or false changed' end,
    case when jsonb_array_length(before -> 'levels') <> jsonb_array_length(after -> 'levels')
      then format('%s levels in place of %s', jsonb_array_length(after -> 'levels'), jsonb_array_length(before -> 'levels'))
      when before -> 'levels' <> after -> 'levels' then 'levels described anew' end,
    (select string_agg(change, '; ' order by change) from option_changes(before -> 'options', after -> 'options') change)
  ), ''), 'wording changed')
end;
comment on function wording_changes is 'In words, how a wording differs from the one before it.';

create or replace function question_wordings(question text, projects text[] default null)
returns table (
  project text, question_name text, question_id text, type text, definition jsonb, example_id text, wording text,
  dynamic boolean, wordings bigint, members integer, first_seen timestamptz, last_seen timestamptz, decisions bigint,
  changes text
) stable set jit = off set work_mem = '64MB'
begin atomic
  with versions as (
    select project, question_name, question_id, min(type) as type, min(ts) as first_seen, max(ts) as last_seen,
      sum(decisions) as decisions
    from section_tallies(question, null, null, '1 hour', projects, null) group by 1, 2, 3
  ), members as (
    select project, question_name, question_id, member_name, count(distinct wording_id collate "C") as wordings,
      min(series_id) as first_series_id, max(series_id) as last_series_id
    from question_series(question, projects) group by 1, 2, 3, 4
  ), counted as (
    -- Each version of a family is shown by its first member, so that its numbers do not read as a change.
    select project, question_name, question_id, sum(wordings) as wordings, count(*) filter (where member_name <> question_name) as members,
      min(first_series_id) as first_series_id, (array_agg(last_series_id order by member_name))[1] as example_series_id
    from members group by 1, 2, 3
  )
  select v.project, v.question_name, v.question_id, v.type, q.definition, example.question_id, instructions_of(q.definition),
    v.question_id in (select question_id from pools where is_dynamic), c.wordings, c.members, first_seen, last_seen, decisions,
    wording_changes(lag(q.definition) over history, q.definition)
  from versions v
  join counted c on (c.project, c.question_id) = (v.project, v.question_id) and c.question_name is not distinct from v.question_name
  join series first on first.series_id = c.first_series_id
  join series example on example.series_id = c.example_series_id
  left join questions q on q.question_id = example.question_id
  window history as (
    partition by v.project, coalesce(nullif(v.question_name, ''), v.question_id)
    order by first_seen, first.first_asked nulls first, first.series_id
  )
  order by v.project, v.question_name, first_seen, row_number() over history;
end;
comment on function question_wordings is 'The versions of a question, oldest first, each with its text, its dates and what changed.';
