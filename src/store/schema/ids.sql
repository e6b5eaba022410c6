create or replace function ts_of(id uuid) returns timestamptz stable parallel safe
return timestamptz 'epoch'
  + ('x' || encode(substr(uuid_send(id), 1, 6), 'hex'))::bit(48)::bigint * interval '1 millisecond';
comment on function ts_of is 'The millisecond inside a request id or a decision id.';

create or replace function id_prefix(id uuid) returns text immutable parallel safe
return left(id::text, 32);
comment on function id_prefix is 'The text that the ids of a call and of its decisions start with.';

create or replace function id_suffix(place integer) returns text immutable parallel safe
return lpad(to_hex(place + 1), 4, '0');
comment on function id_suffix is 'The text that ends the id of the decision at a position, from 0.';

create or replace function decision_id_of(request_id uuid, place integer) returns uuid immutable parallel safe
return (id_prefix(request_id) || id_suffix(place))::uuid;
comment on function decision_id_of is 'The id of a call''s decision at a position, from 0.';

create or replace function request_of(decision_id uuid) returns uuid immutable parallel safe
return (id_prefix(decision_id) || '0000')::uuid;
comment on function request_of is 'The request id of a decision id.';

create or replace function last_id_of(request_id uuid) returns uuid immutable parallel safe
return (id_prefix(request_id) || 'ffff')::uuid;
comment on function last_id_of is 'The highest decision id that a request can have.';

-- The planner multiplies the odds of two join conditions. Beside the one on ts, which the indexes serve, one on
-- request_id itself would make it expect a single row in all.
create or replace function same_call(request_id uuid, decision_id uuid) returns boolean immutable parallel safe
return substr(uuid_send(request_id), 1, 14) = substr(uuid_send(decision_id), 1, 14);
comment on function same_call is 'Whether a decision id belongs to a request id.';

create or replace function text_hash(value text) returns bytea stable parallel safe
return sha256(convert_to(value, 'UTF8'));
comment on function text_hash is 'The SHA-256 of a text.';

create or replace function moments_of(ids uuid[]) returns timestamptz[] stable parallel safe
return array(select distinct ts_of(id) from unnest(ids) id);
comment on function moments_of is 'The milliseconds inside these ids.';

create or replace function requests_of(decision_ids uuid[]) returns uuid[] immutable strict parallel safe
return array(select distinct request_of(id) from unnest(decision_ids) id);
comment on function requests_of is 'The request ids of these decision ids.';

create or replace function span_of(ids uuid[], out since timestamptz, out until timestamptz) stable parallel safe
begin atomic
  select min(ts_of(id)), max(ts_of(id)) + interval '1 ms' from unnest(ids) id;
end;
comment on function span_of is 'The shortest period that holds these ids. As bounds on ts, it spares a look-up the other partitions.';
