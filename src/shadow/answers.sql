-- The app's record is spooled before its shadow's, so its decisions are here unless they were erased.
create or replace function import_shadow_rows(rows json) returns void
language plpgsql set search_path = decilog as $$
declare
  ids uuid[] := array(select distinct decision_id from json_to_recordset(rows) as (decision_id uuid));
begin
  if cardinality(ids) = 0 then return; end if;
  insert into shadow_rows (decision_id, shadow_id, ts, series_id, model_probability, model_answer_index, failed,
    candidate, candidate_requested, probabilities, answer_index, probability)
  select decision_id, r.shadow_id, d.ts, d.series_id, d.probability, d.answer_index, r.failed,
    r.candidate, r.candidate_requested, r.probabilities, r.answer_index, r.probability
  from json_populate_recordset(null::shadow_rows, rows) r
  join decisions_by_id(ids) d using (decision_id)
  on conflict do nothing;
end $$;
comment on function import_shadow_rows is 'Stores candidates'' answers, once, and copies the app''s side from its decisions.';

create or replace function store_shadows(records json) returns void
return import_shadow_rows((
  select json_agg(json_build_object(
    'decision_id', decision_id_of(r.shadow_of, place),
    'shadow_id', r.request_id,
    'failed', entry is null,
    'candidate', coalesce(r.model_served, r.model_requested),
    'candidate_requested', r.model_requested,
    'probabilities', entry ->> 4,
    'answer_index', entry -> 5,
    'probability', entry -> 6
  ))
  from json_to_recordset(records)
    as r (request_id uuid, shadow_of uuid, model_served text, model_requested text, asked integer[], decisions json)
  cross join lateral (
    select place, entry from unnest(r.asked) as place
    left join json_array_elements(r.decisions) as entry on (entry ->> 0)::integer = place
  ) as question
  where r.shadow_of is not null
));
comment on function store_shadows is 'Stores a row for each question that a shadow call asked, answered or not.';

create or replace view shadow_answers as
select r.decision_id, r.shadow_id as request_id, r.ts, s.project, s.question_name, r.candidate as model_served,
  probabilities_of(r.probabilities) as probabilities, r.probabilities is null as refusal,
  answer_text(s.type, q.definition, r.answer_index) as answer, r.probability, r.answer_index = l.label_index as correct
from shadow_rows r
join series s using (series_id)
left join questions q using (question_id)
left join labels l using (decision_id)
where not r.failed;
comment on view shadow_answers is 'What candidates answered to the questions of the app''s decisions.';
comment on column shadow_answers.decision_id is 'The app''s decision.';
comment on column shadow_answers.request_id is 'The shadow call.';
comment on column shadow_answers.model_served is 'The candidate, as its reply named it.';
comment on column shadow_answers.correct is 'Whether the answer is the label of the app''s decision. Null without both.';
call inherit_comments('shadow_answers', 'answers');

create or replace function erase_shadow_answers(decision_ids uuid[]) returns void
begin atomic
  delete from shadow_rows where decision_id in (select unnest(decision_ids));
end;
comment on function erase_shadow_answers is 'Removes what candidates answered for these decisions.';

-- An id starts with its millisecond, so the primary key finds the old rows.
create or replace function expire_shadows(before timestamptz) returns void
begin atomic
  delete from shadow_rows
  where decision_id < rpad(lpad(to_hex(ceil(extract(epoch from before) * 1000)::bigint), 12, '0'), 32, '0')::uuid;
end;
comment on function expire_shadows is 'Removes what candidates answered before a moment.';
