-- A CUSUM forgets a good past, so a change shows as soon after a year as after a day. One sum watches for an error
-- far above the limit, and one for an error a little above it.
create or replace function watch_errors(
  wrong boolean[], max_error float8, out breached boolean, out first_alarm integer, out stretch_start integer
) language plpgsql immutable strict parallel safe set search_path = decilog as $$
declare
  rate float8 := least(greatest(max_error, 1e-9), 1 - 1e-9);
  far float8 := 2.5 * rate / (1 + 1.5 * rate);
  near float8 := 1.4 * rate / (1 + 0.4 * rate);
  -- A higher limit has more errors in as many labels, and so more chances of a false alarm.
  height float8 := ln(6000 * greatest(rate, 0.02));
  far_sum float8 := 0;
  near_sum float8 := 0;
  far_start integer := 1;
  near_start integer := 1;
begin
  breached := false;
  for place in 1..cardinality(wrong) loop
    -- The ceiling lets the alarm clear soon after the errors stop.
    far_sum := least(greatest(far_sum + log_ratio(wrong[place]::integer, 1, far, rate), 0), 1.25 * height);
    near_sum := least(greatest(near_sum + log_ratio(wrong[place]::integer, 1, near, rate), 0), 1.25 * height);
    if far_sum = 0 then far_start := place + 1; end if;
    if near_sum = 0 then near_start := place + 1; end if;
    if not breached and greatest(far_sum, near_sum) >= height then
      breached := true;
      first_alarm := coalesce(first_alarm, place);
      stretch_start := case when far_sum >= near_sum then far_start else near_start end;
    elsif breached and greatest(far_sum, near_sum) < height / 2 then
      breached := false;
      stretch_start := null;
    end if;
  end loop;
end $$;
comment on function watch_errors is 'Whether labels, oldest first, end with an error rate above the limit, and from which label on.';

create or replace function setting_for(setting jsonb, wording text, answer_index integer, out answer text, out value float8) stable
begin atomic
  select null, setting::float8 where jsonb_typeof(setting) = 'number'
  union all
  select key, value::float8 from jsonb_each(case when jsonb_typeof(setting) = 'object' then setting end), questions q
  where q.question_id = wording and answer_position(q.type, q.definition, key) = answer_index;
end;
comment on function setting_for is 'What a gate''s threshold or max_error is for one answer. Null if it does not name that answer.';

-- An audit that nobody has labelled must not hold back the alarm. But where audits go unlabelled, a complaint about one
-- is no random label. Complaints show as a source that gives little but errors, on few of the audits.
create or replace function labelled_audits(project text, question text, model text, since timestamptz)
returns table (decision_id uuid) stable set jit = off
begin atomic
  with received as materialized (
    select decision_id, ts, correct, source from section_labels(question, since, null, array[project], model)
  ), audits as materialized (
    select decision_id from draws where is_audit and decision_id = any (array(select decision_id from received))
  ), sources as materialized (
    select array_agg(decision_id) as ids, count(*) as labels, count(*) filter (where correct) as agreed, min(ts) as first, max(ts) as last
    from received where decision_id in (select decision_id from audits) group by source
  )
  select unnest(ids) from sources
  where 10 * agreed > labels or not exists (
    select from draws join series s using (series_id)
    where is_audit and scope = question and s.project = labelled_audits.project and ts between first and last offset 10 * labels
  );
end;
comment on function labelled_audits is 'The audits of a gate that have a label, unless it looks like a complaint.';

create or replace function gate_alarm(
  project text, question text, model text, threshold jsonb, max_error jsonb, question_id text default null
) returns table (answer text, breached boolean, labelled bigint, errors bigint, since timestamptz)
stable set jit = off set enable_nestloop = off
begin atomic
  with heard as materialized (
    select decision_id, min(floor) as floor from (
      select decision_id, case when jsonb_typeof(max_error) = 'number' then floor_all else floor_own end as floor
      from random_labels(question, now() - interval '90 days', null, array[project], model) where label_index is not null
      union all
      select decision_id, 0 from labelled_audits(project, question, model, now() - interval '90 days')
    ) both_kinds group by 1 order by 1 desc limit 20000
  ), latest as materialized (
    select decision_id, l.ts, probability, answer_index, correct, s.question_id as wording
    from labels l join series s using (series_id)
    where decision_id = any (array(select decision_id from heard)) and s.question_id = coalesce(gate_alarm.question_id, s.question_id)
  ), settings as materialized (
    select wording, answer_index, least_sure.value as least_sure, watched.answer, watched.value as most_errors
    from (select distinct wording, answer_index from latest) given,
      setting_for(threshold, wording, answer_index) least_sure, setting_for(max_error, wording, answer_index) watched
    where watched.value is not null
  ), runs as (
    select answer, most_errors, array_agg(not correct order by decision_id) as wrong, array_agg(ts order by decision_id) as moments
    from heard join latest using (decision_id) join settings using (wording, answer_index)
    where probability >= least_sure and floor <= audit_floor(least_sure) group by 1, 2
  )
  select answer, breached, cardinality(stretch), cardinality(array_positions(stretch, true)), moments[stretch_start]
  from runs, watch_errors(wrong, most_errors), lateral (select wrong[coalesce(stretch_start, 1):] as stretch) counted;
end;
comment on function gate_alarm is 'Whether the random labels of what a gate automates show an error above its limit: a row for each limit that has labels.';
