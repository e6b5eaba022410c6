-- Erasure and retention.

create table erasures (
  erasure_id uuid primary key default gen_random_uuid(),
  erased_at timestamptz not null default now(),
  before timestamptz not null,
  project text,
  reference_hash bytea,
  tag_key text,
  tag_hash bytea
);
create index on erasures (before);
comment on table erasures is 'Tombstones: later batches obey them, so a backlog cannot bring erased calls back.';
comment on column erasures.before is 'It reaches only calls that arrived before this moment.';

create function text_hash(value text) returns bytea stable parallel safe
return sha256(convert_to(value, 'UTF8'));
comment on function text_hash is 'The SHA-256 of a text.';

create function erased_part(call_ts timestamptz, call_project text, external_ref text, tags jsonb) returns text
language plpgsql stable as $$
begin
  return (
    select min(case when reference_hash is null and tag_hash is null then 'all' else 'item' end)
    from decilog.erasures
    where before > call_ts
      and (project is null or project = call_project)
      and (reference_hash is null or reference_hash = (select decilog.text_hash(external_ref)))
      and (tag_hash is null or tag_hash = decilog.text_hash(tags ->> tag_key))
  );
end $$;
comment on function erased_part is 'What the tombstones erase of a call: all, item (the amounts stay) or null.';
