-- Every billed or failed call has a row, and the summaries say what they lack.

-- Columns without a default leave the stored rows as they are.
alter table request_rows
  add cache_write_1h_tokens bigint,
  add shadow_of uuid,
  add tags_erased boolean,
  add kind text,
  add unread text,
  add service_tier text,
  add extra_usage jsonb;
comment on table request_rows is 'The storage behind requests, partitioned by whole weeks.';
comment on column request_rows.kind is 'Null in the rows of the first release, where the format tells it.';
drop index request_rows_external_ref_idx;
create index on request_rows (external_ref, ts) where external_ref is not null;

alter table decision_rows add action text;
comment on table decision_rows is 'The storage behind decisions, partitioned by whole weeks.';

create table failure_rows (
  request_id uuid primary key,
  ts timestamptz not null,
  latency_ms float8,
  retry_after_s float8,
  code integer,
  tags_erased boolean,
  project text not null,
  upstream text not null,
  reason text not null,
  model_requested text,
  key_name text,
  upstream_request_id text,
  external_ref text,
  tags jsonb
);
create index on failure_rows (ts);
create index on failure_rows (external_ref) where external_ref is not null;
create index on failure_rows using gin (tags jsonb_path_ops) with (gin_pending_list_limit = 512) where tags is not null;
comment on table failure_rows is 'The storage behind failures.';
comment on table error_counts is 'The failed calls of the first release, which kept only hourly counts.';

alter table request_hours add unread_calls bigint not null default 0;

create table tag_days (
  ts timestamptz not null,
  calls bigint not null,
  unpriced_calls bigint not null,
  unread_calls bigint not null,
  tags_erased boolean not null,
  project text collate "C" not null,
  tag_key text collate "C" not null,
  tag_value text collate "C" not null,
  cost_usd numeric not null,
  primary key (tag_key, tag_value, ts, project, tags_erased)
) with (fillfactor = 80);
comment on table tag_days is 'requests summed by the UTC day and tag. The empty tag_key counts every call.';
comment on column tag_days.cost_usd is 'Exact, so that all calls less the tagged ones leave no rounding error.';

insert into tag_days (ts, project, tag_key, tag_value, tags_erased, calls, unpriced_calls, unread_calls, cost_usd)
select date_trunc('day', ts, 'UTC'), project, key, value, false, count(*), count(*) - count(cost_usd), 0,
  coalesce(sum(cost_usd::numeric), 0)
from request_rows, jsonb_each_text(coalesce(tags, '{}') || '{"": ""}')
group by 1, 2, 3, 4;
create index on tag_days (tag_key, ts);

alter table model_sightings add last_seen timestamptz;
update model_sightings set last_seen = first_seen;
update model_sightings s set last_seen = greatest(s.last_seen, r.last_seen)
from (
  select project, upstream, coalesce(model_alias, model_requested, '') as model_alias, model_served, max(ts) as last_seen
  from request_rows group by 1, 2, 3, 4
) r
where (s.project, s.upstream, s.model_alias, s.model_served) = (r.project, r.upstream, r.model_alias, r.model_served);
alter table model_sightings alter last_seen set not null;
comment on table model_sightings is 'When each model first and last answered each requested name.';

create table arrivals (
  arrival bigint generated always as identity primary key,
  written_at timestamptz not null default now(),
  request_ids uuid[] not null
);
alter table arrivals alter request_ids set storage external;
comment on table arrivals is 'The calls with decisions that each batch of the last minutes stored, in the order of their commits.';
