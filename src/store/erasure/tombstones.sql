create or replace function erased_part(call_ts timestamptz, project text, external_ref text, tags jsonb) returns text
language plpgsql stable set search_path = decilog as $$
begin
  return (
    select min(case when reference_hash is null and tag_hash is null then 'all' else 'item' end)
    from erasures
    where before > call_ts
      and (reference_hash is null or reference_hash = text_hash(external_ref))
      and (project_hash is null or project_hash = text_hash(project))
      and (tag_hash is null or tag_hash in (select text_hash(key || '=' || value) from jsonb_each_text(tags)))
  );
end $$;
comment on function erased_part is 'What the tombstones erase of a call: all, item (the amounts stay) or null.';
