create table pools (
  pool_id bigint generated always as identity primary key
);
comment on table pools is 'The series of one dynamic question that differ only in wording.';
