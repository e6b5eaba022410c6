create or replace view model_changes as
select * from (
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
