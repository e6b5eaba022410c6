create or replace function months_in(step interval) returns integer immutable parallel safe
return 12 * date_part('year', step) + date_part('month', step);
comment on function months_in is 'How many whole months an interval names. Days do not add up to months.';

create or replace function step_of(moment timestamptz, step interval) returns timestamptz immutable parallel safe
return case when months_in(step) = 0 then date_bin(step, moment, timestamptz '2001-01-01 00:00+00')
  else (timestamp '2001-01-01' + interval '1 month' * months_in(step) * floor(
    (12 * (date_part('year', moment at time zone 'UTC') - 2001) + date_part('month', moment at time zone 'UTC') - 1) / months_in(step)
  )) at time zone 'UTC'
end;
comment on function step_of is 'The start of the step that holds a moment. Days, weeks and months start at midnight UTC.';

create or replace function step_in_zone(moment timestamptz, step interval, time_zone text) returns timestamptz immutable parallel safe
return case when step < '1 day' then step_of(moment, step)
  else step_of(moment at time zone time_zone at time zone 'UTC', step) at time zone 'UTC' at time zone time_zone
end;
comment on function step_in_zone is 'As step_of, but days, weeks and months start at midnight in a time zone.';

create or replace function hour_of(moment timestamptz) returns timestamptz immutable parallel safe
return date_bin('1 hour', moment, timestamptz '2001-01-01 00:00+00');
comment on function hour_of is 'The start of the UTC hour that holds a moment.';

create or replace function whole_hours(step interval) returns interval immutable parallel safe
return case when months_in(step) = 0 then ceil(extract(epoch from step) / 3600) * interval '1 hour' else step end;
comment on function whole_hours is 'A step rounded up to what hourly summaries can give.';
