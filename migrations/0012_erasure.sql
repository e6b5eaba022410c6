-- Tombstones that are found by an index and reach wordings, the ids of what was erased, and no statistics on users' text.

alter table erasures
  add wording_hash bytea,
  add wording_bytes integer,
  add wording_first_byte integer,
  add kept_tags jsonb not null default '{}',
  add subject_hash bytea not null
    generated always as (coalesce(reference_hash, tag_hash, wording_hash, project_hash, '')) stored;
drop index erasures_reference_hash_idx;
create index on erasures (subject_hash, before);
create index on erasures (before) where wording_hash is not null;
comment on column erasures.erased_at is 'A tombstone with no reference, tag or wording spares the calls received after this.';
comment on column erasures.wording_hash is 'With wording_bytes and wording_first_byte, enough to find the text inside a wording.';
comment on column erasures.kept_tags is 'The keep_tags of each configured project, by the hex hash of its name.';
comment on column erasures.subject_hash is 'Its narrowest condition, by which a call finds it.';

create table erased_ids (
  id uuid primary key,
  erased_at timestamptz not null default now(),
  part text not null,
  kept_tags text[],
  reference_hash bytea
);
create index on erased_ids (reference_hash) where reference_hash is not null;
comment on table erased_ids is 'The calls and decisions that were erased, so that a late outcome, a retry or a move cannot undo it.';
comment on column erased_ids.part is 'all of a call, the item of a call (its amounts stay), or one decision.';
comment on column erased_ids.kept_tags is 'The keys of the tags that stay on an item.';
comment on column erased_ids.reference_hash is 'A hash of the project and the reference that the call had.';

-- An item erased by the first release is known only by what its row lacks.
insert into erased_ids (id, part)
select request_id, 'item' from request_rows r
where ts < (select max(before) from erasures where reference_hash is not null or tag_hash is not null)
  and tags is null and external_ref is null and state_hash is null and upstream_request_id is null
  and not exists (select from decision_rows d where d.ts = r.ts and left(d.decision_id::text, 32) = left(r.request_id::text, 32));

-- A guess can be tested against a hash, so a role that only reads sees none of these rows.
alter table erasures enable row level security;
alter table erased_ids enable row level security;
create policy writers_only on erasures using (has_table_privilege('decilog.erasures', 'insert'));
create policy writers_only on erased_ids using (has_table_privilege('decilog.erased_ids', 'insert'));

-- Giving a column its own type again is the one way for its owner to remove the values that ANALYZE has sampled.
do $$
declare
  sampled record;
begin
  for sampled in
    select attrelid::regclass as relation,
      string_agg(format('alter %I type %s', attname, format_type(atttypid, atttypmod)), ', ') as changes
    from pg_attribute join pg_class on oid = attrelid
    where relnamespace = 'decilog'::regnamespace and relkind in ('r', 'p') and not relispartition
      and attname in ('external_ref', 'tags', 'state_hash', 'upstream_request_id', 'definition', 'question_name',
        'question', 'label', 'source', 'outcome_id', 'record', 'definitions', 'error')
      and exists (select from pg_stats s where schemaname = 'decilog' and s.attname = pg_attribute.attname
        and regexp_replace(tablename, '_\d{8}$', '') = relname)
    group by attrelid
  loop
    begin
      execute format('alter table %s %s', sampled.relation, sampled.changes);
    exception when feature_not_supported or invalid_table_definition or out_of_memory then
      -- A user's own view or trigger holds a column. Such a table is analyzed again after each erasure.
      null;
    end;
  end loop;
end $$;
