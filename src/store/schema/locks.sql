create or replace function lock_records(exclusive boolean) returns void
return case when exclusive then pg_advisory_xact_lock(hashtext('decilog.records'))
  else pg_advisory_xact_lock_shared(hashtext('decilog.records')) end;
comment on function lock_records is 'Held until commit: shared to add records, exclusive to change or remove them.';

create or replace function lock_labels() returns void
return pg_advisory_xact_lock(hashtext('decilog.labels'));
comment on function lock_labels is 'Held until commit, so that of a decision and its outcome written at once, the later sees the other.';
