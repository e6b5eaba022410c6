-- What candidate models answered in the shadow of the app's calls, and what that has cost today.

create table shadow_rows (
  decision_id uuid not null,
  shadow_id uuid not null,
  ts timestamptz not null,
  series_id bigint not null,
  model_probability float8,
  probability float8,
  model_answer_index integer,
  answer_index integer,
  failed boolean not null,
  candidate text not null,
  candidate_requested text not null,
  probabilities text,
  primary key (decision_id, shadow_id)
);
create index on shadow_rows (series_id, ts);
comment on table shadow_rows is 'One row for each question put to a candidate, beside what the app''s model answered.';
comment on column shadow_rows.shadow_id is 'The shadow call, which has the same ts as the app''s.';
comment on column shadow_rows.series_id is 'Of the app''s decision, as are the columns that start with model_.';
comment on column shadow_rows.failed is 'The call failed, or its reply had no valid answer to this question.';
comment on column shadow_rows.candidate is 'The served model, or the requested one if the reply named none.';

create table shadow_budgets (
  project text not null,
  upstream text not null,
  model text not null,
  day date not null,
  spent_usd float8 not null,
  primary key (project, upstream, model)
);
comment on table shadow_budgets is 'What all replicas have spent on each candidate on its latest day (UTC).';
