create or replace function compare(
  question text, since timestamptz default null, until timestamptz default null, projects text[] default null,
  margin float8 default 0.01, max_error float8 default 0.05, against text default null, latest_only boolean default false
) returns table (
  summary text, project text, question_name text, question_id text, model text, candidate text, pairs bigint, agreement float8,
  verdict text, difference_low float8, difference_high float8, labels bigint, candidate_right bigint, model_right bigint,
  gaps bigint, labels_needed integer, unlabelled_disagreements bigint, random_labels bigint, decisions_a_day float8,
  monthly_difference_usd float8, last_pair timestamptz, sides jsonb, answers jsonb, disagreements jsonb
) language plpgsql stable set search_path = decilog set jit = off set work_mem = '128MB' as $$
declare
  section uuid;
  paired pair[];
  heard pair_label[];
  disagreeing bigint;
  ties bigint;
begin
  since := coalesce(since, '-infinity');
  until := coalesce(until, 'infinity');
  for section, project, question_name, question_id, model, candidate, paired, last_pair, pairs, disagreeing in
    select s.section, s.project, s.question_name, s.question_id, s.model_served, c.candidate, c.paired, c.last_pair,
      c.answered, c.disagreeing
    from (
      select p.section, p.candidate, array_agg(p) as paired, max(p.ts) as last_pair,
        count(p.model_answer = p.candidate_answer) as answered,
        count(*) filter (where p.model_answer <> p.candidate_answer) as disagreeing
      from pairs_of(question, since, until, projects, null, against, latest_only) p group by 1, 2
    ) c
    join (
      select distinct q.section, q.project, q.question_name, q.question_id, q.model_served from question_series(question, projects) q
    ) s using (section)
    order by date_trunc('day', c.last_pair) desc, c.answered desc, s.project, s.model_served, c.candidate
    limit 20
  loop
    heard := array(select labels_of_pairs(paired, question, since, until, project, model));
    select count(l.label_index) filter (where l.counts), count(*) filter (where l.counts and l.candidate_right),
      count(*) filter (where l.counts and l.model_right), count(*) filter (where l.counts and l.label_index is null),
      disagreeing - count(l.label_index) filter (where l.disagrees), count(l.label_index) filter (where l.is_random)
    into labels, candidate_right, model_right, gaps, unlabelled_disagreements, random_labels
    from (
      select h.label_index, h.candidate_right, h.model_right, h.disagrees, h.is_random,
        h.disagrees and (h.is_random or h.is_drawn_against) as counts
      from unnest(heard) h
    ) l;
    ties := labels - candidate_right - model_right;

    agreement := 1 - disagreeing::float8 / nullif(pairs, 0);
    select b.low, b.high into difference_low, difference_high
    from difference_bounds(pairs, disagreeing, candidate_right, model_right, ties, gaps) b;
    -- Whatever lies between a model and itself is noise.
    verdict := case when model = candidate and pairs > 0 then 'no_worse' else verdict_of(difference_low, difference_high, margin) end;
    labels_needed := case when verdict = 'needs_labels'
      then labels_to_verdict(pairs, disagreeing, candidate_right, model_right, ties, gaps, margin) end;

    sides := sides_of(paired, heard, max_error);
    decisions_a_day := decisions_a_day(section, question, project, until);
    monthly_difference_usd := 30 * decisions_a_day / 1000
      * ((sides #>> '{candidate, cost_per_thousand_usd}')::float8 - (sides #>> '{model, cost_per_thousand_usd}')::float8);
    summary := comparison_summary(coalesce(model, 'the present model'), candidate, pairs, agreement, verdict, margin,
      labels_needed, unlabelled_disagreements, monthly_difference_usd, sides);
    answers := answer_table(paired);
    disagreements := latest_disagreements(paired, heard);
    return next;
  end loop;
end $$;
comment on function compare is 'Two models side by side on the same states: one row for each wording, model and candidate, at most 20.';
