create or replace function probabilities_of(stored text) returns float8[] stable parallel safe
return replace(replace(stored, '[', '{'), ']', '}')::float8[];
comment on function probabilities_of is 'Reads decision_rows.probabilities.';

create or replace view requests as
select request_id, ts, project, upstream, format, model_requested, model_served, key_name, question_count,
  input_tokens, cached_tokens, cache_write_tokens, output_tokens, billed_decisions, reported_cost_usd, cost_usd,
  cost_source, latency_ms, delivered, coalesce(tags, '{}') as tags, external_ref, upstream_request_id,
  encode(state_hash, 'hex') as state_hash,
  coalesce(kind, case format when 'chat' then 'chat' else 'decision' end) as kind, unread, shadow_of,
  cache_write_1h_tokens, service_tier, extra_usage, coalesce(tags_erased, false) as tags_erased
from request_rows;
comment on view requests is 'One row for each call that may be on the bill. Every money total reads this view.';
comment on column requests.request_id is 'A UUIDv7 whose last 16 bits are zero.';
comment on column requests.ts is 'When the call arrived.';
comment on column requests.project is 'The project of the key that made the call.';
comment on column requests.upstream is 'The upstream''s name in the config, or in-process.';
comment on column requests.format is 'The wire format the call was read in.';
comment on column requests.model_requested is 'The model the call asked for.';
comment on column requests.model_served is 'The model the reply named.';
comment on column requests.key_name is 'The name of the decilog key used, if any.';
comment on column requests.question_count is 'Questions asked, with or without a decision. 0 for other kinds of call.';
comment on column requests.input_tokens is 'Includes cached_tokens and cache_write_tokens.';
comment on column requests.cached_tokens is 'Input tokens read from the upstream''s cache.';
comment on column requests.cache_write_tokens is 'Input tokens written to the upstream''s cache.';
comment on column requests.output_tokens is 'Includes reasoning tokens.';
comment on column requests.billed_decisions is 'For an upstream that bills by the decision.';
comment on column requests.reported_cost_usd is 'The cost the upstream itself reported.';
comment on column requests.cost_usd is 'The whole call. Null, never 0, without a price or usage.';
comment on column requests.cost_source is 'Whose figure gave the cost: project, reported or upstream.';
comment on column requests.latency_ms is 'From sending to the upstream until its last byte.';
comment on column requests.delivered is 'False when the client left before the reply.';
comment on column requests.tags is 'From X-Trimset-Tags; {} if none.';
comment on column requests.external_ref is 'From X-Trimset-External-Ref.';
comment on column requests.upstream_request_id is 'The upstream''s own id or receipt for the call.';
comment on column requests.state_hash is 'A keyed hash of the state, equal for equal states within a project.';
comment on column requests.kind is 'decision, chat, embedding or other.';
comment on column requests.unread is 'Null, or why part of the call is missing from the row.';
comment on column requests.shadow_of is 'For a shadow call, the request_id of the app''s call.';
comment on column requests.cache_write_1h_tokens is 'The part of cache_write_tokens that is cached for an hour.';
comment on column requests.service_tier is 'The tier that the upstream billed. Null for the standard one.';
comment on column requests.extra_usage is 'Other billed amounts by name, such as web searches.';
comment on column requests.tags_erased is 'An erasure has taken tags from this call.';

create or replace function cost_share(cost_usd float8, question_count integer) returns float8 immutable parallel safe
return cost_usd / nullif(question_count, 0);
comment on function cost_share is 'One question''s share of a call''s cost.';

-- Every decision has its series and its request; outer joins tell the planner that no row is lost.
create or replace view decisions as
select d.decision_id, r.request_id, d.ts, s.project, r.upstream, r.format, s.question_id, s.question_name, s.type,
  r.model_requested, s.model_served, probabilities_of(d.probabilities) as probabilities,
  d.probabilities is null as refusal, r.latency_ms, cost_share(r.cost_usd, r.question_count) as cost_usd,
  r.tags, r.external_ref, r.state_hash, r.delivered, d.series_id, d.answer_index, d.probability, d.action
from decision_rows d
left join series s using (series_id)
left join requests r on r.ts = d.ts and same_call(r.request_id, d.decision_id);
comment on view decisions is 'One row for each answered question.';
comment on column decisions.decision_id is 'The request id with the question''s position, from 1, in its last 16 bits.';
comment on column decisions.question_id is 'The hash of the wording; see questions.';
comment on column decisions.question_name is 'The name the caller gave the question.';
comment on column decisions.type is 'noul, choice or score.';
comment on column decisions.probabilities is 'As received: {p} for a noul, else one for each option or level. Null for a refusal.';
comment on column decisions.refusal is 'The model declined to answer.';
comment on column decisions.cost_usd is 'The call''s cost split equally over the questions asked. For totals, use requests.';
comment on column decisions.series_id is 'See series.';
comment on column decisions.answer_index is 'The likeliest option or level, from 0. For a noul, 0 is true.';
comment on column decisions.probability is 'The likeliest answer''s share after renormalising.';
comment on column decisions.action is 'What the gate told the app: auto, audit or review. Null without a gate.';

create or replace procedure inherit_comments(heir regclass, source regclass) language plpgsql as $$
declare
  inherited record;
begin
  for inherited in
    select h.attname, col_description(source, s.attnum) as description
    from pg_attribute h join pg_attribute s using (attname)
    where h.attrelid = heir and s.attrelid = source and col_description(heir, h.attnum) is null
  loop
    execute format('comment on column %s.%I is %L', heir, inherited.attname, inherited.description);
  end loop;
end $$;
comment on procedure inherit_comments is 'Gives a view''s bare columns the comments of their namesakes.';
call inherit_comments('decisions', 'requests');

create or replace function answer_text(type text, definition jsonb, answer_index integer) returns text immutable parallel safe
return case type
  when 'noul' then (answer_index = 0)::text
  when 'score' then answer_index::text
  else definition -> 'options' -> answer_index ->> 'value'
end;
comment on function answer_text is 'An answer as text: true or false, the option, or the level''s index.';

create or replace view decision_details as
select d.decision_id, d.request_id, d.ts, d.project, d.upstream, d.format, d.question_id, d.question_name, d.type,
  d.model_requested, d.model_served, d.probabilities, d.refusal, d.latency_ms, d.cost_usd, d.tags, d.external_ref,
  d.state_hash, answer_text(d.type, q.definition, d.answer_index) as answer, d.probability,
  answer_text(d.type, q.definition, l.label_index) as outcome, l.correct,
  d.delivered, d.answer_index, l.label_index as outcome_index, d.action
from decisions d
left join questions q using (question_id)
left join labels l using (decision_id);
comment on view decision_details is 'answers, and also the decisions that never reached the app.';
comment on column decision_details.answer is 'The likeliest option, true or false, or the level''s index. Null for a refusal.';
comment on column decision_details.outcome is 'The true label, in the same form as answer.';
comment on column decision_details.correct is 'Whether answer and outcome are the same option. Null without both.';
comment on column decision_details.outcome_index is 'The true label, in the same form as answer_index.';
call inherit_comments('decision_details', 'decisions');

-- A bare "where delivered" would turn the outer join to requests into an inner one.
create or replace view answers as
select decision_id, request_id, ts, project, upstream, format, question_id, question_name, type,
  model_requested, model_served, probabilities, refusal, latency_ms, cost_usd, tags, external_ref,
  state_hash, answer, probability, outcome, correct, delivered, answer_index, outcome_index, action
from decision_details where delivered is not false;
comment on view answers is 'The decisions that reached the app, each with its likeliest answer and its true label.';
call inherit_comments('answers', 'decision_details');
