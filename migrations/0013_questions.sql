-- Questions above their wordings, and labels that stay with the decision they were observed for.

create table question_names (
  project text not null,
  question_name text not null,
  family text,
  first_asked timestamptz,
  wordings integer not null default 0,
  is_dynamic boolean not null default false,
  is_fleeting boolean not null default false,
  has_kin boolean not null default false,
  in_dynamic_family boolean not null default false,
  is_stale boolean not null default false,
  primary key (question_name, project)
);
create index on question_names (family, project, has_kin, first_asked) where family is not null;
create index on question_names (family, project) where in_dynamic_family;
create index on question_names (family, project) where is_dynamic or is_fleeting and wordings >= 3;
create index on question_names (question_name) where is_fleeting or wordings > 20 and not is_dynamic;
create index on question_names (question_name) where is_stale;
comment on table question_names is 'What is known of each name that decides whether its wordings are pooled.';
comment on column question_names.family is 'The name with * for each number: the only family that it could belong to.';
comment on column question_names.first_asked is 'As in series.';
comment on column question_names.wordings is 'How many it has had outside closed pools. The count stops while the name is dynamic.';
comment on column question_names.is_dynamic is 'It has had more than 20 wordings within a week, and has not settled since.';
comment on column question_names.is_fleeting is 'It has a number, and its wordings are hardly ever asked again.';
comment on column question_names.has_kin is 'Another name differs from it only by numbers, and so does a wording of each.';
comment on column question_names.is_stale is 'Its series may be in the wrong pools. True only within a transaction.';

create table pools (
  pool_id uuid primary key,
  project text not null,
  question_name text not null,
  family text,
  question_id text not null,
  is_dynamic boolean not null,
  type text not null,
  model_alias text not null,
  model_served text,
  checked_at timestamptz,
  closed_at timestamptz
);
create index on pools (family, project);
comment on table pools is 'Series that are shown as one: the wordings of a dynamic question, or one version of a family.';
comment on column pools.question_name is 'The name, or for a family the name with * for each number that varies.';
comment on column pools.family is 'As in question_names. Null if the pool holds one name.';
comment on column pools.question_id is 'p_ and 32 hex digits. It stands where a wording''s id would.';
comment on column pools.checked_at is 'The hour of the decisions at which it was last asked whether its question has settled.';
comment on column pools.closed_at is 'When its dynamic question settled. A wording that is asked after this leaves the pool.';

create table pool_hours (
  ts timestamptz not null,
  pool_id uuid not null,
  decisions bigint not null,
  delivered bigint not null,
  refusals bigint not null,
  unpriced bigint not null,
  cost_usd float8 not null,
  probabilities numeric not null,
  answers numeric not null,
  primary key (pool_id, ts)
) with (fillfactor = 70);
create index on pool_hours (ts);
comment on table pool_hours is 'decision_hours summed over each pool, so that reading costs the same however many wordings there are.';

alter table series
  add pool_id uuid,
  add template uuid,
  add first_asked timestamptz,
  add place integer,
  add is_sorted boolean not null default false;
drop index series_question_name_idx;
create index on series (question_name, pool_id);
create index on series (pool_id, series_id);
create index on series (template) where template is not null;
create index on series (series_id) where not is_sorted;
comment on column series.template is 'Equal for series whose names and wordings differ only by numbers.';
comment on column series.first_asked is 'In the batch that stored it. It orders the versions that began in the same hour.';
comment on column series.place is 'Its position, from 0, in the call that first asked it: where to look first in another.';
comment on column series.is_sorted is 'Whether pool_id has been worked out.';

alter table outcomes
  add reached uuid[] not null default '{}',
  add borrowed uuid[] not null default '{}',
  add settled_at timestamptz not null default 'infinity';
drop index outcomes_external_ref_idx;
create index on outcomes (external_ref, settled_at) where external_ref is not null;
comment on column outcomes.reached is 'The decisions that its reference leads to, one for each wording and served model.';
comment on column outcomes.borrowed is 'Those of reached that were made on another state than the latest of them.';
comment on column outcomes.settled_at is 'No call made after this can change reached. Infinite for the latest of a reference and question.';

-- The labels are worked out again, by the present rule, once the functions are in place.
truncate labels;
alter table labels
  add answer_index integer,
  add source text,
  add observed_at timestamptz,
  add arrival bigint,
  add is_borrowed boolean,
  add is_random boolean;
comment on column labels.arrival is 'That of the outcome that counts, as are source and observed_at.';
comment on column labels.is_random is 'Some outcome that fits this decision has the source random, even if another one counts.';
