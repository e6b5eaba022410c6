create or replace view model_changes as
select ts, project, upstream, model_requested, previous_model, model_served from (
  select first_seen as ts, project, upstream, model_alias as model_requested,
    lag(model_served) over (partition by project, upstream, model_alias order by first_seen, model_served) as previous_model,
    model_served
  from model_sightings
) sightings
where previous_model is not null;
comment on view model_changes is 'One row for each model after the first to answer a requested name.';
comment on column model_changes.ts is 'When model_served first answered.';
comment on column model_changes.model_requested is 'The name as sent: empty if absent, the part before @ if in-process.';
comment on column model_changes.previous_model is 'The model first seen before this one.';
call inherit_comments('model_changes', 'requests');

create or replace view served_models as
select project, upstream, model_alias as model_requested, model_served, first_seen, last_seen,
  row_number() over (partition by project, upstream, model_alias order by last_seen desc, first_seen desc) = 1 as serves_now
from model_sightings;
comment on view served_models is 'Each model that has answered a requested name.';
comment on column served_models.first_seen is 'When it first answered that name.';
comment on column served_models.last_seen is 'When it last answered that name.';
comment on column served_models.serves_now is 'It gave the latest answer, as an older model does again after a rollback.';
call inherit_comments('served_models', 'model_changes');
