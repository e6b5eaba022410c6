create or replace function is_quiet(first_hour timestamptz, until timestamptz) returns boolean stable
return coalesce((select sum(calls + questions_asked) from request_hours where ts >= first_hour and ts < until), 0) <= 100000;
comment on function is_quiet is 'Whether these hours hold few enough rows to read one by one.';

create or replace function period_edge(moment timestamptz, round_up boolean) returns timestamptz stable
return case
  when moment = hour_of(moment) or is_quiet(hour_of(moment), moment) then moment
  else hour_of(moment) + interval '1 hour' * round_up::integer
end;
comment on function period_edge is 'The moment itself, or a whole hour where its hour is too busy to split.';

create or replace function period(
  inout since timestamptz, inout until timestamptz, inout step interval,
  out hours_since timestamptz, out hours_until timestamptz
) language plpgsql stable set search_path = decilog as $$
begin
  since := period_edge(coalesce(since, '-infinity'), round_up => false);
  until := period_edge(coalesce(until, 'infinity'), round_up => true);
  if step < '1 hour' and is_quiet(hour_of(since), until) then
    hours_since := until;
  else
    step := whole_hours(step);
    hours_since := least(hour_of(since + '1 hour -1 microsecond'), until);
  end if;
  hours_until := greatest(hour_of(until), hours_since);
end $$;
comment on function period is 'Splits a period into whole hours, read from summaries, and two ends, read row by row.';
