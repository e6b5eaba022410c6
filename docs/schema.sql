-- The present schema, without its weekly partitions. `npm run schema` writes this file.

CREATE SCHEMA decilog;

CREATE TYPE decilog.answered_call AS (
	request_id uuid,
	id_prefix text,
	ts timestamp with time zone,
	delivered boolean,
	cost_usd double precision,
	actions jsonb,
	answers text[]
);

CREATE TYPE decilog.asking_call AS (
	request_id uuid,
	ts timestamp with time zone,
	project text,
	question text
);

CREATE TYPE decilog.call_fact AS (
	ts timestamp with time zone,
	project text,
	upstream text,
	model_served text,
	key_name text,
	question_count integer,
	input_tokens bigint,
	output_tokens bigint,
	cost_usd double precision,
	latency_ms double precision,
	unread text,
	shadow_of uuid,
	tags jsonb,
	tags_erased boolean
);

CREATE TYPE decilog.decision_fact AS (
	decision_id uuid,
	ts timestamp with time zone,
	series_id bigint,
	probability double precision,
	answer_index integer,
	probabilities text,
	action text,
	delivered boolean,
	cost_usd double precision
);

CREATE TYPE decilog.drift_window AS (
	delivered bigint,
	answered bigint,
	probabilities numeric,
	answers numeric
);

CREATE TYPE decilog.labellable AS (
	decision_id uuid,
	ts timestamp with time zone,
	series_id bigint,
	project text,
	external_ref text,
	state_hash text,
	question_name text,
	question_id text,
	type text,
	model_served text,
	probabilities double precision[],
	answer_index integer,
	probability double precision,
	delivered boolean
);

CREATE TYPE decilog.pair AS (
	section uuid,
	candidate text,
	decision_id uuid,
	candidate_id uuid,
	ts timestamp with time zone,
	series_id bigint,
	model_answer integer,
	candidate_answer integer,
	model_probability double precision,
	candidate_probability double precision,
	failed boolean,
	is_shadow boolean
);

COMMENT ON TYPE decilog.pair IS 'One question about one state, put to two models. An answer is null for a refusal or a failure.';

CREATE TYPE decilog.pair_label AS (
	decision_id uuid,
	disagrees boolean,
	label_index integer,
	model_probability double precision,
	candidate_probability double precision,
	model_right boolean,
	candidate_right boolean,
	is_random boolean,
	is_drawn_against boolean
);

COMMENT ON TYPE decilog.pair_label IS 'What people have said of a pair, or were asked to say.';

CREATE TYPE decilog.sought_question AS (
	project text,
	external_ref text,
	question text,
	since timestamp with time zone,
	observed_at timestamp with time zone
);

CREATE TYPE decilog.spooled_call AS (
	request_id uuid,
	project text,
	upstream text,
	format text,
	kind text,
	unread text,
	shadow_of uuid,
	model_requested text,
	model_served text,
	model_alias text,
	key_name text,
	question_count integer,
	input_tokens bigint,
	cached_tokens bigint,
	cache_write_tokens bigint,
	cache_write_1h_tokens bigint,
	output_tokens bigint,
	billed_decisions bigint,
	service_tier text,
	extra_usage jsonb,
	reported_cost_usd double precision,
	cost_usd double precision,
	cost_source text,
	latency_ms double precision,
	delivered boolean,
	tags jsonb,
	tags_erased boolean,
	external_ref text,
	upstream_request_id text,
	state_hash text,
	failure_reason text,
	failure_code integer,
	retry_after_s double precision,
	actions text[],
	audits text[],
	decisions text[],
	questions text
);

CREATE TYPE decilog.tested_labels AS (
	place bigint,
	bin integer,
	floor integer,
	labels bigint,
	errors bigint,
	gaps bigint
);

COMMENT ON TYPE decilog.tested_labels IS 'Random labels of one bin and floor, gaps included. A drawn label comes alone, with its place in the order.';

CREATE TYPE decilog.wanted_series AS (
	project text,
	question_id text,
	question_name text,
	type text,
	model_alias text,
	model_served text,
	place integer,
	ts timestamp with time zone
);

CREATE FUNCTION decilog.error_bound(errors bigint, labelled bigint, alpha double precision DEFAULT (0.05 / (20)::numeric)) RETURNS double precision
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
    AS $$
declare
  ln_ways float8;
  rate float8;
  term float8;
  tail float8;
  change float8;
begin
  if errors >= labelled then return 1; end if;
  ln_ways := decilog.ln_factorial(labelled) - decilog.ln_factorial(errors) - decilog.ln_factorial(labelled - errors);
  -- Hoeffding's bound, or the exact one for all but one wrong: both lie above.
  rate := least(errors::float8 / labelled + sqrt(-ln(alpha) / (2 * labelled)), (1 - alpha) ^ (1::float8 / labelled));
  for attempt in 1..200 loop
    -- P(at most `errors`) / P(exactly `errors`)
    term := 1;
    tail := 1;
    for k in reverse errors..1 loop
      term := term * k * (1 - rate) / ((labelled - k + 1) * rate);
      tail := tail + term;
      exit when term < 1e-15;
    end loop;
    change := (ln_ways + errors * ln(rate) + (labelled - errors) * ln(1 - rate) + ln(tail) - ln(alpha))
      * (1 - rate) * tail / (labelled - errors);
    exit when change > -1e-14;
    rate := rate + change;
  end loop;
  return rate;
end $$;

COMMENT ON FUNCTION decilog.error_bound(errors bigint, labelled bigint, alpha double precision) IS 'The one-sided Clopper-Pearson upper bound of an error rate. By default at 0.05/20, for a table of 20 thresholds.';

CREATE FUNCTION decilog.one_in(bin integer) RETURNS numeric
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (('1e'::text || ((12 * bin))::text))::numeric;

COMMENT ON FUNCTION decilog.one_in(bin integer) IS 'A histogram with a count of one in one bin.';

CREATE FUNCTION decilog.probability_edges() RETURNS double precision[]
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN '{0,0.05,0.1,0.15,0.2,0.25,0.3,0.35,0.4,0.45,0.5,0.55,0.6,0.65,0.7,0.75,0.8,0.85,0.9,0.93,0.95,0.96,0.97,0.98,0.99,0.995,0.999}'::double precision[];

COMMENT ON FUNCTION decilog.probability_edges() IS 'Where each bin of probability starts: every twentieth, and every threshold.';

CREATE FUNCTION decilog.probability_bin(probability double precision) RETURNS integer
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (width_bucket(probability, decilog.probability_edges()) - 1);

COMMENT ON FUNCTION decilog.probability_bin(probability double precision) IS 'The bin that a probability falls in.';

CREATE FUNCTION decilog.walk_thresholds(volumes numeric, sample decilog.tested_labels[], max_error double precision, alpha double precision) RETURNS TABLE(threshold double precision, automated bigint, labelled bigint, errors bigint, gaps bigint, budget double precision, verdict text, more_labels bigint)
    LANGUAGE plpgsql STABLE PARALLEL SAFE
    SET search_path TO 'decilog'
    AS $$
declare
  stake float8;
  evidence float8;
  labelled_above bigint := -1;
  forecast float8;
  may_refute boolean := (select sum(s.labels - s.gaps) >= 50 from unnest(sample) s);
begin
  for threshold, automated, stake in select s.threshold, s.automated, s.stake from threshold_stakes(volumes) s order by 1 desc loop
    -- A threshold that is proven hands its alpha on to the next, so a chain of tests needs no correction.
    budget := alpha * stake + case when verdict = 'found' then budget else 0 end;
    continue when budget = 0;
    select t.labelled, t.errors, t.gaps, t.evidence into labelled, errors, gaps, evidence
    from tally_threshold(sample, probability_bin(threshold), max_error) t;
    -- With no more labels than the one above, a threshold is taken to be no better than it.
    verdict := case
      when budget * evidence >= 1 and errors < max_error * labelled then 'found'
      when verdict = 'out_of_reach' and labelled <= labelled_above then verdict
      when may_refute and errors > max_error * labelled and 1 - error_bound(labelled - errors, labelled) > max_error then 'out_of_reach'
      else 'needs_labels' end;
    if labelled >= labelled_above then forecast := forecast_error(errors + gaps, labelled + gaps, max_error); end if;
    more_labels := case verdict when 'found' then 0 when 'needs_labels' then
      labels_to_prove(errors + gaps, labelled + gaps, max_error, budget, forecast) end;
    labelled_above := labelled;
    return next;
  end loop;
end $$;

COMMENT ON FUNCTION decilog.walk_thresholds(volumes numeric, sample decilog.tested_labels[], max_error double precision, alpha double precision) IS 'Tests, from the highest down, each threshold that has some alpha to spend.';

CREATE FUNCTION decilog.search_thresholds(volumes numeric, sample decilog.tested_labels[], max_error double precision, alpha double precision) RETURNS TABLE(verdict text, threshold double precision, automated bigint, gaps bigint, error_rate double precision, error_bound double precision, more_labels bigint, next_threshold double precision, next_automated bigint, next_labels bigint)
    LANGUAGE sql STABLE PARALLEL SAFE
    BEGIN ATOMIC
 WITH walked AS MATERIALIZED (
          SELECT walk_thresholds.threshold,
             walk_thresholds.automated,
             walk_thresholds.labelled,
             walk_thresholds.errors,
             walk_thresholds.gaps,
             walk_thresholds.budget,
             walk_thresholds.verdict,
             walk_thresholds.more_labels,
             min(walk_thresholds.threshold) FILTER (WHERE (walk_thresholds.verdict = 'found'::text)) OVER () AS proven
            FROM decilog.walk_thresholds(search_thresholds.volumes, search_thresholds.sample, search_thresholds.max_error, search_thresholds.alpha) walk_thresholds(threshold, automated, labelled, errors, gaps, budget, verdict, more_labels)
         ), next AS (
          SELECT walked.threshold,
             walked.automated,
             walked.more_labels
            FROM walked
           WHERE ((walked.verdict = 'needs_labels'::text) AND ((walked.proven IS NULL) OR ((walked.threshold < walked.proven) AND (walked.more_labels <= 5000))))
           ORDER BY (walked.more_labels > 5000), walked.budget DESC, walked.threshold DESC
          LIMIT 1
         )
  SELECT w.verdict,
     w.threshold,
     w.automated,
     w.gaps,
     ((w.errors)::double precision / (NULLIF(w.labelled, 0))::double precision),
     LEAST(decilog.error_bound((w.errors + w.gaps), (w.labelled + w.gaps)),
         CASE
             WHEN (w.verdict = 'found'::text) THEN search_thresholds.max_error
             ELSE NULL::double precision
         END) AS "least",
     w.more_labels,
     next.threshold,
     next.automated,
     next.more_labels
    FROM (walked w
      LEFT JOIN next ON (true))
   WHERE (w.threshold = COALESCE(w.proven, next.threshold, w.threshold))
   ORDER BY w.threshold DESC
  LIMIT 1;
END;

COMMENT ON FUNCTION decilog.search_thresholds(volumes numeric, sample decilog.tested_labels[], max_error double precision, alpha double precision) IS 'The lowest threshold that is proven, or else the nearest to it; and the one that labels would help most.';

CREATE FUNCTION decilog.best_threshold_of(probabilities double precision[], labelled_probabilities double precision[], correct boolean[], max_error double precision) RETURNS TABLE(verdict text, threshold double precision, automated_share double precision, error_bound double precision, more_labels bigint)
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT search_thresholds.verdict,
         CASE
             WHEN (search_thresholds.verdict <> 'out_of_reach'::text) THEN search_thresholds.threshold
             ELSE NULL::double precision
         END AS "case",
         CASE
             WHEN (search_thresholds.verdict <> 'out_of_reach'::text) THEN ((search_thresholds.automated)::double precision / (cardinality(best_threshold_of.probabilities))::double precision)
             ELSE NULL::double precision
         END AS "case",
         CASE
             WHEN (search_thresholds.verdict <> 'out_of_reach'::text) THEN search_thresholds.error_bound
             ELSE NULL::double precision
         END AS "case",
     search_thresholds.more_labels
    FROM decilog.search_thresholds(( SELECT sum(((b.count)::numeric * decilog.one_in(b.bin))) AS sum
            FROM ( SELECT decilog.probability_bin(p.p) AS bin,
                     count(*) AS count
                    FROM unnest(best_threshold_of.probabilities) p(p)
                   GROUP BY (decilog.probability_bin(p.p))) b), ARRAY( SELECT ROW(NULL::bigint, decilog.probability_bin(labels.p), 0, count(*), count(*) FILTER (WHERE (NOT labels.is_right)), (count(*) - count(labels.is_right)))::decilog.tested_labels AS "row"
            FROM UNNEST(best_threshold_of.labelled_probabilities, best_threshold_of.correct) labels(p, is_right)
           GROUP BY (decilog.probability_bin(labels.p))), best_threshold_of.max_error, (0.05)::double precision) search_thresholds(verdict, threshold, automated, gaps, error_rate, error_bound, more_labels, next_threshold, next_automated, next_labels);
END;

COMMENT ON FUNCTION decilog.best_threshold_of(probabilities double precision[], labelled_probabilities double precision[], correct boolean[], max_error double precision) IS 'The search on any model''s probabilities, and on a plain random sample of them. A null in correct is a gap.';

CREATE FUNCTION decilog.share_interval(hits double precision, total double precision, OUT low double precision, OUT high double precision) RETURNS record
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    BEGIN ATOMIC
 SELECT ((1)::double precision - decilog.error_bound((ceil(((total - hits) - (0.000001)::double precision)))::bigint, ((ceil(((total - hits) - (0.000001)::double precision)))::bigint + (floor((hits + (0.000001)::double precision)))::bigint), (0.025)::double precision)),
     decilog.error_bound((ceil((hits - (0.000001)::double precision)))::bigint, ((ceil((hits - (0.000001)::double precision)))::bigint + (floor(((total - hits) + (0.000001)::double precision)))::bigint), (0.025)::double precision) AS error_bound;
END;

COMMENT ON FUNCTION decilog.share_interval(hits double precision, total double precision, OUT low double precision, OUT high double precision) IS 'The 95% Clopper-Pearson interval of a share.';

CREATE FUNCTION decilog.accuracy_and_reach(probabilities double precision[], labelled_probabilities double precision[], correct boolean[], max_error double precision) RETURNS jsonb
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT jsonb_build_object('accuracy',
         CASE
             WHEN (counts.labelled >= ((0.9)::double precision * counts.drawn)) THEN (counts.hits / counts.labelled)
             ELSE NULL::double precision
         END, 'accuracy_low', ( SELECT share_interval.low
            FROM decilog.share_interval(counts.hits, counts.drawn) share_interval(low, high)), 'accuracy_high', ( SELECT share_interval.high
            FROM decilog.share_interval(((counts.hits + counts.drawn) - counts.labelled), counts.drawn) share_interval(low, high)), 'threshold_verdict', best.verdict, 'threshold',
         CASE
             WHEN (best.verdict = 'found'::text) THEN best.threshold
             ELSE NULL::double precision
         END, 'automated_share',
         CASE
             WHEN (best.verdict = 'found'::text) THEN best.automated_share
             ELSE NULL::double precision
         END) AS jsonb_build_object
    FROM (( SELECT (count(*) FILTER (WHERE is_right.is_right))::double precision AS hits,
             (count(is_right.is_right))::double precision AS labelled,
             (count(*))::double precision AS drawn
            FROM unnest(accuracy_and_reach.correct) is_right(is_right)) counts
      CROSS JOIN decilog.best_threshold_of(accuracy_and_reach.probabilities, accuracy_and_reach.labelled_probabilities, accuracy_and_reach.correct, accuracy_and_reach.max_error) best(verdict, threshold, automated_share, error_bound, more_labels))
   WHERE (counts.labelled > (0)::double precision);
END;

COMMENT ON FUNCTION decilog.accuracy_and_reach(probabilities double precision[], labelled_probabilities double precision[], correct boolean[], max_error double precision) IS 'Of one model, from a random sample of the pairs. Null without labels. With many gaps, accuracy has only its bounds.';

CREATE FUNCTION decilog.add_calls(facts decilog.call_fact[], times integer) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    AS $$
begin
  insert into request_hours as h (ts, project, upstream, model_served, key_name, calls, unpriced_calls, unread_calls,
    questions_asked, input_tokens, output_tokens, cost_usd, latencies)
  select ts, project, upstream, model_served, key_name, times * calls, times * unpriced_calls, times * unread_calls,
    times * questions_asked, times * input_tokens, times * output_tokens, times * cost_usd, times * latencies
  from tally_calls(facts, '1 hour') order by 1, 2, 3, 4, 5
  on conflict (ts, project, upstream, model_served, key_name) do update set
    calls = h.calls + excluded.calls,
    unpriced_calls = h.unpriced_calls + excluded.unpriced_calls,
    unread_calls = h.unread_calls + excluded.unread_calls,
    questions_asked = h.questions_asked + excluded.questions_asked,
    input_tokens = h.input_tokens + excluded.input_tokens,
    output_tokens = h.output_tokens + excluded.output_tokens,
    cost_usd = h.cost_usd + excluded.cost_usd,
    latencies = h.latencies + excluded.latencies;

  insert into tag_days as d (tag_key, tag_value, ts, project, tags_erased, calls, unpriced_calls, unread_calls, cost_usd)
  select tag_key, tag_value, ts, project, tags_erased, times * calls, times * unpriced_calls, times * unread_calls, times * cost_usd
  from tally_tags(facts) order by 1, 2, 3, 4, 5
  on conflict (tag_key, tag_value, ts, project, tags_erased) do update set
    calls = d.calls + excluded.calls,
    unpriced_calls = d.unpriced_calls + excluded.unpriced_calls,
    unread_calls = d.unread_calls + excluded.unread_calls,
    cost_usd = d.cost_usd + excluded.cost_usd;
end $$;

COMMENT ON FUNCTION decilog.add_calls(facts decilog.call_fact[], times integer) IS 'Adds calls to request_hours and tag_days, or with times = -1 takes them out.';

CREATE FUNCTION decilog.add_decisions(facts decilog.decision_fact[], times integer) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    AS $$
declare
  changes decision_hours[] := array(select t from tally_decisions(facts, '1 hour') t);
begin
  -- In key order, so that two writers cannot deadlock.
  insert into decision_hours as h (ts, series_id, decisions, delivered, refusals, unpriced, cost_usd, probabilities, answers,
    lowest, highest)
  select ts, series_id, times * decisions, times * delivered, times * refusals, times * unpriced, times * cost_usd,
    times * probabilities, times * answers, lowest, highest
  from unnest(changes) order by ts, series_id
  on conflict (series_id, ts) do update set
    decisions = h.decisions + excluded.decisions,
    delivered = h.delivered + excluded.delivered,
    refusals = h.refusals + excluded.refusals,
    unpriced = h.unpriced + excluded.unpriced,
    cost_usd = h.cost_usd + excluded.cost_usd,
    probabilities = h.probabilities + excluded.probabilities,
    answers = h.answers + excluded.answers,
    lowest = least(h.lowest, excluded.lowest),
    highest = greatest(h.highest, excluded.highest);
  perform add_pool_hours(changes, times);
  if times > 0 then return; end if;
  delete from decision_hours where ctid = any (array(
    select (select ctid from decision_hours h where (h.series_id, h.ts) = (c.series_id, c.ts) and h.decisions = 0)
    from unnest(changes) c
  ));
end $$;

COMMENT ON FUNCTION decilog.add_decisions(facts decilog.decision_fact[], times integer) IS 'Adds decisions to decision_hours, or with times = -1 takes them out.';

CREATE TABLE decilog.decision_hours (
    ts timestamp with time zone NOT NULL,
    series_id bigint NOT NULL,
    decisions bigint NOT NULL,
    delivered bigint NOT NULL,
    refusals bigint NOT NULL,
    unpriced bigint NOT NULL,
    cost_usd double precision NOT NULL,
    probabilities numeric NOT NULL,
    answers numeric NOT NULL,
    lowest double precision,
    highest double precision
)
WITH (fillfactor='70');

COMMENT ON TABLE decilog.decision_hours IS 'decisions summed by the hour. refusals and the two histograms count delivered ones only.';

COMMENT ON COLUMN decilog.decision_hours.lowest IS 'With highest, bounds on probability for skipping hours. An erasure does not narrow them.';

CREATE FUNCTION decilog.add_pool_hours(changes decilog.decision_hours[], times integer) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_nestloop TO 'on'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
begin
  -- Another writer may be moving these series to other pools.
  perform lock_labels();
  if exists (select from pools) then perform tally_pools(changes, times); end if;
  if times < 0 then return; end if;
  perform sort_series(names_to_recount(changes));
  if exists (select from pools where is_dynamic) then
    perform close_settled_pools(changes);
    perform leave_closed_pools(changes);
    perform sort_series();
  end if;
end $$;

COMMENT ON FUNCTION decilog.add_pool_hours(changes decilog.decision_hours[], times integer) IS 'Follows each change to decision_hours: keeps pool_hours in step, and sorts the new series.';

CREATE TABLE decilog.shadow_budgets (
    project text NOT NULL,
    upstream text NOT NULL,
    model text NOT NULL,
    day date NOT NULL,
    spent_usd double precision NOT NULL
);

COMMENT ON TABLE decilog.shadow_budgets IS 'What all replicas have spent on each candidate on its latest day (UTC).';

CREATE FUNCTION decilog.add_shadow_spend(of_project text, of_upstream text, of_model text, usd double precision) RETURNS double precision
    LANGUAGE sql
    BEGIN ATOMIC
 INSERT INTO decilog.shadow_budgets AS known (project, upstream, model, day, spent_usd)
   VALUES (add_shadow_spend.of_project, add_shadow_spend.of_upstream, add_shadow_spend.of_model, ((now() AT TIME ZONE 'UTC'::text))::date, add_shadow_spend.usd) ON CONFLICT(project, upstream, model) DO UPDATE SET day = GREATEST(known.day, excluded.day), spent_usd = (excluded.spent_usd +
         CASE
             WHEN (known.day >= excluded.day) THEN known.spent_usd
             ELSE (0)::double precision
         END)
   RETURNING known.spent_usd;
END;

COMMENT ON FUNCTION decilog.add_shadow_spend(of_project text, of_upstream text, of_model text, usd double precision) IS 'Adds to what a candidate has cost today (UTC), and gives the sum of all replicas.';

CREATE FUNCTION decilog.bin_floor(bin integer) RETURNS double precision
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (decilog.probability_edges())[(bin + 1)];

COMMENT ON FUNCTION decilog.bin_floor(bin integer) IS 'The lowest probability of a bin.';

CREATE FUNCTION decilog.audit_floor(threshold double precision) RETURNS integer
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN COALESCE((decilog.probability_bin(threshold) + ((decilog.bin_floor(decilog.probability_bin(threshold)) < threshold))::integer), cardinality(decilog.probability_edges()));

COMMENT ON FUNCTION decilog.audit_floor(threshold double precision) IS 'The lowest bin that lies wholly at or above a gate''s threshold. Without one, past the last bin.';

CREATE FUNCTION decilog.section_draws(question text, since timestamp with time zone, until timestamp with time zone, projects text[], model text, candidate text DEFAULT NULL::text) RETURNS TABLE(section uuid, decision_id uuid, place bigint, probability double precision, answer_index integer, is_audit boolean, scope text, own_threshold double precision, all_threshold double precision, asked_at timestamp with time zone, skipped boolean, label_index integer)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_custom_plan'
    SET work_mem TO '64MB'
    SET enable_seqscan TO 'off'
    SET enable_nestloop TO 'off'
    AS $$
#variable_conflict use_column
declare
  p record := period(since, until, null);
  pool_ids uuid[];
  series_ids bigint[];
begin
  select array_remove(array_agg(pool_id), null), array_remove(array_agg(series_id), null) into pool_ids, series_ids
  from question_parts(question, projects, model);
  if pool_ids <> '{}' then
    -- A pool may have far more series than draws.
    series_ids := series_ids || array(
      select series_id from series where series_id = any (array(select distinct series_id from draws)) and (pool_id = any (pool_ids)) is true
    );
  end if;
  return query
  with placed as materialized (
    select case when s.pool_id = any (pool_ids) then s.pool_id::text else d.series_id::text end as part, d.place, is_audit
    from draws d join series s using (series_id)
    where d.series_id = any (series_ids) and s.series_id = any (series_ids)
      and d.ts >= p.since and d.ts < p.until and (against = candidate or against is null and candidate is null)
  ), kept as (
    -- A busy gate's audits never end, and the latest say most about the present.
    select part, unnest(case when is_audit then (array_agg(place order by place desc))[:3000] else array_agg(place) end) as place
    from placed group by part, is_audit
  ), found as materialized (
    select part, decision_id, place, d.ts, d.probability, d.answer_index, is_audit, scope, drawn_from, own_threshold,
      all_threshold, asked_at, skipped, (select label_index from labels l where l.decision_id = d.decision_id)
    from kept join draws d using (place)
  ), volumes as materialized (
    select section, decisions from section_volumes(question, since, until, projects, model)
  )
  select section, decision_id, place, probability, answer_index, is_audit, scope, own_threshold, all_threshold,
    asked_at, skipped, label_index
  from found join question_parts(question, projects, model) parts on coalesce(pool_id::text, series_id::text) = part
  where (scope in (question, question_name, question_id) or scope like '%*%')
    -- An old sample of what is now a small part of the traffic says little about the rest.
    and case when is_audit or ts > now() - interval '30 days' then true
      else 10 * drawn_from >= (select decisions from volumes v where v.section = parts.section) end;
end $$;

COMMENT ON FUNCTION decilog.section_draws(question text, since timestamp with time zone, until timestamp with time zone, projects text[], model text, candidate text) IS 'The draws and the latest 3,000 audits that speak for each section, with their labels. With a candidate, those drawn against it.';

CREATE FUNCTION decilog.draw_states(question text, since timestamp with time zone, until timestamp with time zone, projects text[], model text, candidate text DEFAULT NULL::text) RETURNS TABLE(section uuid, decision_id uuid, place bigint, probability double precision, answer_index integer, is_audit boolean, scope text, is_asked boolean, label_index integer, is_open boolean, floor_all integer, floor_own integer)
    LANGUAGE sql STABLE
    SET jit TO 'off'
    SET work_mem TO '64MB'
    BEGIN ATOMIC
 WITH drawn AS MATERIALIZED (
          SELECT section_draws.section,
             section_draws.decision_id,
             section_draws.place,
             section_draws.probability,
             section_draws.answer_index,
             section_draws.is_audit,
             section_draws.scope,
             section_draws.own_threshold,
             section_draws.all_threshold,
             section_draws.asked_at,
             section_draws.label_index,
             decilog.probability_bin(section_draws.probability) AS bin,
             ((section_draws.label_index IS NOT NULL) OR section_draws.skipped) AS is_answered
            FROM decilog.section_draws(draw_states.question, draw_states.since, draw_states.until, draw_states.projects, draw_states.model, draw_states.candidate) section_draws(section, decision_id, place, probability, answer_index, is_audit, scope, own_threshold, all_threshold, asked_at, skipped, label_index)
         ), leads AS (
          SELECT drawn.section,
             drawn.is_audit,
             drawn.scope,
             drawn.asked_at,
             drawn.place,
             sum(
                 CASE
                     WHEN drawn.is_answered THEN 1
                     WHEN drawn.is_audit THEN '-99'::integer
                     ELSE '-1'::integer
                 END) OVER (PARTITION BY drawn.section, drawn.is_audit, drawn.scope ORDER BY drawn.asked_at, drawn.place) AS lead
            FROM drawn
           WHERE (drawn.asked_at IS NOT NULL)
         ), frontiers AS MATERIALIZED (
          SELECT DISTINCT ON (leads.section, leads.is_audit, leads.scope) leads.section,
             leads.is_audit,
             leads.scope,
             leads.asked_at AS frontier_at,
             leads.place AS frontier
            FROM leads
           WHERE (leads.lead >= 0)
           ORDER BY leads.section, leads.is_audit, leads.scope, leads.lead DESC, leads.asked_at DESC, leads.place DESC
         ), states AS (
          SELECT drawn.section,
             drawn.decision_id,
             drawn.place,
             drawn.probability,
             drawn.answer_index,
             drawn.is_audit,
             drawn.scope,
             drawn.own_threshold,
             drawn.all_threshold,
             drawn.asked_at,
             drawn.label_index,
             drawn.bin,
             ((NOT drawn.is_answered) AND ((ROW(drawn.asked_at, drawn.place) <= ROW(frontiers.frontier_at, frontiers.frontier)) IS NOT TRUE)) AS is_open
            FROM (drawn
              LEFT JOIN frontiers USING (section, is_audit, scope))
         )
  SELECT states.section,
     states.decision_id,
     states.place,
     states.probability,
     states.answer_index,
     states.is_audit,
     states.scope,
     (states.asked_at IS NOT NULL),
     states.label_index,
     states.is_open,
     GREATEST(
         CASE
             WHEN states.is_audit THEN decilog.audit_floor(states.all_threshold)
             ELSE 0
         END, max((states.bin + 1)) FILTER (WHERE states.is_open) OVER (PARTITION BY states.section, states.is_audit, states.scope ORDER BY states.place)) AS "greatest",
     GREATEST(
         CASE
             WHEN states.is_audit THEN decilog.audit_floor(states.own_threshold)
             ELSE 0
         END, max((states.bin + 1)) FILTER (WHERE states.is_open) OVER (PARTITION BY states.section, states.is_audit, states.scope, states.answer_index ORDER BY states.place)) AS "greatest"
    FROM states;
END;

COMMENT ON FUNCTION decilog.draw_states(question text, since timestamp with time zone, until timestamp with time zone, projects text[], model text, candidate text) IS 'Each draw is labelled, open (nobody has come to it), or else a gap.';

CREATE FUNCTION decilog.against_draws(question text, candidate text, since timestamp with time zone, until timestamp with time zone, projects text[], model text) RETURNS TABLE(section uuid, decision_id uuid, place bigint, label_index integer)
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT DISTINCT ON (draw_states.decision_id) draw_states.section,
     draw_states.decision_id,
     draw_states.place,
     draw_states.label_index
    FROM decilog.draw_states(against_draws.question, against_draws.since, against_draws.until, against_draws.projects, against_draws.model, against_draws.candidate) draw_states(section, decision_id, place, probability, answer_index, is_audit, scope, is_asked, label_index, is_open, floor_all, floor_own)
   WHERE (draw_states.floor_all = 0);
END;

COMMENT ON FUNCTION decilog.against_draws(question text, candidate text, since timestamp with time zone, until timestamp with time zone, projects text[], model text) IS 'A random sample of the disagreements with a candidate, as far as people have got. A null label is a gap.';

CREATE FUNCTION decilog.alias_of(model_alias text, model_requested text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN COALESCE(model_alias, model_requested, ''::text);

COMMENT ON FUNCTION decilog.alias_of(model_alias text, model_requested text) IS 'The name of the model as the caller sent it.';

CREATE FUNCTION decilog.answer_text(type text, definition jsonb, answer_index integer) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE type WHEN 'noul'::text THEN ((answer_index = 0))::text WHEN 'score'::text THEN (answer_index)::text ELSE (((definition -> 'options'::text) -> answer_index) ->> 'value'::text) END;

COMMENT ON FUNCTION decilog.answer_text(type text, definition jsonb, answer_index integer) IS 'An answer as text: true or false, the option, or the level''s index.';

CREATE FUNCTION decilog.bins(histogram numeric) RETURNS TABLE(bin integer, count bigint)
    LANGUAGE sql STABLE STRICT ROWS 20 PARALLEL SAFE
    BEGIN ATOMIC
 SELECT all_bins.bin,
     all_bins.count
    FROM ( SELECT bin.bin,
             (encode(substr(digits.digits, ((length(digits.digits) - (12 * bin.bin)) - 11), 12), 'escape'::text))::bigint AS count
            FROM convert_to((bins.histogram)::text, 'UTF8'::name) digits(digits),
             LATERAL generate_series(0, ((length(digits.digits) - 1) / 12)) bin(bin)) all_bins
   WHERE (all_bins.count > 0);
END;

COMMENT ON FUNCTION decilog.bins(histogram numeric) IS 'The bins of a histogram that are not empty, numbered from 0.';

CREATE FUNCTION decilog.example_wordings(of_id text, max_rows integer) RETURNS TABLE(question_id text, definition jsonb)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
#variable_conflict use_column
begin
  return query
  select question_id, definition from questions where question_id = of_id;
  if found then return; end if;
  return query
  select s.question_id, (select definition from questions q where q.question_id = s.question_id)
  from pools p
  cross join lateral (
    select series_id, question_id from series where pool_id = p.pool_id order by series_id desc limit max_rows
  ) s
  where p.question_id = of_id order by s.series_id desc limit max_rows;
end $$;

COMMENT ON FUNCTION decilog.example_wordings(of_id text, max_rows integer) IS 'The wording with an id, or the newest wordings under a pooled id.';

CREATE FUNCTION decilog.last_answer_bin() RETURNS integer
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN 1000;

COMMENT ON FUNCTION decilog.last_answer_bin() IS 'The bin of decision_hours.answers that holds all further options.';

CREATE FUNCTION decilog.section_tallies(question text, since timestamp with time zone, until timestamp with time zone, step interval, projects text[], model text) RETURNS TABLE(ts timestamp with time zone, section uuid, project text, question_name text, question_id text, type text, model_alias text, model_served text, decisions bigint, delivered bigint, refusals bigint, unpriced bigint, cost_usd double precision, probabilities numeric, answers numeric)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_custom_plan'
    SET work_mem TO '64MB'
    SET enable_nestloop TO 'off'
    AS $$
#variable_conflict use_column
declare
  p record := period(since, until, step);
  -- As constants, the ids let the planner tell a busy question from a rare one.
  pool_ids uuid[];
  series_ids bigint[];
  only_series bigint[];
begin
  select coalesce(array_agg(pool_id) filter (where pool_id is not null), '{}'),
    coalesce(array_agg(series_id) filter (where series_id is not null), '{}')
  into pool_ids, series_ids from question_parts(question, projects, model);
  only_series := case when question is not null and pool_ids = '{}' then series_ids end;

  return query
  select step_of(t.ts, p.step), section, project, question_name, question_id, type, model_alias, model_served,
    decisions, delivered, refusals, unpriced, cost_usd, probabilities, answers
  from (
    select pool_id::text as part, ts, decisions, delivered, refusals, unpriced, cost_usd, probabilities, answers
    from pool_hours where pool_id = any (pool_ids) and ts >= p.hours_since and ts < p.hours_until
    union all
    select series_id::text, ts, decisions, delivered, refusals, unpriced, cost_usd, probabilities, answers
    from decision_hours where series_id = any (series_ids) and ts >= p.hours_since and ts < p.hours_until
    union all
    select case when pool_ids = '{}' or series_id = any (series_ids) then series_id::text
        else (select s.pool_id::text from series s where s.series_id = e.series_id) end,
      ts, decisions, delivered, refusals, unpriced, cost_usd, probabilities, answers
    from (values (p.since, p.hours_since), (p.hours_until, p.until)) ends (first, last)
    cross join lateral decision_tallies_between(first, last, p.step, only_series) e
    where first < last
  ) t
  join question_parts(question, projects, model) parts on coalesce(parts.pool_id::text, parts.series_id::text) = t.part;
end $$;

COMMENT ON FUNCTION decilog.section_tallies(question text, since timestamp with time zone, until timestamp with time zone, step interval, projects text[], model text) IS 'The rows to add up for a period''s decisions.';

CREATE FUNCTION decilog.shared_answer(question_id text, type text, answer_index integer) RETURNS text
    LANGUAGE sql STABLE
    RETURN CASE WHEN (type <> 'choice'::text) THEN decilog.answer_text(type, NULL::jsonb, answer_index) ELSE (SELECT min(answer.answer) AS min FROM decilog.example_wordings(shared_answer.question_id, 20) example_wordings(question_id, definition), LATERAL decilog.answer_text(shared_answer.type, example_wordings.definition, shared_answer.answer_index) answer(answer) HAVING ((min(answer.answer) = max(answer.answer)) AND (count(answer.answer) = count(*)))) END;

COMMENT ON FUNCTION decilog.shared_answer(question_id text, type text, answer_index integer) IS 'An answer as text, or null where pooled wordings have different options in its place.';

CREATE FUNCTION decilog.answer_mix(question text, since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, step interval DEFAULT NULL::interval, projects text[] DEFAULT NULL::text[], model text DEFAULT NULL::text) RETURNS TABLE(ts timestamp with time zone, project text, question_id text, model_served text, answer_index integer, answer text, decisions bigint, share double precision, question_name text, section uuid)
    LANGUAGE sql STABLE
    SET jit TO 'off'
    SET enable_nestloop TO 'off'
    BEGIN ATOMIC
 WITH counts AS MATERIALIZED (
          SELECT t.ts,
             t.section,
             t.project,
             t.question_name,
             t.question_id,
             t.type,
             t.model_served,
             t.answered,
             bins.bin,
             bins.count
            FROM (( SELECT section_tallies.ts,
                     section_tallies.section,
                     section_tallies.project,
                     section_tallies.question_name,
                     section_tallies.question_id,
                     section_tallies.type,
                     section_tallies.model_served,
                     sum(section_tallies.answers) AS answers,
                     sum((section_tallies.delivered - section_tallies.refusals)) AS answered
                    FROM decilog.section_tallies(answer_mix.question, answer_mix.since, answer_mix.until, answer_mix.step, answer_mix.projects, answer_mix.model) section_tallies(ts, section, project, question_name, question_id, type, model_alias, model_served, decisions, delivered, refusals, unpriced, cost_usd, probabilities, answers)
                   GROUP BY section_tallies.ts, section_tallies.section, section_tallies.project, section_tallies.question_name, section_tallies.question_id, section_tallies.type, section_tallies.model_served) t
              CROSS JOIN LATERAL decilog.bins(t.answers) bins(bin, count))
         ), texts AS MATERIALIZED (
          SELECT counts_1.question_id,
             counts_1.bin,
                 CASE
                     WHEN (counts_1.bin < decilog.last_answer_bin()) THEN decilog.shared_answer(counts_1.question_id, counts_1.type, counts_1.bin)
                     ELSE NULL::text
                 END AS answer
            FROM counts counts_1
           GROUP BY counts_1.question_id, counts_1.type, counts_1.bin
         )
  SELECT counts.ts,
     counts.project,
     counts.question_id,
     counts.model_served,
     counts.bin,
     texts.answer,
     counts.count,
     ((counts.count)::double precision / (counts.answered)::double precision),
     counts.question_name,
     counts.section
    FROM (counts
      JOIN texts USING (question_id, bin))
   ORDER BY counts.ts, counts.project, counts.question_id, counts.model_served, counts.question_name, counts.bin;
END;

COMMENT ON FUNCTION decilog.answer_mix(question text, since timestamp with time zone, until timestamp with time zone, step interval, projects text[], model text) IS 'How often each answer was the likeliest, for each step and section.';

CREATE FUNCTION decilog.label_index(type text, definition jsonb, label jsonb) RETURNS integer
    LANGUAGE plpgsql STABLE PARALLEL SAFE
    AS $_$
begin
  if type = 'noul' then
    return case label when 'true' then 0 when 'false' then 1 end;
  elsif type = 'score' then
    return case when jsonb_typeof(label) = 'number' then
      case when label::numeric % 1 = 0 and label::numeric between 0 and jsonb_array_length(definition -> 'levels') - 1
        then label::integer end
    end;
  end if;
  if definition ? 'hidden' or label #>> '{}' ~ '^[0-9a-f]{32}$' then
    return decilog.hidden_label_index(definition, label);
  end if;
  -- The option 1 and the option "1" may both exist; where only one does, either spelling names it.
  return (
    select place - 1 from jsonb_array_elements(definition -> 'options') with ordinality as options (option, place)
    where option ->> 'value' = label #>> '{}' order by option -> 'value' = label desc, place limit 1
  );
end $_$;

COMMENT ON FUNCTION decilog.label_index(type text, definition jsonb, label jsonb) IS 'The index of the answer that a label names, or null if it does not fit the question.';

CREATE FUNCTION decilog.answer_position(type text, definition jsonb, name text) RETURNS integer
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN decilog.label_index(type, definition, CASE WHEN ((type <> 'choice'::text) AND (name ~ '^(true|false|0|[1-9][0-9]{0,8})$'::text)) THEN (name)::jsonb ELSE to_jsonb(name) END);

COMMENT ON FUNCTION decilog.answer_position(type text, definition jsonb, name text) IS 'The position of the answer with this text, or null if the wording lacks it.';

CREATE FUNCTION decilog.psi(baseline bigint[], recent bigint[]) RETURNS double precision
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (SELECT sum(((shares.actual - shares.expected) * ln((shares.actual / shares.expected)))) AS sum FROM (SELECT (((counts.was)::double precision + (0.5)::double precision) / sum(((counts.was)::double precision + (0.5)::double precision)) OVER ()) AS expected, (((counts.now)::double precision + (0.5)::double precision) / sum(((counts.now)::double precision + (0.5)::double precision)) OVER ()) AS actual FROM UNNEST(psi.baseline, psi.recent) counts(was, now)) shares);

COMMENT ON FUNCTION decilog.psi(baseline bigint[], recent bigint[]) IS 'The population stability index of two lists of counts, with 0.5 added to each count.';

CREATE FUNCTION decilog.answer_psi(baseline numeric, recent numeric) RETURNS double precision
    LANGUAGE sql STABLE STRICT PARALLEL SAFE
    RETURN (SELECT decilog.psi(array_agg(categories.was), array_agg(categories.now)) AS psi FROM (SELECT (sum(counts.was))::bigint AS was, (sum(counts.now))::bigint AS now FROM ((SELECT NULL::integer AS bin, 0 AS was, 0 AS now UNION ALL SELECT bins.bin, bins.count, 0 FROM decilog.bins(answer_psi.baseline) bins(bin, count) UNION ALL SELECT bins.bin, 0, bins.count FROM decilog.bins(answer_psi.recent) bins(bin, count)) counts LEFT JOIN (SELECT bins.bin FROM decilog.bins(answer_psi.baseline) bins(bin, count) ORDER BY bins.count DESC, bins.bin LIMIT 9) commonest USING (bin)) GROUP BY commonest.bin) categories);

COMMENT ON FUNCTION decilog.answer_psi(baseline numeric, recent numeric) IS 'PSI of two histograms of answers, over the baseline''s nine commonest and "other".';

CREATE TABLE decilog.questions (
    question_id text NOT NULL,
    type text NOT NULL,
    definition jsonb NOT NULL
);
ALTER TABLE ONLY decilog.questions ALTER COLUMN definition SET STATISTICS 0;

COMMENT ON TABLE decilog.questions IS 'One row for each distinct wording of a question.';

COMMENT ON COLUMN decilog.questions.question_id IS 'q_ and 32 hex digits of the SHA-256 of the canonical definition.';

COMMENT ON COLUMN decilog.questions.type IS 'noul, choice or score.';

COMMENT ON COLUMN decilog.questions.definition IS 'question/1: the instructions, and the options or levels in order.';

CREATE TABLE decilog.series (
    series_id bigint NOT NULL,
    fingerprint uuid,
    project text NOT NULL,
    question_id text NOT NULL,
    question_name text,
    type text NOT NULL,
    model_alias text NOT NULL,
    model_served text,
    pool_id uuid,
    template uuid,
    first_asked timestamp with time zone,
    place integer,
    is_sorted boolean DEFAULT false NOT NULL
);
ALTER TABLE ONLY decilog.series ALTER COLUMN question_name SET STATISTICS 0;

COMMENT ON TABLE decilog.series IS 'What a decision shares with others of its kind, stored once: project, question and model.';

COMMENT ON COLUMN decilog.series.fingerprint IS 'A hash of the descriptive columns, which together may be too long to index.';

COMMENT ON COLUMN decilog.series.model_alias IS 'The model name as sent: empty if absent, the repository if in-process.';

COMMENT ON COLUMN decilog.series.template IS 'Equal for series whose names and wordings differ only by numbers.';

COMMENT ON COLUMN decilog.series.first_asked IS 'In the batch that stored it. It orders the versions that began in the same hour.';

COMMENT ON COLUMN decilog.series.place IS 'Its position, from 0, in the call that first asked it: where to look first in another.';

COMMENT ON COLUMN decilog.series.is_sorted IS 'Whether pool_id has been worked out.';

CREATE FUNCTION decilog.answer_table(pairs decilog.pair[]) RETURNS jsonb
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT COALESCE(jsonb_agg(cell.*), '[]'::jsonb) AS "coalesce"
    FROM ( SELECT decilog.answer_text(s.type, q.definition, c.model_answer) AS model_answer,
             decilog.answer_text(s.type, q.definition, c.candidate_answer) AS candidate_answer,
             sum(c.count) AS pairs
            FROM ((( SELECT unnest.series_id,
                     unnest.model_answer,
                     unnest.candidate_answer,
                     count(*) AS count
                    FROM unnest(answer_table.pairs) unnest(section, candidate, decision_id, candidate_id, ts, series_id, model_answer, candidate_answer, model_probability, candidate_probability, failed, is_shadow)
                   WHERE ((unnest.model_answer IS NOT NULL) AND (unnest.candidate_answer IS NOT NULL))
                   GROUP BY unnest.series_id, unnest.model_answer, unnest.candidate_answer) c
              JOIN decilog.series s USING (series_id))
              LEFT JOIN decilog.questions q USING (question_id))
           GROUP BY (decilog.answer_text(s.type, q.definition, c.model_answer)), (decilog.answer_text(s.type, q.definition, c.candidate_answer))
           ORDER BY (sum(c.count)) DESC, (decilog.answer_text(s.type, q.definition, c.model_answer)), (decilog.answer_text(s.type, q.definition, c.candidate_answer))
          LIMIT 100) cell;
END;

COMMENT ON FUNCTION decilog.answer_table(pairs decilog.pair[]) IS 'Who said what: the 100 commonest pairs of answers.';

CREATE FUNCTION decilog.answer_volumes(question text, since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, projects text[] DEFAULT NULL::text[], model text DEFAULT NULL::text, only_sections uuid[] DEFAULT NULL::uuid[]) RETURNS TABLE(section uuid, answer_index integer, bin integer, low double precision, decisions bigint)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
#variable_conflict use_column
declare
  p record := period(since, until, null);
  part record;
  series_ids bigint[];
begin
  for part in
    select section, greatest(min(ts) filter (where later < 50000), p.since) as since, sum(probabilities) as probabilities
    from (
      select section, ts, probabilities, sum(decisions) over (partition by section order by ts desc rows unbounded preceding) - decisions as later
      from section_tallies(question, since, until, '1 hour', projects, model)
    ) hours where only_sections is null or section = any (only_sections) group by section
  loop
    series_ids := array(select series_id from question_series(question, projects, model) where section = part.section);
    return query
    with latest as materialized (
      select answer_index, probability_bin(probability) as bin, count(*) as seen from decision_rows
      where series_id = any (series_ids) and ts >= part.since and ts < p.until and probability is not null
      group by 1, 2
    )
    select part.section, answer_index, bin, bin_floor(bin), round(count * seen / sum(seen) over (partition by bin))::bigint
    from latest join bins(part.probabilities) using (bin);
  end loop;
end $$;

COMMENT ON FUNCTION decilog.answer_volumes(question text, since timestamp with time zone, until timestamp with time zone, projects text[], model text, only_sections uuid[]) IS 'How many decisions gave each answer in each bin of probability; beyond 50,000 decisions, an estimate.';

CREATE FUNCTION decilog.answers_in(packed text, decisions text[]) RETURNS text[]
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN (packed IS NULL) THEN (decisions)[:][5:7] ELSE decisions END;

COMMENT ON FUNCTION decilog.answers_in(packed text, decisions text[]) IS 'For each decision of a record: its probabilities, answer_index and probability.';

CREATE FUNCTION decilog.as_words(content text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((chr(30) || regexp_replace(regexp_replace(lower(content), (('(\s|'::text || convert_from('\xc2a0'::bytea, 'UTF8'::name)) || ')+'::text), ' '::text, 'g'::text), '[\x01-/:-@[-`{-~\u2000-\u206f\u3000-\u3003]|«|»|¿|¡'::text, ((chr(30) || '\&'::text) || chr(30)), 'g'::text)) || chr(30));

COMMENT ON FUNCTION decilog.as_words(content text) IS 'A text in lower case, with single spaces and with a mark at each edge of each word.';

CREATE FUNCTION decilog.count_in_bins(histogram numeric, low integer, high integer DEFAULT NULL::integer) RETURNS bigint
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN (SELECT COALESCE(sum(bins.count), (0)::numeric) AS "coalesce" FROM decilog.bins(count_in_bins.histogram) bins(bin, count) WHERE ((bins.bin >= count_in_bins.low) AND ((bins.bin < count_in_bins.high) OR (count_in_bins.high IS NULL))));

COMMENT ON FUNCTION decilog.count_in_bins(histogram numeric, low integer, high integer) IS 'The count of a histogram from one bin up to, but not including, another.';

CREATE FUNCTION decilog.section_labels(question text, since timestamp with time zone, until timestamp with time zone, projects text[], model text, only_random boolean DEFAULT false) RETURNS TABLE(section uuid, project text, question_name text, question_id text, type text, model_served text, wording_id text, decision_id uuid, ts timestamp with time zone, series_id bigint, probability double precision, answer_index integer, label_index integer, correct boolean, brier double precision, log_loss double precision, source text, observed_at timestamp with time zone, random boolean)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_custom_plan'
    SET work_mem TO '64MB'
    AS $$
#variable_conflict use_column
declare
  p record := period(since, until, null);
  pool_ids uuid[];
  series_ids bigint[];
begin
  select coalesce(array_agg(pool_id) filter (where pool_id is not null), '{}'),
    coalesce(array_agg(series_id) filter (where series_id is not null), '{}')
  into pool_ids, series_ids from question_parts(question, projects, model);

  return query
  with labelled as materialized (
    select case when s.pool_id = any (pool_ids) then s.pool_id::text else series_id::text end as part,
      s.question_id as wording_id, decision_id, ts, series_id, probability, answer_index, label_index, correct, brier,
      log_loss, source, observed_at, is_random
    from labels l join series s using (series_id)
    where (s.pool_id = any (pool_ids) or series_id = any (series_ids))
      and l.ts >= p.since and l.ts < p.until and l.correct is not null and (is_random or not only_random)
  )
  select section, project, question_name, question_id, type, model_served, wording_id, decision_id, ts, l.series_id,
    probability, answer_index, label_index, correct, brier, log_loss, source, observed_at, is_random
  from labelled l
  join question_parts(question, projects, model) parts on coalesce(parts.pool_id::text, parts.series_id::text) = l.part;
end $$;

COMMENT ON FUNCTION decilog.section_labels(question text, since timestamp with time zone, until timestamp with time zone, projects text[], model text, only_random boolean) IS 'The labelled decisions of a period, without refusals.';

CREATE FUNCTION decilog.section_volumes(question text, since timestamp with time zone, until timestamp with time zone, projects text[], model text) RETURNS TABLE(section uuid, project text, question_name text, question_id text, type text, model_served text, decisions bigint, delivered bigint, answered bigint, probabilities numeric)
    LANGUAGE sql STABLE
    SET jit TO 'off'
    BEGIN ATOMIC
 SELECT section_tallies.section,
     section_tallies.project,
     section_tallies.question_name,
     section_tallies.question_id,
     min(section_tallies.type) AS min,
     section_tallies.model_served,
     sum(section_tallies.decisions) AS sum,
     sum(section_tallies.delivered) AS sum,
     sum((section_tallies.delivered - section_tallies.refusals)) AS sum,
     sum(section_tallies.probabilities) AS sum
    FROM decilog.section_tallies(section_volumes.question, section_volumes.since, section_volumes.until, NULL::interval, section_volumes.projects, section_volumes.model) section_tallies(ts, section, project, question_name, question_id, type, model_alias, model_served, decisions, delivered, refusals, unpriced, cost_usd, probabilities, answers)
   GROUP BY section_tallies.section, section_tallies.project, section_tallies.question_name, section_tallies.question_id, section_tallies.model_served;
END;

COMMENT ON FUNCTION decilog.section_volumes(question text, since timestamp with time zone, until timestamp with time zone, projects text[], model text) IS 'Each section''s decisions, with the histogram of probability of the answers that reached the app.';

CREATE TABLE decilog.draws (
    place bigint NOT NULL,
    decision_id uuid NOT NULL,
    ts timestamp with time zone NOT NULL,
    series_id bigint NOT NULL,
    probability double precision NOT NULL,
    answer_index integer NOT NULL,
    is_audit boolean DEFAULT false NOT NULL,
    scope text NOT NULL,
    against text,
    drawn_from bigint,
    own_threshold double precision,
    all_threshold double precision,
    asked_at timestamp with time zone,
    skipped boolean DEFAULT false NOT NULL,
    reviewer text,
    leased_until timestamp with time zone
);
ALTER TABLE ONLY decilog.draws ALTER COLUMN scope SET STATISTICS 0;

COMMENT ON TABLE decilog.draws IS 'Decisions in a random order, of which some were asked to be labelled, and the gate''s audits.';

COMMENT ON COLUMN decilog.draws.place IS 'The order. Only its unbroken start is a random sample.';

COMMENT ON COLUMN decilog.draws.scope IS 'The question as it was named for the draw. A draw from one member does not speak for its family.';

COMMENT ON COLUMN decilog.draws.against IS 'The candidate model, if only disagreements with it could be drawn.';

COMMENT ON COLUMN decilog.draws.drawn_from IS 'How many decisions the section had at the time. Null for an audit.';

COMMENT ON COLUMN decilog.draws.own_threshold IS 'For an audit, the gate''s threshold for its answer.';

COMMENT ON COLUMN decilog.draws.all_threshold IS 'For an audit, the threshold above which any answer could be audited, if there is one.';

COMMENT ON COLUMN decilog.draws.asked_at IS 'When its label was asked for. Null while that label would not help.';

COMMENT ON COLUMN decilog.draws.skipped IS 'A reviewer could not tell.';

COMMENT ON COLUMN decilog.draws.reviewer IS 'With leased_until, the browser that is being shown it.';

CREATE TABLE decilog.labels (
    decision_id uuid NOT NULL,
    ts timestamp with time zone NOT NULL,
    series_id bigint NOT NULL,
    label_index integer NOT NULL,
    by_reference boolean NOT NULL,
    correct boolean,
    probability double precision,
    brier double precision,
    log_loss double precision,
    answer_index integer,
    source text,
    observed_at timestamp with time zone,
    arrival bigint,
    is_borrowed boolean,
    is_random boolean
);
ALTER TABLE ONLY decilog.labels ALTER COLUMN source SET STATISTICS 0;

COMMENT ON TABLE decilog.labels IS 'For each delivered decision, the outcome that counts and the scores it gives.';

COMMENT ON COLUMN decilog.labels.arrival IS 'That of the outcome that counts, as are source and observed_at.';

COMMENT ON COLUMN decilog.labels.is_random IS 'Some outcome that fits this decision has the source random, even if another one counts.';

CREATE FUNCTION decilog.random_labels(question text, since timestamp with time zone, until timestamp with time zone, projects text[], model text) RETURNS TABLE(section uuid, decision_id uuid, place bigint, probability double precision, answer_index integer, label_index integer, brier double precision, log_loss double precision, floor_all integer, floor_own integer, uniform boolean)
    LANGUAGE sql STABLE
    SET jit TO 'off'
    SET work_mem TO '64MB'
    SET enable_nestloop TO 'off'
    BEGIN ATOMIC
 WITH volumes AS MATERIALIZED (
          SELECT section_volumes.section,
             section_volumes.answered
            FROM decilog.section_volumes(random_labels.question, random_labels.since, random_labels.until, random_labels.projects, random_labels.model) section_volumes(section, project, question_name, question_id, type, model_served, decisions, delivered, answered, probabilities)
         ), received AS MATERIALIZED (
          SELECT section_labels.section,
             section_labels.decision_id,
             section_labels.probability,
             section_labels.answer_index,
             section_labels.label_index,
             section_labels.brier,
             section_labels.log_loss,
             section_labels.random
            FROM decilog.section_labels(random_labels.question, random_labels.since, random_labels.until, random_labels.projects, random_labels.model, only_random => (NOT (EXISTS ( SELECT
                    FROM decilog.labels
                  OFFSET ( SELECT (COALESCE(min(volumes.answered), (1)::bigint) - 1)
                            FROM volumes
                           WHERE (volumes.answered > 0)))))) section_labels(section, project, question_name, question_id, type, model_served, wording_id, decision_id, ts, series_id, probability, answer_index, label_index, correct, brier, log_loss, source, observed_at, random)
         ), complete AS MATERIALIZED (
          SELECT counts.section
            FROM (( SELECT received.section,
                     count(*) AS labelled
                    FROM received
                   GROUP BY received.section) counts
              JOIN volumes USING (section))
           WHERE (counts.labelled >= volumes.answered)
         ), picked AS MATERIALIZED (
          SELECT DISTINCT draws.decision_id
            FROM decilog.draws
           WHERE ((draws.decision_id = ANY (ARRAY( SELECT received.decision_id
                    FROM received
                   WHERE received.random))) AND (draws.asked_at IS NOT NULL))
         ), declared AS MATERIALIZED (
          SELECT received.section,
             received.decision_id,
             received.probability,
             received.answer_index,
             received.label_index,
             received.brier,
             received.log_loss
            FROM (received
              LEFT JOIN picked p USING (decision_id))
           WHERE ((received.section IN ( SELECT complete.section
                    FROM complete)) OR (received.random AND (p.decision_id IS NULL)))
         ), sampled AS (
          SELECT d.section,
             d.decision_id,
             min(d.place) FILTER (WHERE (NOT d.is_audit)) AS place,
             d.probability,
             d.answer_index,
             d.label_index,
             ( SELECT l.brier
                    FROM decilog.labels l
                   WHERE (l.decision_id = d.decision_id)) AS brier,
             ( SELECT l.log_loss
                    FROM decilog.labels l
                   WHERE (l.decision_id = d.decision_id)) AS log_loss,
             min(d.floor_all) AS floor_all,
             min(d.floor_own) AS floor_own
            FROM decilog.draw_states(random_labels.question, random_labels.since, random_labels.until, random_labels.projects, random_labels.model) d(section, decision_id, place, probability, answer_index, is_audit, scope, is_asked, label_index, is_open, floor_all, floor_own)
           WHERE ((NOT d.is_open) AND (d.floor_own <= decilog.probability_bin(d.probability)) AND (NOT (EXISTS ( SELECT
                    FROM declared l
                   WHERE (l.decision_id = d.decision_id)))))
           GROUP BY d.section, d.decision_id, d.probability, d.answer_index, d.label_index
         )
  SELECT declared.section,
     declared.decision_id,
     NULL::bigint,
     declared.probability,
     declared.answer_index,
     declared.label_index,
     declared.brier,
     declared.log_loss,
     0,
     0,
     true
    FROM declared
 UNION ALL
  SELECT sampled.section,
     sampled.decision_id,
     sampled.place,
     sampled.probability,
     sampled.answer_index,
     sampled.label_index,
     sampled.brier,
     sampled.log_loss,
     sampled.floor_all,
     sampled.floor_own,
     (sampled.floor_all = 0)
    FROM sampled;
END;

COMMENT ON FUNCTION decilog.random_labels(question text, since timestamp with time zone, until timestamp with time zone, projects text[], model text) IS 'The labels that may give an estimate or a bound, and the gaps among them (null label). Only a draw has a place.';

CREATE FUNCTION decilog.label_cells(question text, since timestamp with time zone, until timestamp with time zone, projects text[], model text) RETURNS TABLE(section uuid, place bigint, bin integer, answer_index integer, label_index integer, floor_all integer, floor_own integer, labels bigint, stated double precision, brier double precision, log_loss double precision, weight double precision, has_estimate boolean)
    LANGUAGE sql STABLE
    SET jit TO 'off'
    SET work_mem TO '64MB'
    BEGIN ATOMIC
 WITH cells AS MATERIALIZED (
          SELECT random_labels.section,
             random_labels.place,
             decilog.probability_bin(random_labels.probability) AS bin,
             random_labels.answer_index,
             random_labels.label_index,
             random_labels.floor_all,
             random_labels.floor_own,
             count(*) AS labels,
             avg(random_labels.probability) AS stated,
             avg(random_labels.brier) AS brier,
             avg(random_labels.log_loss) AS log_loss
            FROM decilog.random_labels(label_cells.question, label_cells.since, label_cells.until, label_cells.projects, label_cells.model) random_labels(section, decision_id, place, probability, answer_index, label_index, brier, log_loss, floor_all, floor_own, uniform)
           GROUP BY random_labels.section, random_labels.place, (decilog.probability_bin(random_labels.probability)), random_labels.answer_index, random_labels.label_index, random_labels.floor_all, random_labels.floor_own
         ), layers AS (
          SELECT cells_1.section,
                 CASE
                     WHEN (cells_1.floor_all > cells_1.bin) THEN cells_1.answer_index
                     ELSE NULL::integer
                 END AS answer_index,
                 CASE
                     WHEN (cells_1.floor_all > cells_1.bin) THEN cells_1.floor_own
                     ELSE cells_1.floor_all
                 END AS low,
                 CASE
                     WHEN (cells_1.floor_all > cells_1.bin) THEN cells_1.floor_all
                     ELSE NULL::integer
                 END AS high,
             sum(cells_1.labels) AS labels
            FROM cells cells_1
           GROUP BY cells_1.section,
                 CASE
                     WHEN (cells_1.floor_all > cells_1.bin) THEN cells_1.answer_index
                     ELSE NULL::integer
                 END,
                 CASE
                     WHEN (cells_1.floor_all > cells_1.bin) THEN cells_1.floor_own
                     ELSE cells_1.floor_all
                 END,
                 CASE
                     WHEN (cells_1.floor_all > cells_1.bin) THEN cells_1.floor_all
                     ELSE NULL::integer
                 END
         ), by_answer AS MATERIALIZED (
          SELECT answer_volumes.section,
             answer_volumes.answer_index,
             answer_volumes.bin,
             answer_volumes.decisions
            FROM decilog.answer_volumes(label_cells.question, label_cells.since, label_cells.until, label_cells.projects, label_cells.model, ARRAY( SELECT layers.section
                    FROM layers
                   WHERE (layers.answer_index IS NOT NULL))) answer_volumes(section, answer_index, bin, low, decisions)
         ), rates AS MATERIALIZED (
          SELECT l.section,
             l.answer_index,
             l.low,
             l.high,
             l.labels,
             ((l.answer_index IS NULL) AND (decilog.count_in_bins(section_volumes.probabilities, 0, l.low) = 0)) AS covers_all,
             ((l.labels)::double precision / (GREATEST(l.labels,
                 CASE
                     WHEN (l.answer_index IS NULL) THEN (decilog.count_in_bins(section_volumes.probabilities, l.low))::numeric
                     ELSE ( SELECT sum(a.decisions) AS sum
                        FROM by_answer a
                       WHERE (((a.section = l.section) AND (a.answer_index = l.answer_index)) AND (a.bin >= l.low) AND (a.bin < l.high)))
                 END))::double precision) AS rate
            FROM (layers l
              JOIN decilog.section_volumes(label_cells.question, label_cells.since, label_cells.until, label_cells.projects, label_cells.model) section_volumes(section, project, question_name, question_id, type, model_served, decisions, delivered, answered, probabilities) USING (section))
         ), weights AS MATERIALIZED (
          SELECT c.section,
             c.bin,
             c.answer_index,
             (sum(r.rate) FILTER (WHERE r.covers_all) / sum(r.rate)) AS weight,
             sum(r.labels) FILTER (WHERE r.covers_all) AS base
            FROM (( SELECT DISTINCT cells_1.section,
                     cells_1.bin,
                     cells_1.answer_index
                    FROM cells cells_1) c
              JOIN rates r USING (section))
           WHERE ((c.bin >= r.low) AND ((r.answer_index IS NULL) OR ((r.answer_index = c.answer_index) AND (c.bin < r.high))))
           GROUP BY c.section, c.bin, c.answer_index
         )
  SELECT cells.section,
     cells.place,
     cells.bin,
     cells.answer_index,
     cells.label_index,
     cells.floor_all,
     cells.floor_own,
     cells.labels,
     cells.stated,
     cells.brier,
     cells.log_loss,
     weights.weight,
     COALESCE(((weights.base >= LEAST((20)::numeric, sum(cells.labels) OVER whole)) AND (sum((((cells.labels)::double precision * weights.weight) * (((cells.label_index IS NULL))::integer)::double precision)) OVER whole <= ((0.1)::double precision * sum(((cells.labels)::double precision * weights.weight)) OVER whole))), false) AS "coalesce"
    FROM (cells
      JOIN weights USING (section, bin, answer_index))
   WINDOW whole AS (PARTITION BY cells.section);
END;

COMMENT ON FUNCTION decilog.label_cells(question text, since timestamp with time zone, until timestamp with time zone, projects text[], model text) IS 'Random labels counted by kind. The weight is at most 1, and null unless every decision could have been drawn.';

CREATE FUNCTION decilog.looseness(others double precision, total double precision, max_error double precision, automated_share double precision, OUT is_loose boolean, OUT more_labels bigint) RETURNS record
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    BEGIN ATOMIC
 SELECT (l.looks_loose AND ((looseness.total >= (100)::double precision) OR (share_interval.high <= looseness.max_error))),
         CASE
             WHEN (((looseness.max_error >= share_interval.low) AND (looseness.max_error <= share_interval.high)) AND (looseness.total < (500)::double precision) AND (l.looks_loose OR (looseness.automated_share >= (0.9)::double precision))) THEN ceil(((
             CASE
                 WHEN (looseness.total < (100)::double precision) THEN 100
                 ELSE 500
             END)::double precision - looseness.total))
             ELSE NULL::double precision
         END AS "case"
    FROM decilog.share_interval(looseness.others, looseness.total) share_interval(low, high),
     LATERAL ( SELECT (looseness.others <= (looseness.max_error * looseness.total)) AS "?column?") l(looks_loose);
END;

COMMENT ON FUNCTION decilog.looseness(others double precision, total double precision, max_error double precision, automated_share double precision, OUT is_loose boolean, OUT more_labels bigint) IS 'Whether giving one answer always would meet a limit, from the labels of other classes; and how many more would tell.';

CREATE FUNCTION decilog.question_parts(question text, projects text[], model text) RETURNS TABLE(pool_id uuid, series_id bigint, section uuid, project text, question_name text, question_id text, type text, model_alias text, model_served text)
    LANGUAGE plpgsql STABLE ROWS 10
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
#variable_conflict use_column
begin
  return query
  with whole_pools as materialized (
    select pool_id, project, question_name, family, question_id, type, model_alias, model_served from pools
    where question is null or question in (question_name, family, question_id)
  ), members as materialized (
    -- One member of a family, or those that a narrower name fits, such as doc1_para_* among doc*_para_*.
    select project, question_name
    from (
      select project, family from pools where family = family_pattern(question)
      except select project, family from whole_pools
    ) families
    join question_names using (project, family)
    where question_name = question or question like '%*%' and is_in_family(question_name, question)
  ), parts as (
    select pool_id, null::bigint as series_id, project, question_name, question_id, type, model_alias, model_served
    from whole_pools
    union all
    select null, series_id, project, question_name, question_id, type, model_alias, model_served from series
    where question_id = question or pool_id is null and (question is null or question_name = question)
    union all
    select null, s.series_id, s.project, question,
      case when p.is_dynamic or s.question_name <> question then p.question_id else s.question_id end,
      s.type, s.model_alias, s.model_served
    from members m join series s using (question_name, project) join pools p using (pool_id) where p.family is not null
  )
  select pool_id, series_id, key_of(row(project, question_name, question_id, model_served)::text), project, question_name,
    question_id, type, model_alias, model_served
  from parts
  where (projects is null or project = any (projects)) and (model is null or model_served = model);
end $$;

COMMENT ON FUNCTION decilog.question_parts(question text, projects text[], model text) IS 'The whole pools and the single series that a name, a family, a member or an id selects.';

CREATE FUNCTION decilog.named_answers(question text, names text[], projects text[] DEFAULT NULL::text[], model text DEFAULT NULL::text) RETURNS TABLE(section uuid, answer text, answer_index integer)
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT sections.section,
     name.name,
         CASE
             WHEN ((count(DISTINCT index.index) = 1) AND (count(index.index) = count(*))) THEN min(index.index)
             ELSE NULL::integer
         END AS "case"
    FROM ( SELECT DISTINCT question_parts.section,
             question_parts.question_id,
             question_parts.type
            FROM decilog.question_parts(named_answers.question, named_answers.projects, named_answers.model) question_parts(pool_id, series_id, section, project, question_name, question_id, type, model_alias, model_served)) sections,
     LATERAL decilog.example_wordings(sections.question_id, 20) example_wordings(question_id, definition),
     unnest(named_answers.names) name(name),
     LATERAL decilog.answer_position(sections.type, example_wordings.definition, name.name) index(index)
   GROUP BY sections.section, name.name;
END;

COMMENT ON FUNCTION decilog.named_answers(question text, names text[], projects text[], model text) IS 'The position that each of these answers has in each section.';

CREATE FUNCTION decilog.best_thresholds(question text, limits jsonb, since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, projects text[] DEFAULT NULL::text[], model text DEFAULT NULL::text) RETURNS TABLE(project text, question_id text, model_served text, answer text, answer_index integer, max_error double precision, verdict text, threshold double precision, automated_share double precision, error_bound double precision, more_labels bigint, gaps bigint, error_rate double precision, next_threshold double precision, next_share double precision, next_labels bigint, plain_labels bigint, question_name text, type text, section uuid)
    LANGUAGE sql STABLE
    SET jit TO 'off'
    SET work_mem TO '64MB'
    BEGIN ATOMIC
 WITH cells AS MATERIALIZED (
          SELECT label_cells.section,
             label_cells.place,
             label_cells.bin,
             label_cells.answer_index,
             label_cells.label_index,
             label_cells.floor_all,
             label_cells.floor_own,
             label_cells.labels,
             label_cells.weight,
             label_cells.has_estimate
            FROM decilog.label_cells(best_thresholds.question, best_thresholds.since, best_thresholds.until, best_thresholds.projects, best_thresholds.model) label_cells(section, place, bin, answer_index, label_index, floor_all, floor_own, labels, stated, brier, log_loss, weight, has_estimate)
         ), goals AS MATERIALIZED (
          SELECT given.answer,
             LEAST(GREATEST((given.share)::double precision, (0.000000001)::double precision), (((1)::numeric - 0.000000001))::double precision) AS max_error
            FROM ( SELECT NULL::text AS "?column?",
                     best_thresholds.limits AS limits
                   WHERE (jsonb_typeof(best_thresholds.limits) = 'number'::text)
                 UNION ALL
                  SELECT jsonb_each.key,
                     jsonb_each.value
                    FROM jsonb_each(
                         CASE
                             WHEN (jsonb_typeof(best_thresholds.limits) = 'object'::text) THEN best_thresholds.limits
                             ELSE NULL::jsonb
                         END) jsonb_each(key, value)) given(answer, share)
         ), named AS MATERIALIZED (
          SELECT named_answers.section,
             named_answers.answer,
             named_answers.answer_index
            FROM decilog.named_answers(best_thresholds.question, ARRAY( SELECT goals.answer
                    FROM goals), best_thresholds.projects, best_thresholds.model) named_answers(section, answer, answer_index)
           WHERE (jsonb_typeof(best_thresholds.limits) = 'object'::text)
         ), by_answer AS MATERIALIZED (
          SELECT answer_volumes.section,
             answer_volumes.answer_index,
             sum(((answer_volumes.decisions)::numeric * decilog.one_in(answer_volumes.bin))) AS volumes
            FROM decilog.answer_volumes(best_thresholds.question, best_thresholds.since, best_thresholds.until, best_thresholds.projects, best_thresholds.model) answer_volumes(section, answer_index, bin, low, decisions)
           WHERE (jsonb_typeof(best_thresholds.limits) = 'object'::text)
           GROUP BY answer_volumes.section, answer_volumes.answer_index
         ), samples AS (
          SELECT c_1.section,
             n_1.answer,
             count(c_1.label_index) AS random_labels,
             array_agg(ROW(c_1.place, c_1.bin,
                 CASE
                     WHEN (n_1.answer IS NULL) THEN c_1.floor_all
                     ELSE c_1.floor_own
                 END, c_1.labels, (c_1.labels * (((c_1.answer_index <> c_1.label_index) IS TRUE))::integer), (c_1.labels * ((c_1.label_index IS NULL))::integer))::decilog.tested_labels) FILTER (WHERE ((n_1.answer IS NULL) OR (c_1.answer_index = n_1.answer_index))) AS sample
            FROM (cells c_1
              LEFT JOIN named n_1 USING (section))
           GROUP BY c_1.section, n_1.answer
         ), classes AS (
          SELECT c_1.section,
             named.answer,
             sum(c_1.weight) AS total,
             (sum(c_1.weight) - COALESCE(max(c_1.weight) FILTER (WHERE ((named.answer IS NULL) OR (c_1.label_index = named.answer_index))), (0)::double precision)) AS others
            FROM (( SELECT cells.section,
                     cells.label_index,
                     sum(((cells.labels)::double precision * cells.weight)) AS weight
                    FROM cells
                   WHERE (cells.has_estimate AND (cells.label_index IS NOT NULL))
                   GROUP BY cells.section, cells.label_index) c_1
              LEFT JOIN named USING (section))
           GROUP BY c_1.section, named.answer
         )
  SELECT v.project,
     v.question_id,
     v.model_served,
     g.answer,
     n.answer_index,
     g.max_error,
     f.final,
         CASE
             WHEN p.is_possible THEN t.threshold
             ELSE NULL::double precision
         END AS "case",
         CASE
             WHEN p.is_possible THEN ((t.automated)::double precision / (v.delivered)::double precision)
             ELSE NULL::double precision
         END AS "case",
         CASE
             WHEN p.is_possible THEN t.error_bound
             ELSE NULL::double precision
         END AS "case",
         CASE
             WHEN loose.is_loose THEN NULL::bigint
             WHEN ((f.final <> t.verdict) AND (t.verdict = 'found'::text)) THEN loose.more_labels
             ELSE t.more_labels
         END AS more_labels,
     COALESCE(t.gaps, (0)::bigint) AS "coalesce",
     t.error_rate,
     t.next_threshold,
     ((t.next_automated)::double precision / (v.delivered)::double precision),
     t.next_labels,
     loose.more_labels,
     v.question_name,
     v.type,
     v.section
    FROM (((((((((decilog.section_volumes(best_thresholds.question, best_thresholds.since, best_thresholds.until, best_thresholds.projects, best_thresholds.model) v(section, project, question_name, question_id, type, model_served, decisions, delivered, answered, probabilities)
      CROSS JOIN goals g)
      LEFT JOIN named n ON (((n.section = v.section) AND (n.answer = g.answer))))
      LEFT JOIN by_answer a ON (((a.section = v.section) AND (a.answer_index = n.answer_index))))
      LEFT JOIN samples s ON (((s.section = v.section) AND (NOT (s.answer IS DISTINCT FROM g.answer)))))
      LEFT JOIN classes c ON (((c.section = v.section) AND (NOT (c.answer IS DISTINCT FROM g.answer)))))
      LEFT JOIN LATERAL decilog.search_thresholds(
         CASE
             WHEN (g.answer IS NULL) THEN v.probabilities
             ELSE a.volumes
         END, s.sample, g.max_error, ((0.05 / (( SELECT count(*) AS count
            FROM goals))::numeric))::double precision) t(verdict, threshold, automated, gaps, error_rate, error_bound, more_labels, next_threshold, next_automated, next_labels) ON (true))
      CROSS JOIN LATERAL decilog.looseness(c.others, c.total, g.max_error, ((t.automated)::double precision / (v.delivered)::double precision)) loose(is_loose, more_labels))
      CROSS JOIN LATERAL ( SELECT
                 CASE
                     WHEN (COALESCE(s.random_labels, (0)::bigint) = 0) THEN 'needs_sample'::text
                     WHEN loose.is_loose THEN 'limit_too_loose'::text
                     WHEN ((t.verdict IS NULL) OR ((t.verdict = 'found'::text) AND (loose.more_labels > 0))) THEN 'needs_labels'::text
                     ELSE t.verdict
                 END AS verdict) f(final))
      CROSS JOIN LATERAL ( SELECT (f.final = ANY (ARRAY['found'::text, 'needs_labels'::text])) AS "?column?") p(is_possible))
   ORDER BY v.project, v.question_id, v.model_served, v.section, g.answer;
END;

COMMENT ON FUNCTION decilog.best_thresholds(question text, limits jsonb, since timestamp with time zone, until timestamp with time zone, projects text[], model text) IS 'best_threshold, for one limit or a JSON object with one for each named answer, and where labels would help next.';

CREATE FUNCTION decilog.best_threshold(question text, max_error double precision, since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, projects text[] DEFAULT NULL::text[], model text DEFAULT NULL::text) RETURNS TABLE(project text, question_id text, model_served text, verdict text, threshold double precision, automated_share double precision, error_bound double precision, more_labels bigint)
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT best_thresholds.project,
     best_thresholds.question_id,
     best_thresholds.model_served,
     best_thresholds.verdict,
     best_thresholds.threshold,
     best_thresholds.automated_share,
     best_thresholds.error_bound,
     best_thresholds.more_labels
    FROM decilog.best_thresholds(best_threshold.question, to_jsonb(best_threshold.max_error), best_threshold.since, best_threshold.until, best_threshold.projects, best_threshold.model) best_thresholds(project, question_id, model_served, answer, answer_index, max_error, verdict, threshold, automated_share, error_bound, more_labels, gaps, error_rate, next_threshold, next_share, next_labels, plain_labels, question_name, type, section);
END;

COMMENT ON FUNCTION decilog.best_threshold(question text, max_error double precision, since timestamp with time zone, until timestamp with time zone, projects text[], model text) IS 'The threshold that automates most while its error is within max_error with 95% confidence, or why there is none yet.';

CREATE FUNCTION decilog.bin_latency(bin integer) RETURNS double precision
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((0.01)::double precision * ((1.04)::double precision ^ (bin)::double precision));

COMMENT ON FUNCTION decilog.bin_latency(bin integer) IS 'The latency in the middle of a bin, in milliseconds.';

CREATE FUNCTION decilog.call_ids_with(external_refs text[]) RETURNS uuid[]
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_custom_plan'
    SET enable_seqscan TO 'off'
    AS $$
begin
  return array(select request_id from request_rows where external_ref = any (external_refs));
end $$;

COMMENT ON FUNCTION decilog.call_ids_with(external_refs text[]) IS 'The ids of the calls with these references.';

CREATE TABLE decilog.request_rows (
    request_id uuid NOT NULL,
    ts timestamp with time zone NOT NULL,
    latency_ms double precision,
    cost_usd double precision,
    reported_cost_usd double precision,
    input_tokens bigint,
    cached_tokens bigint,
    cache_write_tokens bigint,
    output_tokens bigint,
    billed_decisions bigint,
    question_count integer NOT NULL,
    delivered boolean NOT NULL,
    project text NOT NULL,
    upstream text NOT NULL,
    format text NOT NULL,
    model_requested text,
    model_served text,
    model_alias text,
    key_name text,
    cost_source text,
    state_hash bytea,
    upstream_request_id text,
    external_ref text,
    tags jsonb,
    cache_write_1h_tokens bigint,
    shadow_of uuid,
    tags_erased boolean,
    kind text,
    unread text,
    service_tier text,
    extra_usage jsonb
)
PARTITION BY RANGE (ts);
ALTER TABLE ONLY decilog.request_rows ALTER COLUMN state_hash SET STATISTICS 0;
ALTER TABLE ONLY decilog.request_rows ALTER COLUMN upstream_request_id SET STATISTICS 0;
ALTER TABLE ONLY decilog.request_rows ALTER COLUMN external_ref SET STATISTICS 0;
ALTER TABLE ONLY decilog.request_rows ALTER COLUMN tags SET STATISTICS 0;

COMMENT ON TABLE decilog.request_rows IS 'The storage behind requests, partitioned by whole weeks.';

COMMENT ON COLUMN decilog.request_rows.kind IS 'Null in the rows of the first release, where the format tells it.';

CREATE VIEW decilog.requests AS
 SELECT request_rows.request_id,
    request_rows.ts,
    request_rows.project,
    request_rows.upstream,
    request_rows.format,
    request_rows.model_requested,
    request_rows.model_served,
    request_rows.key_name,
    request_rows.question_count,
    request_rows.input_tokens,
    request_rows.cached_tokens,
    request_rows.cache_write_tokens,
    request_rows.output_tokens,
    request_rows.billed_decisions,
    request_rows.reported_cost_usd,
    request_rows.cost_usd,
    request_rows.cost_source,
    request_rows.latency_ms,
    request_rows.delivered,
    COALESCE(request_rows.tags, '{}'::jsonb) AS tags,
    request_rows.external_ref,
    request_rows.upstream_request_id,
    encode(request_rows.state_hash, 'hex'::text) AS state_hash,
    COALESCE(request_rows.kind,
        CASE request_rows.format
            WHEN 'chat'::text THEN 'chat'::text
            ELSE 'decision'::text
        END) AS kind,
    request_rows.unread,
    request_rows.shadow_of,
    request_rows.cache_write_1h_tokens,
    request_rows.service_tier,
    request_rows.extra_usage,
    COALESCE(request_rows.tags_erased, false) AS tags_erased
   FROM decilog.request_rows;

COMMENT ON VIEW decilog.requests IS 'One row for each call that may be on the bill. Every money total reads this view.';

COMMENT ON COLUMN decilog.requests.request_id IS 'A UUIDv7 whose last 16 bits are zero.';

COMMENT ON COLUMN decilog.requests.ts IS 'When the call arrived.';

COMMENT ON COLUMN decilog.requests.project IS 'The project of the key that made the call.';

COMMENT ON COLUMN decilog.requests.upstream IS 'The upstream''s name in the config, or in-process.';

COMMENT ON COLUMN decilog.requests.format IS 'The wire format the call was read in.';

COMMENT ON COLUMN decilog.requests.model_requested IS 'The model the call asked for.';

COMMENT ON COLUMN decilog.requests.model_served IS 'The model the reply named.';

COMMENT ON COLUMN decilog.requests.key_name IS 'The name of the decilog key used, if any.';

COMMENT ON COLUMN decilog.requests.question_count IS 'Questions asked, with or without a decision. 0 for other kinds of call.';

COMMENT ON COLUMN decilog.requests.input_tokens IS 'Includes cached_tokens and cache_write_tokens.';

COMMENT ON COLUMN decilog.requests.cached_tokens IS 'Input tokens read from the upstream''s cache.';

COMMENT ON COLUMN decilog.requests.cache_write_tokens IS 'Input tokens written to the upstream''s cache.';

COMMENT ON COLUMN decilog.requests.output_tokens IS 'Includes reasoning tokens.';

COMMENT ON COLUMN decilog.requests.billed_decisions IS 'For an upstream that bills by the decision.';

COMMENT ON COLUMN decilog.requests.reported_cost_usd IS 'The cost the upstream itself reported.';

COMMENT ON COLUMN decilog.requests.cost_usd IS 'The whole call. Null, never 0, without a price or usage.';

COMMENT ON COLUMN decilog.requests.cost_source IS 'Whose figure gave the cost: project, reported or upstream.';

COMMENT ON COLUMN decilog.requests.latency_ms IS 'From sending to the upstream until its last byte.';

COMMENT ON COLUMN decilog.requests.delivered IS 'False when the client left before the reply.';

COMMENT ON COLUMN decilog.requests.tags IS 'From X-Trimset-Tags; {} if none.';

COMMENT ON COLUMN decilog.requests.external_ref IS 'From X-Trimset-External-Ref.';

COMMENT ON COLUMN decilog.requests.upstream_request_id IS 'The upstream''s own id or receipt for the call.';

COMMENT ON COLUMN decilog.requests.state_hash IS 'A keyed hash of the state, equal for equal states within a project.';

COMMENT ON COLUMN decilog.requests.kind IS 'decision, chat, embedding or other.';

COMMENT ON COLUMN decilog.requests.unread IS 'Null, or why part of the call is missing from the row.';

COMMENT ON COLUMN decilog.requests.shadow_of IS 'For a shadow call, the request_id of the app''s call.';

COMMENT ON COLUMN decilog.requests.cache_write_1h_tokens IS 'The part of cache_write_tokens that is cached for an hour.';

COMMENT ON COLUMN decilog.requests.service_tier IS 'The tier that the upstream billed. Null for the standard one.';

COMMENT ON COLUMN decilog.requests.extra_usage IS 'Other billed amounts by name, such as web searches.';

COMMENT ON COLUMN decilog.requests.tags_erased IS 'An erasure has taken tags from this call.';

CREATE FUNCTION decilog.calls_by_id(request_ids uuid[]) RETURNS SETOF decilog.requests
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_custom_plan'
    SET enable_seqscan TO 'off'
    AS $$
declare
  span record := span_of(request_ids);
begin
  if span.since is null then return; end if;
  return query select r.* from requests r where ts >= span.since and ts < span.until and request_id = any (request_ids);
end $$;

COMMENT ON FUNCTION decilog.calls_by_id(request_ids uuid[]) IS 'The rows of requests with these ids.';

CREATE FUNCTION decilog.calls_lacking_rows(records json) RETURNS SETOF uuid
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    AS $$
declare
  request_ids uuid[] := array(select request_id from json_to_recordset(records) as (request_id uuid));
begin
  return query
  select request_id from (
    select request_id, json_array_length(decisions) + 1 from json_to_recordset(records) as (request_id uuid, decisions json)
    except
    select request_id, count(*) from (
      select request_id from calls_by_id(request_ids) union all select request_id from decisions_of_calls(request_ids)
    ) stored group by request_id
  ) short
  where not exists (select from erased_ids where id between request_id and last_id_of(request_id));
end $$;

COMMENT ON FUNCTION decilog.calls_lacking_rows(records json) IS 'The records that do not have all their rows, though nothing of them was erased.';

CREATE FUNCTION decilog.calls_with_references(sought decilog.sought_question[], only_ids uuid[], most_calls integer) RETURNS decilog.asking_call[]
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'auto'
    AS $$
declare
  wanted record;
begin
  select array_agg(external_ref) filter (where since = '-infinity') as new, array_agg(external_ref) as every,
    min(since) filter (where since > '-infinity') as since
  into wanted from unnest(sought);
  return (
    with calls as materialized (
      select request_id, ts, project, external_ref from request_rows
      where (external_ref = any (wanted.new) or external_ref = any (wanted.every) and ts >= wanted.since)
        and delivered and question_count > 0 and (only_ids is null or request_id = any (only_ids))
      limit most_calls + 1
    )
    select case when (count(*) > most_calls) is not true then array(
      select row(request_id, ts, project, question)::asking_call from calls
      join (select project, external_ref, question, min(since) as since from unnest(sought) group by 1, 2, 3) s using (project, external_ref)
      where ts >= since
    ) end
    from calls
  );
end $$;

COMMENT ON FUNCTION decilog.calls_with_references(sought decilog.sought_question[], only_ids uuid[], most_calls integer) IS 'The delivered calls with these references, each with the question sought in it. Null if there are too many.';

CREATE TABLE decilog.outcomes (
    project text NOT NULL,
    outcome_id text NOT NULL,
    decision_id uuid,
    external_ref text,
    question text,
    label jsonb NOT NULL,
    source text,
    observed_at timestamp with time zone NOT NULL,
    received_at timestamp with time zone DEFAULT now() NOT NULL,
    arrival bigint NOT NULL,
    content_hash bytea NOT NULL,
    reached uuid[] DEFAULT '{}'::uuid[] NOT NULL,
    borrowed uuid[] DEFAULT '{}'::uuid[] NOT NULL,
    settled_at timestamp with time zone DEFAULT 'infinity'::timestamp with time zone NOT NULL,
    CONSTRAINT outcomes_check CHECK (((decision_id IS NOT NULL) OR ((external_ref IS NOT NULL) AND (question IS NOT NULL))))
);
ALTER TABLE ONLY decilog.outcomes ALTER COLUMN outcome_id SET STATISTICS 0;
ALTER TABLE ONLY decilog.outcomes ALTER COLUMN external_ref SET STATISTICS 0;
ALTER TABLE ONLY decilog.outcomes ALTER COLUMN question SET STATISTICS 0;
ALTER TABLE ONLY decilog.outcomes ALTER COLUMN label SET STATISTICS 0;
ALTER TABLE ONLY decilog.outcomes ALTER COLUMN source SET STATISTICS 0;

COMMENT ON TABLE decilog.outcomes IS 'Every label received. answers shows the one that counts for each decision.';

COMMENT ON COLUMN decilog.outcomes.project IS 'The project of the key that sent it. It labels only that project''s decisions.';

COMMENT ON COLUMN decilog.outcomes.outcome_id IS 'As sent, else a hash of the fields sent.';

COMMENT ON COLUMN decilog.outcomes.decision_id IS 'The decision it labels, if it names one.';

COMMENT ON COLUMN decilog.outcomes.external_ref IS 'With question, the decisions it labels if it has no decision_id.';

COMMENT ON COLUMN decilog.outcomes.question IS 'A question''s name or id.';

COMMENT ON COLUMN decilog.outcomes.label IS 'A boolean for a noul, the option for a choice, the level''s index for a score.';

COMMENT ON COLUMN decilog.outcomes.source IS 'Where the label came from, in the sender''s words.';

COMMENT ON COLUMN decilog.outcomes.observed_at IS 'When the truth became known; by default, its arrival. The latest wins.';

COMMENT ON COLUMN decilog.outcomes.received_at IS 'When it arrived.';

COMMENT ON COLUMN decilog.outcomes.arrival IS 'The order of arrival, which settles a tie in observed_at.';

COMMENT ON COLUMN decilog.outcomes.content_hash IS 'Tells a repeat of an outcome_id from a clash.';

COMMENT ON COLUMN decilog.outcomes.reached IS 'The decisions that its reference leads to, one for each wording and served model.';

COMMENT ON COLUMN decilog.outcomes.borrowed IS 'Those of reached that were made on another state than the latest of them.';

COMMENT ON COLUMN decilog.outcomes.settled_at IS 'No call made after this can change reached. Infinite for the latest of a reference and question.';

CREATE FUNCTION decilog.candidates_for(incoming decilog.outcomes[]) RETURNS decilog.labellable[]
    LANGUAGE plpgsql STABLE
    AS $$
declare
  known record;
  calls asking_call[];
  ids uuid[] := array(select decision_id from unnest(incoming) where decision_id is not null);
begin
  with asked as (
    select row(project, external_ref, question, coalesce(latest.observed_at, '-infinity'), i.observed_at)::sought_question as sought, reached
    from (select distinct project, external_ref, question, observed_at from unnest(incoming) where decision_id is null) i
    left join lateral (
      select observed_at, reached from outcomes o
      where (o.external_ref, o.settled_at) = (i.external_ref, 'infinity') and o.decision_id is null
        and (o.project || '', o.question) = (i.project, i.question) and o.observed_at <= i.observed_at
      limit 1
    ) latest on true
  )
  select array_agg(sought) as sought, array(select unnest(reached) from asked) as reached into known from asked;
  if known.sought is not null then
    calls := calls_with_references(known.sought, null, 200 + 20 * cardinality(known.sought));
    ids := ids || known.reached || case when calls is not null then decisions_asked(calls)
      else array(select distinct unnest(nearest_decisions(s)) from unnest(known.sought) s) end;
  end if;
  return labellable_decisions(ids);
end $$;

COMMENT ON FUNCTION decilog.candidates_for(incoming decilog.outcomes[]) IS 'The decisions that these new outcomes may label.';

CREATE FUNCTION decilog.claims_of(pending decilog.outcomes[], candidates decilog.labellable[]) RETURNS TABLE(outcome decilog.outcomes, decision decilog.labellable, label_index integer, is_borrowed boolean, is_known boolean)
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT o.outcome,
     d.*::decilog.labellable AS d,
     decilog.label_index(d.type, q.definition, (o.outcome).label) AS label_index,
     (d.decision_id = ANY ((o.outcome).borrowed)),
     (q.definition IS NOT NULL)
    FROM ((( SELECT one.*::decilog.outcomes AS outcome,
             unnest(
                 CASE
                     WHEN (one.decision_id IS NULL) THEN one.reached
                     ELSE ARRAY[one.decision_id]
                 END) AS decision_id
            FROM unnest(claims_of.pending) one(project, outcome_id, decision_id, external_ref, question, label, source, observed_at, received_at, arrival, content_hash, reached, borrowed, settled_at)) o
      JOIN unnest(claims_of.candidates) d(decision_id, ts, series_id, project, external_ref, state_hash, question_name, question_id, type, model_served, probabilities, answer_index, probability, delivered) ON (((d.decision_id = o.decision_id) AND (d.project = (o.outcome).project))))
      CROSS JOIN LATERAL ( SELECT ( SELECT questions.definition
                    FROM decilog.questions
                   WHERE (questions.question_id = d.question_id)) AS definition
          OFFSET 0) q)
  OFFSET 0;
END;

COMMENT ON FUNCTION decilog.claims_of(pending decilog.outcomes[], candidates decilog.labellable[]) IS 'Each outcome with each decision that it names or reaches. label_index is null where the label does not fit.';

CREATE FUNCTION decilog.weighted_labels(question text, since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, projects text[] DEFAULT NULL::text[], model text DEFAULT NULL::text) RETURNS TABLE(project text, question_id text, model_served text, low double precision, answer_index integer, answer text, outcome_index integer, outcome text, labelled bigint, weight double precision, mean_probability double precision, question_name text, section uuid)
    LANGUAGE sql STABLE
    SET jit TO 'off'
    BEGIN ATOMIC
 WITH cells AS MATERIALIZED (
          SELECT label_cells.section,
             label_cells.bin,
             label_cells.answer_index,
             label_cells.label_index,
             sum(label_cells.labels) AS labels,
             sum(((label_cells.labels)::double precision * label_cells.weight)) AS weight,
             (sum(((label_cells.labels)::double precision * label_cells.stated)) / (sum(label_cells.labels))::double precision) AS stated
            FROM decilog.label_cells(weighted_labels.question, weighted_labels.since, weighted_labels.until, weighted_labels.projects, weighted_labels.model) label_cells(section, place, bin, answer_index, label_index, floor_all, floor_own, labels, stated, brier, log_loss, weight, has_estimate)
           WHERE (label_cells.has_estimate AND (label_cells.label_index IS NOT NULL))
           GROUP BY label_cells.section, label_cells.bin, label_cells.answer_index, label_cells.label_index
         ), sections AS MATERIALIZED (
          SELECT DISTINCT question_parts.section,
             question_parts.project,
             question_parts.question_name,
             question_parts.question_id,
             question_parts.type,
             question_parts.model_served
            FROM decilog.question_parts(weighted_labels.question, weighted_labels.projects, weighted_labels.model) question_parts(pool_id, series_id, section, project, question_name, question_id, type, model_alias, model_served)
         ), names AS MATERIALIZED (
          SELECT used.section,
             used.index,
             COALESCE(decilog.shared_answer(sections_1.question_id, sections_1.type, used.index), ('option #'::text || used.index)) AS name
            FROM (( SELECT cells.section,
                     cells.answer_index
                    FROM cells
                 UNION
                  SELECT cells.section,
                     cells.label_index
                    FROM cells) used(section, index)
              JOIN sections sections_1 USING (section))
         )
  SELECT sections.project,
     sections.question_id,
     sections.model_served,
     decilog.bin_floor(c.bin) AS bin_floor,
     c.answer_index,
     a.name,
     c.label_index,
     o.name,
     c.labels,
     c.weight,
     c.stated,
     sections.question_name,
     c.section
    FROM (((cells c
      JOIN sections USING (section))
      JOIN names a ON (((a.section = c.section) AND (a.index = c.answer_index))))
      JOIN names o ON (((o.section = c.section) AND (o.index = c.label_index))));
END;

COMMENT ON FUNCTION decilog.weighted_labels(question text, since timestamp with time zone, until timestamp with time zone, projects text[], model text) IS 'The sample that estimates come from, by bin of probability, answer and outcome. Empty where there is no estimate.';

CREATE FUNCTION decilog.class_quality(question text, since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, projects text[] DEFAULT NULL::text[], model text DEFAULT NULL::text) RETURNS TABLE(project text, question_id text, model_served text, class_index integer, class text, labelled bigint, share double precision, "precision" double precision, precision_low double precision, precision_high double precision, recall double precision, recall_low double precision, recall_high double precision, question_name text, section uuid)
    LANGUAGE sql STABLE
    SET jit TO 'off'
    BEGIN ATOMIC
 SELECT classes.project,
     classes.question_id,
     classes.model_served,
     classes.class_index,
     classes.class,
     classes.labelled,
     (classes.truly / sum(classes.truly) OVER (PARTITION BY classes.section)),
     (classes.agreed / NULLIF(classes.answered, (0)::double precision)),
     p.low,
     p.high,
     (classes.agreed / NULLIF(classes.truly, (0)::double precision)),
     r.low,
     r.high,
     classes.question_name,
     classes.section
    FROM ((( SELECT weighted_labels.section,
             weighted_labels.project,
             weighted_labels.question_name,
             weighted_labels.question_id,
             weighted_labels.model_served,
             sides.class_index,
             sides.class,
             sum((weighted_labels.labelled * sides.is_outcome)) AS labelled,
             sum((weighted_labels.weight * (sides.is_outcome)::double precision)) AS truly,
             sum((weighted_labels.weight * ((1 - sides.is_outcome))::double precision)) AS answered,
             sum(((weighted_labels.weight * (sides.is_outcome)::double precision) * (((weighted_labels.answer_index = weighted_labels.outcome_index))::integer)::double precision)) AS agreed
            FROM (decilog.weighted_labels(class_quality.question, class_quality.since, class_quality.until, class_quality.projects, class_quality.model) weighted_labels(project, question_id, model_served, low, answer_index, answer, outcome_index, outcome, labelled, weight, mean_probability, question_name, section)
              CROSS JOIN LATERAL ( VALUES (weighted_labels.answer_index,weighted_labels.answer,0), (weighted_labels.outcome_index,weighted_labels.outcome,1)) sides(class_index, class, is_outcome))
           GROUP BY weighted_labels.section, weighted_labels.project, weighted_labels.question_name, weighted_labels.question_id, weighted_labels.model_served, sides.class_index, sides.class) classes
      CROSS JOIN LATERAL decilog.share_interval(classes.agreed, classes.answered) p(low, high))
      CROSS JOIN LATERAL decilog.share_interval(classes.agreed, classes.truly) r(low, high))
   ORDER BY classes.project, classes.question_id, classes.model_served, classes.section, classes.class_index;
END;

COMMENT ON FUNCTION decilog.class_quality(question text, since timestamp with time zone, until timestamp with time zone, projects text[], model text) IS 'Precision and recall of each class, with 95% intervals, from random labels.';

CREATE FUNCTION decilog.close_settled_pools(changes decilog.decision_hours[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    AS $$
declare
  due record;
begin
  for due in
    with checked as (
      update pools p set checked_at = asked.ts
      from (
        select (select pool_id from series where series_id = c.series_id), max(ts) as ts from unnest(changes) c group by 1
      ) asked
      where p.pool_id = asked.pool_id and is_dynamic and closed_at is null and (asked.ts < checked_at + '6 hours') is not true
      returning project, question_name, family, question_id, asked.ts
    )
    select project, question_name, family, question_id, max(ts) - interval '7 days' as since from checked group by 1, 2, 3, 4
  loop
    continue when not has_settled(due.question_id, due.since);
    update pools set closed_at = due.since where question_id = due.question_id;
    update question_names set wordings = 0, is_dynamic = false, is_fleeting = false, in_dynamic_family = false
    where project = due.project and (question_name = due.question_name or family = due.family and (in_dynamic_family or has_kin));
  end loop;
end $$;

COMMENT ON FUNCTION decilog.close_settled_pools(changes decilog.decision_hours[]) IS 'Makes plain again those dynamic questions of a batch that have kept their wordings for a week.';

CREATE FUNCTION decilog.coarse_bin(probability double precision, bin_count integer) RETURNS integer
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN LEAST(floor(((probability)::numeric * (bin_count)::numeric)), ((bin_count - 1))::numeric);

COMMENT ON FUNCTION decilog.coarse_bin(probability double precision, bin_count integer) IS 'Which of so many equal bins holds a probability. A bin holds its lower edge; the last also holds 1.';

CREATE FUNCTION decilog.compare(question text, since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, projects text[] DEFAULT NULL::text[], margin double precision DEFAULT 0.01, max_error double precision DEFAULT 0.05, against text DEFAULT NULL::text, latest_only boolean DEFAULT false) RETURNS TABLE(summary text, project text, question_name text, question_id text, model text, candidate text, pairs bigint, agreement double precision, verdict text, difference_low double precision, difference_high double precision, labels bigint, candidate_right bigint, model_right bigint, gaps bigint, labels_needed integer, unlabelled_disagreements bigint, random_labels bigint, decisions_a_day double precision, monthly_difference_usd double precision, last_pair timestamp with time zone, sides jsonb, answers jsonb, disagreements jsonb)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET work_mem TO '128MB'
    AS $$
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

COMMENT ON FUNCTION decilog.compare(question text, since timestamp with time zone, until timestamp with time zone, projects text[], margin double precision, max_error double precision, against text, latest_only boolean) IS 'Two models side by side on the same states: one row for each wording, model and candidate, at most 20.';

CREATE FUNCTION decilog.comparison_summary(model text, candidate text, pairs bigint, agreement double precision, verdict text, margin double precision, labels_needed integer, unlabelled_disagreements bigint, monthly_usd double precision, sides jsonb) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $_$
declare
  -- Only full agreement reads as 100%.
  agrees text := format('%s%% of %s', trim_scale(least(round(agreement::numeric * 100, 1), case when agreement < 1 then 99.9 end)),
    case pairs when 1 then 'one decision' else to_char(pairs, 'FM999,999,999,990') || ' decisions' end);
  points text := format('%s point%s', trim_scale(margin::numeric * 100), case when margin <> 0.01 then 's' end);
  amount text := case
    when abs(monthly_usd) < 0.01 then 'under a cent'
    else '$' || to_char(abs(monthly_usd), case when abs(monthly_usd) < 100 then 'FM990.00' else 'FM999,999,999,990' end)
  end;
  cost text := case
    when monthly_usd is null then ', and the difference in cost is unknown for want of a price'
    when monthly_usd < 0 then format(', and would save %s a month at today''s volume', amount)
    when monthly_usd > 0 then format(', and would cost %s more a month at today''s volume', amount)
    else ', and would not change the bill at today''s volume'
  end;
  -- Refusals and failures are no part of the verdict, so the sentence names them.
  missed float8 := (sides #>> '{candidate, refusals}')::float8 + (sides #>> '{candidate, failures}')::float8;
  caveat text := case when missed - (sides #>> '{model, refusals}')::float8 > 0.005 * (pairs + missed)
    then format(', but it refused or failed on %s%% of the questions', trim_scale(round((100 * missed / (pairs + missed))::numeric, 1)))
  end;
  labelling text := format('about %s more disagreements', to_char(labels_needed, 'FM99,990'));
  advice text := case
    when verdict = 'worse' then 'Keep ' || model
    when verdict <> 'needs_labels' then case when caveat is null then 'Safe to switch' else 'Switch with care' end
    when unlabelled_disagreements = 0 then 'Collect more pairs before switching'
    when labels_needed > unlabelled_disagreements then format('Collect more pairs and label %s before switching', labelling)
    else format('Label %s before switching', labelling)
  end;
begin
  return case
    when pairs = 0 then format('Nothing to compare yet: %s and %s have not both answered any question.', candidate, model)
    when model = candidate then format('Asked twice, %s agrees with itself on %s, and the rest is its own noise.', model, agrees)
    else format('%s: %s %s%s%s.', advice, candidate, case verdict
      when 'better' then format('is more accurate than %s', model)
      when 'no_worse' then format('is at most %s less accurate than %s', points, model)
      when 'worse' then format('is more than %s less accurate', points)
      else format('agrees with %s on %s', model, agrees)
    end, cost, caveat)
  end;
end $_$;

COMMENT ON FUNCTION decilog.comparison_summary(model text, candidate text, pairs bigint, agreement double precision, verdict text, margin double precision, labels_needed integer, unlabelled_disagreements bigint, monthly_usd double precision, sides jsonb) IS 'The one sentence that a comparison leads with: what to do, and why.';

CREATE FUNCTION decilog.confusion(question text, since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, projects text[] DEFAULT NULL::text[], model text DEFAULT NULL::text) RETURNS TABLE(project text, question_id text, model_served text, answer_index integer, answer text, outcome_index integer, outcome text, labelled bigint, share double precision, question_name text, section uuid)
    LANGUAGE sql STABLE
    SET jit TO 'off'
    BEGIN ATOMIC
 SELECT weighted_labels.project,
     weighted_labels.question_id,
     weighted_labels.model_served,
     weighted_labels.answer_index,
     weighted_labels.answer,
     weighted_labels.outcome_index,
     weighted_labels.outcome,
     sum(weighted_labels.labelled) AS sum,
     (sum(weighted_labels.weight) / sum(sum(weighted_labels.weight)) OVER (PARTITION BY weighted_labels.section)),
     weighted_labels.question_name,
     weighted_labels.section
    FROM decilog.weighted_labels(confusion.question, confusion.since, confusion.until, confusion.projects, confusion.model) weighted_labels(project, question_id, model_served, low, answer_index, answer, outcome_index, outcome, labelled, weight, mean_probability, question_name, section)
   GROUP BY weighted_labels.section, weighted_labels.project, weighted_labels.question_name, weighted_labels.question_id, weighted_labels.model_served, weighted_labels.answer_index, weighted_labels.answer, weighted_labels.outcome_index, weighted_labels.outcome
   ORDER BY weighted_labels.project, weighted_labels.question_id, weighted_labels.model_served, weighted_labels.section, weighted_labels.answer_index, weighted_labels.outcome_index;
END;

COMMENT ON FUNCTION decilog.confusion(question text, since timestamp with time zone, until timestamp with time zone, projects text[], model text) IS 'The share of decisions with each answer and true outcome, from random labels.';

CREATE FUNCTION decilog.cost_and_latency(call_ids uuid[]) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    AS $$
begin
  return (
    select jsonb_build_object(
      'cost_per_thousand_usd', 1000 * avg(cost_share(r.cost_usd, r.question_count)),
      'unpriced_share', avg((r.cost_usd is null)::integer),
      'latency_p50_ms', percentile_cont(0.5) within group (order by r.latency_ms),
      'latency_p95_ms', percentile_cont(0.95) within group (order by r.latency_ms)
    )
    from unnest(call_ids) as request_id join calls_by_id(array(select distinct unnest(call_ids))) r using (request_id)
  );
end $$;

COMMENT ON FUNCTION decilog.cost_and_latency(call_ids uuid[]) IS 'Of one model, from the call of each of its decisions.';

CREATE FUNCTION decilog.cost_share(cost_usd double precision, question_count integer) RETURNS double precision
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (cost_usd / (NULLIF(question_count, 0))::double precision);

COMMENT ON FUNCTION decilog.cost_share(cost_usd double precision, question_count integer) IS 'One question''s share of a call''s cost.';

CREATE TABLE decilog.question_names (
    project text NOT NULL,
    question_name text NOT NULL,
    family text,
    first_asked timestamp with time zone,
    wordings integer DEFAULT 0 NOT NULL,
    is_dynamic boolean DEFAULT false NOT NULL,
    is_fleeting boolean DEFAULT false NOT NULL,
    has_kin boolean DEFAULT false NOT NULL,
    in_dynamic_family boolean DEFAULT false NOT NULL,
    is_stale boolean DEFAULT false NOT NULL
);
ALTER TABLE ONLY decilog.question_names ALTER COLUMN question_name SET STATISTICS 0;
ALTER TABLE ONLY decilog.question_names ALTER COLUMN family SET STATISTICS 0;

COMMENT ON TABLE decilog.question_names IS 'What is known of each name that decides whether its wordings are pooled.';

COMMENT ON COLUMN decilog.question_names.family IS 'The name with * for each number: the only family that it could belong to.';

COMMENT ON COLUMN decilog.question_names.first_asked IS 'As in series.';

COMMENT ON COLUMN decilog.question_names.wordings IS 'How many it has had outside closed pools. The count stops while the name is dynamic.';

COMMENT ON COLUMN decilog.question_names.is_dynamic IS 'It has had more than 20 wordings within a week, and has not settled since.';

COMMENT ON COLUMN decilog.question_names.is_fleeting IS 'It has a number, and its wordings are hardly ever asked again.';

COMMENT ON COLUMN decilog.question_names.has_kin IS 'Another name differs from it only by numbers, and so does a wording of each.';

COMMENT ON COLUMN decilog.question_names.is_stale IS 'Its series may be in the wrong pools. True only within a transaction.';

CREATE FUNCTION decilog.count_wordings(names decilog.question_names[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    AS $$
begin
  with counted as materialized (
    select n.project, n.question_name, c.wordings,
      c.wordings > 20 and most_wordings_in_a_week(n.project, n.question_name) > 20 as is_dynamic,
      case when n.family is not null and (n.is_fleeting or n.wordings < c.wordings) then 2 * cardinality(c.series_ids) >= (
        select coalesce(sum(decisions), 0) from decision_hours where series_id = any (c.series_ids)
      ) else false end as is_fleeting
    from unnest(names) n
    cross join lateral (
      select count(distinct question_id) as wordings, array_agg(series_id) as series_ids from open_series(n.project, n.question_name)
    ) c
    where not n.is_dynamic
  )
  update question_names n
  set wordings = c.wordings, is_dynamic = c.is_dynamic, is_fleeting = c.is_fleeting and not c.is_dynamic, is_stale = true
  from counted c
  where (n.question_name, n.project) = (c.question_name, c.project)
    and (n.wordings, n.is_dynamic, n.is_fleeting) <> (c.wordings, c.is_dynamic, c.is_fleeting);
end $$;

COMMENT ON FUNCTION decilog.count_wordings(names decilog.question_names[]) IS 'Finds which of these names are dynamic, and which hardly ever repeat a wording.';

CREATE FUNCTION decilog.decided_states(series_ids bigint[], since timestamp with time zone, until timestamp with time zone, latest_only boolean) RETURNS TABLE(state_hash bytea, decision_id uuid, ts timestamp with time zone, series_id bigint, answer_index integer, probability double precision)
    LANGUAGE plpgsql STABLE ROWS 20000
    SET search_path TO 'decilog'
    SET plan_cache_mode TO 'force_custom_plan'
    SET enable_nestloop TO 'off'
    SET enable_mergejoin TO 'off'
    SET max_parallel_workers_per_gather TO '0'
    AS $$
declare
  moments timestamptz[] := case when latest_only then latest_moments(series_ids, since, until) end;
begin
  if latest_only then
    since := moments[cardinality(moments)];
    until := moments[1] + interval '1 millisecond';
  end if;
  return query
  select r.state_hash, d.decision_id, d.ts, d.series_id, d.answer_index, d.probability
  from decision_rows d join request_rows r on r.ts = d.ts and same_call(r.request_id, d.decision_id)
  where d.series_id = any (series_ids) and d.ts >= since and d.ts < until
    and r.ts >= since and r.ts < until and (not latest_only or r.ts = any (moments)) and r.delivered;
end $$;

COMMENT ON FUNCTION decilog.decided_states(series_ids bigint[], since timestamp with time zone, until timestamp with time zone, latest_only boolean) IS 'Delivered decisions with the hash of their state.';

CREATE FUNCTION decilog.id_prefix(id uuid) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN "left"((id)::text, 32);

COMMENT ON FUNCTION decilog.id_prefix(id uuid) IS 'The text that the ids of a call and of its decisions start with.';

CREATE FUNCTION decilog.id_suffix(place integer) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN lpad(to_hex((place + 1)), 4, '0'::text);

COMMENT ON FUNCTION decilog.id_suffix(place integer) IS 'The text that ends the id of the decision at a position, from 0.';

CREATE FUNCTION decilog.decision_id_of(request_id uuid, place integer) RETURNS uuid
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((decilog.id_prefix(request_id) || decilog.id_suffix(place)))::uuid;

COMMENT ON FUNCTION decilog.decision_id_of(request_id uuid, place integer) IS 'The id of a call''s decision at a position, from 0.';

CREATE FUNCTION decilog.decision_ids_of(request_ids uuid[]) RETURNS uuid[]
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_custom_plan'
    SET enable_seqscan TO 'off'
    AS $$
declare
  moments timestamptz[] := moments_of(request_ids);
begin
  return array(select decision_id from decision_rows where ts = any (moments) and request_of(decision_id) = any (request_ids));
end $$;

COMMENT ON FUNCTION decilog.decision_ids_of(request_ids uuid[]) IS 'The ids of these calls'' decisions.';

CREATE FUNCTION decilog.decision_outcomes(decision_id uuid, max_rows integer DEFAULT 50) RETURNS TABLE(outcome_id text, label jsonb, source text, observed_at timestamp with time zone, by_reference boolean, counts boolean, reason text, other_decision_id uuid)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    AS $$
#variable_conflict use_column
declare
  d labellable := (labellable_decisions(array[decision_outcomes.decision_id]))[1];
  wording jsonb := (select definition from questions where question_id = d.question_id);
  spellings text[] := array(select question from spellings_of(d.series_id));
begin
  return query
  select outcome_id, label, o.source, o.observed_at, o.decision_id is null, is_counted, case
    when is_counted then null
    when not d.delivered then 'the answer never reached the app'
    when instead < d.decision_id then 'it belongs to an earlier decision with this reference'
    when instead > d.decision_id then 'it belongs to a later decision with this reference'
    when label_index(d.type, wording, label) is null then 'the label is not one of this question''s answers'
    when o.decision_id is null and not l.by_reference then 'an outcome that names this decision by its id comes first'
    when d.decision_id = any (borrowed) and not l.is_borrowed then 'it was observed after the item had changed'
    when o.observed_at < l.observed_at then 'a later observation replaced it'
    else 'another outcome with the same time arrived after it' end, instead
  from outcomes o
  left join labels l on l.decision_id = d.decision_id
  cross join lateral (
    select coalesce((o.arrival, o.observed_at) = (l.arrival, l.observed_at), false) as is_counted,
      case when d.decision_id <> all (reached) then reached[cardinality(reached)] end as instead
  ) standing
  where project = d.project
    and (o.decision_id = d.decision_id or o.decision_id is null and external_ref = d.external_ref and question = any (spellings))
  order by is_counted desc, instead is not null, o.observed_at desc, o.arrival desc limit max_rows;
end $$;

COMMENT ON FUNCTION decilog.decision_outcomes(decision_id uuid, max_rows integer) IS 'The outcomes that name a decision or its reference: the one that counts, and why each other does not.';

CREATE FUNCTION decilog.decision_tallies_between(since timestamp with time zone, until timestamp with time zone, step interval, series_ids bigint[]) RETURNS SETOF decilog.decision_hours
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET work_mem TO '64MB'
    AS $$
declare
  facts decision_fact[] := array(select f from facts_of_decisions(since, until, series_ids) f);
begin
  return query select t.* from tally_decisions(facts, least(step, '1 hour')) t;
end $$;

COMMENT ON FUNCTION decilog.decision_tallies_between(since timestamp with time zone, until timestamp with time zone, step interval, series_ids bigint[]) IS 'The decisions of a short period, read one by one and summed like decision_hours.';

CREATE FUNCTION decilog.hour_of(moment timestamp with time zone) RETURNS timestamp with time zone
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN date_bin('01:00:00'::interval, moment, '2001-01-01 00:00:00+00'::timestamp with time zone);

COMMENT ON FUNCTION decilog.hour_of(moment timestamp with time zone) IS 'The start of the UTC hour that holds a moment.';

CREATE FUNCTION decilog.decisions_a_day(of_section uuid, question text, project text, until timestamp with time zone) RETURNS double precision
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT COALESCE((sum(t.decisions) / GREATEST((1)::numeric, (EXTRACT(epoch FROM (LEAST(decisions_a_day.until, now()) - min(t.ts))) / (86400)::numeric))), (0)::numeric) AS "coalesce"
    FROM decilog.section_tallies(decisions_a_day.question, (decilog.hour_of(LEAST(decisions_a_day.until, now())) - '7 days'::interval),
         CASE
             WHEN (decisions_a_day.until < (now() - '01:00:00'::interval)) THEN decisions_a_day.until
             ELSE NULL::timestamp with time zone
         END, '01:00:00'::interval, ARRAY[decisions_a_day.project], NULL::text) t(ts, section, project, question_name, question_id, type, model_alias, model_served, decisions, delivered, refusals, unpriced, cost_usd, probabilities, answers)
   WHERE ((t.section = decisions_a_day.of_section) AND (t.decisions > 0));
END;

COMMENT ON FUNCTION decilog.decisions_a_day(of_section uuid, question text, project text, until timestamp with time zone) IS 'The mean of the last seven days, or of the days since the first decision.';

CREATE FUNCTION decilog.decisions_asked(calls decilog.asking_call[]) RETURNS uuid[]
    LANGUAGE plpgsql STABLE
    SET enable_bitmapscan TO 'off'
    AS $$
declare
  most_series constant integer := 50;
  plan record;
begin
  if calls = '{}' then return '{}'; end if;
  with known as materialized (
    select project, question, array(
      select series_id from series s where s.question_name = question and s.project = q.project
      union all
      select series_id from series s where s.question_id = question and s.project = q.project
      limit most_series
    ) as series_ids
    from unnest(calls) q group by project, question
  ), routed as materialized (
    select c as call, ts, series_ids, cardinality(series_ids) < most_series and question not like '%*%' as by_series
    from unnest(calls) c join known using (project, question)
  )
  select array_agg(ts) as moments, array_agg(series_id) as series_ids, (select array_agg(call) from routed where not by_series) as others
  into plan from (select distinct ts, unnest(series_ids) as series_id from routed where by_series) pairs;
  return decisions_of_series(plan.moments, plan.series_ids) || search_calls(plan.others);
end $$;

COMMENT ON FUNCTION decilog.decisions_asked(calls decilog.asking_call[]) IS 'The decisions that these calls have on the question beside each.';

CREATE FUNCTION decilog.decisions_between(first_id uuid, last_id uuid, call_ts timestamp with time zone) RETURNS TABLE(decision_id uuid, ts timestamp with time zone, series_id bigint, probability double precision, answer_index integer, probabilities text, action text)
    LANGUAGE plpgsql STABLE ROWS 5
    SET search_path TO 'decilog'
    SET plan_cache_mode TO 'auto'
    SET enable_seqscan TO 'off'
    AS $$
begin
  return query
  select d.decision_id, d.ts, d.series_id, d.probability, d.answer_index, d.probabilities, d.action
  from decision_rows d where d.ts = call_ts and d.decision_id between first_id and last_id;
end $$;

COMMENT ON FUNCTION decilog.decisions_between(first_id uuid, last_id uuid, call_ts timestamp with time zone) IS 'Some or all of the decisions of one call.';

CREATE FUNCTION decilog.probabilities_of(stored text) RETURNS double precision[]
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN (replace(replace(stored, '['::text, '{'::text), ']'::text, '}'::text))::double precision[];

COMMENT ON FUNCTION decilog.probabilities_of(stored text) IS 'Reads decision_rows.probabilities.';

CREATE FUNCTION decilog.same_call(request_id uuid, decision_id uuid) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (substr(uuid_send(request_id), 1, 14) = substr(uuid_send(decision_id), 1, 14));

COMMENT ON FUNCTION decilog.same_call(request_id uuid, decision_id uuid) IS 'Whether a decision id belongs to a request id.';

CREATE TABLE decilog.decision_rows (
    decision_id uuid NOT NULL,
    ts timestamp with time zone NOT NULL,
    series_id bigint NOT NULL,
    probability double precision,
    answer_index integer,
    probabilities text,
    action text
)
PARTITION BY RANGE (ts);

COMMENT ON TABLE decilog.decision_rows IS 'The storage behind decisions, partitioned by whole weeks.';

COMMENT ON COLUMN decilog.decision_rows.probabilities IS 'The JSON array as received, a third the size of a float8[] for rounded values.';

CREATE VIEW decilog.decisions AS
 SELECT d.decision_id,
    r.request_id,
    d.ts,
    s.project,
    r.upstream,
    r.format,
    s.question_id,
    s.question_name,
    s.type,
    r.model_requested,
    s.model_served,
    decilog.probabilities_of(d.probabilities) AS probabilities,
    (d.probabilities IS NULL) AS refusal,
    r.latency_ms,
    decilog.cost_share(r.cost_usd, r.question_count) AS cost_usd,
    r.tags,
    r.external_ref,
    r.state_hash,
    r.delivered,
    d.series_id,
    d.answer_index,
    d.probability,
    d.action
   FROM ((decilog.decision_rows d
     LEFT JOIN decilog.series s USING (series_id))
     LEFT JOIN decilog.requests r ON (((r.ts = d.ts) AND decilog.same_call(r.request_id, d.decision_id))));

COMMENT ON VIEW decilog.decisions IS 'One row for each answered question.';

COMMENT ON COLUMN decilog.decisions.decision_id IS 'The request id with the question''s position, from 1, in its last 16 bits.';

COMMENT ON COLUMN decilog.decisions.request_id IS 'A UUIDv7 whose last 16 bits are zero.';

COMMENT ON COLUMN decilog.decisions.ts IS 'When the call arrived.';

COMMENT ON COLUMN decilog.decisions.project IS 'The project of the key that made the call.';

COMMENT ON COLUMN decilog.decisions.upstream IS 'The upstream''s name in the config, or in-process.';

COMMENT ON COLUMN decilog.decisions.format IS 'The wire format the call was read in.';

COMMENT ON COLUMN decilog.decisions.question_id IS 'The hash of the wording; see questions.';

COMMENT ON COLUMN decilog.decisions.question_name IS 'The name the caller gave the question.';

COMMENT ON COLUMN decilog.decisions.type IS 'noul, choice or score.';

COMMENT ON COLUMN decilog.decisions.model_requested IS 'The model the call asked for.';

COMMENT ON COLUMN decilog.decisions.model_served IS 'The model the reply named.';

COMMENT ON COLUMN decilog.decisions.probabilities IS 'As received: {p} for a noul, else one for each option or level. Null for a refusal.';

COMMENT ON COLUMN decilog.decisions.refusal IS 'The model declined to answer.';

COMMENT ON COLUMN decilog.decisions.latency_ms IS 'From sending to the upstream until its last byte.';

COMMENT ON COLUMN decilog.decisions.cost_usd IS 'The call''s cost split equally over the questions asked. For totals, use requests.';

COMMENT ON COLUMN decilog.decisions.tags IS 'From X-Trimset-Tags; {} if none.';

COMMENT ON COLUMN decilog.decisions.external_ref IS 'From X-Trimset-External-Ref.';

COMMENT ON COLUMN decilog.decisions.state_hash IS 'A keyed hash of the state, equal for equal states within a project.';

COMMENT ON COLUMN decilog.decisions.delivered IS 'False when the client left before the reply.';

COMMENT ON COLUMN decilog.decisions.series_id IS 'See series.';

COMMENT ON COLUMN decilog.decisions.answer_index IS 'The likeliest option or level, from 0. For a noul, 0 is true.';

COMMENT ON COLUMN decilog.decisions.probability IS 'The likeliest answer''s share after renormalising.';

COMMENT ON COLUMN decilog.decisions.action IS 'What the gate told the app: auto, audit or review. Null without a gate.';

CREATE FUNCTION decilog.decisions_by_id(decision_ids uuid[]) RETURNS SETOF decilog.decisions
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_custom_plan'
    SET enable_seqscan TO 'off'
    SET enable_nestloop TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  span record := span_of(decision_ids);
  request_ids uuid[] := requests_of(decision_ids);
begin
  if span.since is null then return; end if;
  return query
  with found as materialized (
    select d.decision_id, d.ts, d.series_id, d.probabilities, d.answer_index, d.probability, d.action, r.request_id, r.upstream,
      r.format, r.model_requested, r.latency_ms, r.cost_usd, r.question_count, r.tags, r.external_ref, r.state_hash, r.delivered
    from decision_rows d
    left join requests r on r.ts = d.ts and same_call(r.request_id, d.decision_id)
      and r.ts >= span.since and r.ts < span.until and r.request_id = any (request_ids)
    where d.ts >= span.since and d.ts < span.until and d.decision_id = any (decision_ids)
  )
  select decision_id, request_id, f.ts, s.project, upstream, format, s.question_id, s.question_name, s.type,
    model_requested, s.model_served, probabilities_of(f.probabilities), f.probabilities is null, latency_ms,
    cost_share(f.cost_usd, question_count), tags, external_ref, state_hash, f.delivered, f.series_id, answer_index, probability, action
  from found f left join series s on s.series_id = f.series_id and s.series_id = any (array(select distinct series_id from found));
end $$;

COMMENT ON FUNCTION decilog.decisions_by_id(decision_ids uuid[]) IS 'The rows of decisions with these ids.';

CREATE FUNCTION decilog.decisions_by_lot(series_ids bigint[], since timestamp with time zone, seed bigint, share double precision) RETURNS SETOF uuid
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
begin
  return query
  select decision_id from decision_rows
  where series_id = any (series_ids) and ts >= since and lot_of(decision_id, seed) < share and probability is not null;
end $$;

COMMENT ON FUNCTION decilog.decisions_by_lot(series_ids bigint[], since timestamp with time zone, seed bigint, share double precision) IS 'A random share of the answers of these series.';

CREATE FUNCTION decilog.decisions_in(calls decilog.spooled_call[], definitions json) RETURNS decilog.decision_fact[]
    LANGUAGE plpgsql
    SET enable_nestloop TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_sort TO 'off'
    AS $$
begin
  return array(
    with lists as materialized (
      select row_number() over () as list, project, model_alias, model_served, questions_in(packed, listed) as questions,
        packed is not null as is_packed, min((call).ts) as ts, array_agg(call) as members
      from (
        select project, alias_of(model_alias, model_requested) as model_alias, model_served, questions as packed,
          case when questions is null then decisions[:][1:4] end as listed,
          row(request_id, id_prefix(request_id), ts_of(request_id), delivered, cost_share(cost_usd, question_count),
            jsonb_object(actions), answers_in(questions, decisions))::answered_call as call
        from unnest(calls) where shadow_of is null and cardinality(decisions) > 0
        offset 0
      ) calls
      group by project, model_alias, model_served, packed, listed
    ), asked as materialized (
      select list, ts, project, model_alias, model_served, generate_subscripts(questions, 1) as entry,
        unnest(questions[:][1:1])::integer as place, unnest(questions[:][2:2]) as question_id,
        unnest(questions[:][3:3]) as question_name, unnest(questions[:][4:4]) as type
      from lists
    ), resolved as (
      select list, array_agg(place order by entry) as places, array_agg(id_suffix(place) order by entry) as id_suffixes,
        array_agg(series_id order by entry) as series_ids
      from asked a
      left join store_series(array(
        select wanted_series(project, question_id, question_name, type, model_alias, model_served, min(place), min(ts))
        from asked group by project, question_id, question_name, type, model_alias, model_served
      ), definitions) s
      -- Unlike plain columns, arrays are equal where both hold a null, and can still be hashed.
      on array[s.question_id, s.question_name, s.project, s.type, s.model_alias, s.model_served]
        = array[a.question_id, a.question_name, a.project, a.type, a.model_alias, a.model_served]
      group by list
    ), answered as (
      -- In the order of their ids, the indexes fill their pages.
      select (call).*, is_packed, places, id_suffixes, series_ids
      from (select list, is_packed, unnest(members) as call from lists) members join resolved using (list)
      order by (call).request_id
    ), entries as (
      select id_prefix, ts, delivered, cost_usd, actions, is_packed, unnest(id_suffixes) as id_suffix,
        unnest(series_ids) as series_id, unnest(case when actions is not null then places end) as place,
        unnest(answers[:][1:1]) as probabilities, unnest(answers[:][2:2]) as answer_index, unnest(answers[:][3:3]) as probability
      from answered
    )
    select row((id_prefix || id_suffix)::uuid, ts, series_id, probability::float8, answer_index::integer,
      case when is_packed then probabilities else readable(probabilities) end, actions ->> place::text, delivered, cost_usd
    )::decision_fact
    from entries
  );
end $$;

COMMENT ON FUNCTION decilog.decisions_in(calls decilog.spooled_call[], definitions json) IS 'The decisions of these calls, with the series of each. New series and wordings are stored.';

CREATE FUNCTION decilog.decisions_of_calls(request_ids uuid[]) RETURNS SETOF decilog.decisions
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    AS $$
begin
  return query select d.* from decisions_by_id(decision_ids_of(request_ids)) d;
end $$;

COMMENT ON FUNCTION decilog.decisions_of_calls(request_ids uuid[]) IS 'The rows of decisions that belong to these calls.';

CREATE FUNCTION decilog.decisions_of_series(moments timestamp with time zone[], series_ids bigint[]) RETURNS uuid[]
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'auto'
    SET enable_nestloop TO 'on'
    SET enable_hashjoin TO 'off'
    AS $$
begin
  if moments is null then return '{}'; end if;
  return array(
    select decision_id from unnest(moments, series_ids) pair (ts, series_id) join decision_rows using (ts, series_id)
  );
end $$;

COMMENT ON FUNCTION decilog.decisions_of_series(moments timestamp with time zone[], series_ids bigint[]) IS 'The decisions that each of these series has at the moment beside it.';

CREATE FUNCTION decilog.declare_references_rare(new_partition regclass) RETURNS void
    LANGUAGE plpgsql
    AS $_$
begin
  execute format($sql$
    insert into %1$s (request_id, ts, question_count, delivered, project, upstream, format, external_ref)
    values (gen_random_uuid(), now(), 0, true, '', '', '', '');
    analyze %1$s (external_ref);
    truncate %1$s;
    alter table %1$s alter external_ref set statistics 0$sql$, new_partition);
end $_$;

COMMENT ON FUNCTION decilog.declare_references_rare(new_partition regclass) IS 'Gives an empty table like request_rows lasting statistics for external_ref.';

CREATE FUNCTION decilog.describe_shift(question_id text, type text, baseline decilog.drift_window, recent decilog.drift_window, week_ago decilog.drift_window, is_new_model boolean) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
declare
  chance_limit float8 := 16 + 1.5 * ln(greatest((select count(*) - 1 from bins(baseline.answers + recent.answers)), 1));
  -- Until there is a day a week ago to go by, a large move may be only the first weekend.
  may_be_weekend boolean := coalesce(week_ago.delivered, 0) < 500 and not is_new_model;
begin
  return (
    with counts as (
      select subject, mark, coalesce(sum(count) filter (where side = 'baseline'), 0) as was,
        coalesce(sum(count) filter (where side = 'recent'), 0) as now, coalesce(sum(count) filter (where side = 'week ago'), 0) as then_count
      from (values ('baseline', baseline), ('recent', recent), ('week ago', week_ago)) sides (side, w), watched_counts(type, w)
      group by subject, mark
    ), shares as (
      select subject, mark, baseline_size, recent_size, was / baseline_size as was, now / recent_size as now,
        -- A quiet day says little, so it is drawn toward the whole week.
        (then_count + 200 * was / baseline_size) / (coalesce(then_size, 0) + 200) as usual
      from counts, lateral (
        select baseline.delivered, recent.delivered, week_ago.delivered where subject = 'refusal'
        union all
        select baseline.answered, recent.answered, week_ago.answered where subject <> 'refusal'
      ) sizes (baseline_size, recent_size, then_size)
      where least(baseline_size, recent_size) > 0
    ), compared as (
      -- Probabilities pile up on round figures, and a hair's move would carry a whole pile over an edge. So a rise has
      -- to reach the next edge up, and a fall has to come from it.
      select subject, mark, baseline_size, recent_size, was, now, usual, case subject when 'probability' then 0.03 else 0.01 end as least_move,
        case subject when 'probability' then lead(was) over edges else was end as fell_from,
        case subject when 'probability' then lead(usual) over edges else usual end as usually_from,
        case subject when 'probability' then lead(now) over edges else now end as rose_to
      from shares window edges as (partition by subject order by mark)
    ), moved as (
      select subject, mark, was, now, shift_evidence(was, rose_to, baseline_size, recent_size) as evidence from compared
      where is_marked_rise(greatest(was, usual), rose_to, least_move, may_be_weekend)
      union all
      select subject, mark, was, now, shift_evidence(fell_from, now, baseline_size, recent_size) from compared
      where fell_from is not null and is_marked_rise(now, least(fell_from, usually_from), least_move, may_be_weekend)
    ), clearest as (
      select distinct on (topic) case subject when 'level' then 'answer' else subject end as topic, subject, mark, was, now
      from moved where evidence >= chance_limit order by topic, round(evidence::numeric, 3) desc, was, subject, mark desc
    )
    select string_agg(format('the share %s %s from %s to %s', case
        when subject = 'refusal' then 'refused'
        when subject = 'probability' then format('with a probability of at least %s', mark)
        when subject = 'level' then format('at level %s or above', mark)
        when type = 'score' then format('at level %s', mark)
        when mark = last_answer_bin() then 'answered with an option after the 1,000th'
        else coalesce('answered "' || shortened(shared_answer(question_id, type, mark::integer), 60) || '"', 'answered with option #' || mark)
      end, case when now > was then 'rose' else 'fell' end, percent(was), percent(now)), '; ' order by topic)
    from clearest
  );
end $$;

COMMENT ON FUNCTION decilog.describe_shift(question_id text, type text, baseline decilog.drift_window, recent decilog.drift_window, week_ago decilog.drift_window, is_new_model boolean) IS 'In words, what moved between the baseline and the recent window. Null if nothing did.';

CREATE VIEW decilog.decision_details AS
 SELECT d.decision_id,
    d.request_id,
    d.ts,
    d.project,
    d.upstream,
    d.format,
    d.question_id,
    d.question_name,
    d.type,
    d.model_requested,
    d.model_served,
    d.probabilities,
    d.refusal,
    d.latency_ms,
    d.cost_usd,
    d.tags,
    d.external_ref,
    d.state_hash,
    decilog.answer_text(d.type, q.definition, d.answer_index) AS answer,
    d.probability,
    decilog.answer_text(d.type, q.definition, l.label_index) AS outcome,
    l.correct,
    d.delivered,
    d.answer_index,
    l.label_index AS outcome_index,
    d.action
   FROM ((decilog.decisions d
     LEFT JOIN decilog.questions q USING (question_id))
     LEFT JOIN decilog.labels l USING (decision_id));

COMMENT ON VIEW decilog.decision_details IS 'answers, and also the decisions that never reached the app.';

COMMENT ON COLUMN decilog.decision_details.decision_id IS 'The request id with the question''s position, from 1, in its last 16 bits.';

COMMENT ON COLUMN decilog.decision_details.request_id IS 'A UUIDv7 whose last 16 bits are zero.';

COMMENT ON COLUMN decilog.decision_details.ts IS 'When the call arrived.';

COMMENT ON COLUMN decilog.decision_details.project IS 'The project of the key that made the call.';

COMMENT ON COLUMN decilog.decision_details.upstream IS 'The upstream''s name in the config, or in-process.';

COMMENT ON COLUMN decilog.decision_details.format IS 'The wire format the call was read in.';

COMMENT ON COLUMN decilog.decision_details.question_id IS 'The hash of the wording; see questions.';

COMMENT ON COLUMN decilog.decision_details.question_name IS 'The name the caller gave the question.';

COMMENT ON COLUMN decilog.decision_details.type IS 'noul, choice or score.';

COMMENT ON COLUMN decilog.decision_details.model_requested IS 'The model the call asked for.';

COMMENT ON COLUMN decilog.decision_details.model_served IS 'The model the reply named.';

COMMENT ON COLUMN decilog.decision_details.probabilities IS 'As received: {p} for a noul, else one for each option or level. Null for a refusal.';

COMMENT ON COLUMN decilog.decision_details.refusal IS 'The model declined to answer.';

COMMENT ON COLUMN decilog.decision_details.latency_ms IS 'From sending to the upstream until its last byte.';

COMMENT ON COLUMN decilog.decision_details.cost_usd IS 'The call''s cost split equally over the questions asked. For totals, use requests.';

COMMENT ON COLUMN decilog.decision_details.tags IS 'From X-Trimset-Tags; {} if none.';

COMMENT ON COLUMN decilog.decision_details.external_ref IS 'From X-Trimset-External-Ref.';

COMMENT ON COLUMN decilog.decision_details.state_hash IS 'A keyed hash of the state, equal for equal states within a project.';

COMMENT ON COLUMN decilog.decision_details.answer IS 'The likeliest option, true or false, or the level''s index. Null for a refusal.';

COMMENT ON COLUMN decilog.decision_details.probability IS 'The likeliest answer''s share after renormalising.';

COMMENT ON COLUMN decilog.decision_details.outcome IS 'The true label, in the same form as answer.';

COMMENT ON COLUMN decilog.decision_details.correct IS 'Whether answer and outcome are the same option. Null without both.';

COMMENT ON COLUMN decilog.decision_details.delivered IS 'False when the client left before the reply.';

COMMENT ON COLUMN decilog.decision_details.answer_index IS 'The likeliest option or level, from 0. For a noul, 0 is true.';

COMMENT ON COLUMN decilog.decision_details.outcome_index IS 'The true label, in the same form as answer_index.';

COMMENT ON COLUMN decilog.decision_details.action IS 'What the gate told the app: auto, audit or review. Null without a gate.';

CREATE FUNCTION decilog.details_by_id(decision_ids uuid[]) RETURNS SETOF decilog.decision_details
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
begin
  return query
  select d.decision_id, d.request_id, d.ts, d.project, d.upstream, d.format, d.question_id, d.question_name, d.type,
    d.model_requested, d.model_served, d.probabilities, d.refusal, d.latency_ms, d.cost_usd, d.tags, d.external_ref,
    d.state_hash, answer_text(d.type, q.definition, d.answer_index), d.probability,
    answer_text(d.type, q.definition, l.label_index), l.correct, d.delivered, d.answer_index, l.label_index, d.action
  from decisions_by_id(decision_ids) d
  left join questions q using (question_id)
  left join labels l using (decision_id);
end $$;

COMMENT ON FUNCTION decilog.details_by_id(decision_ids uuid[]) IS 'The rows of decision_details with these ids.';

CREATE FUNCTION decilog.lowest_mean(ups double precision, downs double precision, zeros double precision) RETURNS double precision
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $$
declare
  disproved float8 := -1;
  possible float8 := coalesce((ups - downs) / nullif(ups + downs + zeros, 0), -1);
  guess float8;
begin
  while possible - disproved > 0.00001 loop
    guess := (disproved + possible) / 2;
    if (
      select avg(exp(greatest(-50, least(50,
        ups * ln(1 + stake * (1 - guess) / (1 + guess)) + downs * ln(1 - stake) + zeros * ln(1 - stake * guess / (1 + guess))
      ))))
      from unnest('{0.003, 0.01, 0.03, 0.08, 0.15, 0.25, 0.35, 0.5, 0.7, 0.95}'::float8[]) as stake
    ) >= 40 then disproved := guess; else possible := guess; end if;
  end loop;
  return disproved;
end $$;

COMMENT ON FUNCTION decilog.lowest_mean(ups double precision, downs double precision, zeros double precision) IS 'A 97.5% lower bound on the mean of values that are 1, -1 or 0, valid under constant checking.';

CREATE FUNCTION decilog.difference_bounds(pairs double precision, disagreeing double precision, wins double precision, losses double precision, ties double precision, gaps double precision, OUT low double precision, OUT high double precision) RETURNS record
    LANGUAGE sql IMMUTABLE
    BEGIN ATOMIC
 SELECT LEAST((bounds.least_lead * bounds.fewest), (bounds.least_lead * bounds.most)) AS "least",
     GREATEST((bounds.most_lead * bounds.fewest), (bounds.most_lead * bounds.most)) AS "greatest"
    FROM ( SELECT (((1)::double precision + decilog.lowest_mean(difference_bounds.disagreeing, (difference_bounds.pairs - difference_bounds.disagreeing), (0)::double precision)) / (2)::double precision) AS fewest,
             (((1)::double precision - decilog.lowest_mean((difference_bounds.pairs - difference_bounds.disagreeing), difference_bounds.disagreeing, (0)::double precision)) / (2)::double precision) AS most,
             decilog.lowest_mean(difference_bounds.wins, (difference_bounds.losses + difference_bounds.gaps), difference_bounds.ties) AS least_lead,
             (- decilog.lowest_mean(difference_bounds.losses, (difference_bounds.wins + difference_bounds.gaps), difference_bounds.ties)) AS most_lead
          OFFSET 0) bounds;
END;

COMMENT ON FUNCTION decilog.difference_bounds(pairs double precision, disagreeing double precision, wins double precision, losses double precision, ties double precision, gaps double precision, OUT low double precision, OUT high double precision) IS 'Bounds on the candidate''s accuracy minus the model''s, each with 95% confidence.';

CREATE FUNCTION decilog.question_series(question text, projects text[] DEFAULT NULL::text[], model text DEFAULT NULL::text) RETURNS TABLE(series_id bigint, section uuid, project text, question_name text, question_id text, type text, model_alias text, model_served text, wording_id text, member_name text)
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT s.series_id,
     p.section,
     p.project,
     p.question_name,
     p.question_id,
     p.type,
     p.model_alias,
     p.model_served,
     s.question_id,
     s.question_name
    FROM (decilog.question_parts(question_series.question, question_series.projects, question_series.model) p(pool_id, series_id, section, project, question_name, question_id, type, model_alias, model_served)
      CROSS JOIN LATERAL ( SELECT series.series_id,
             series.question_id,
             series.question_name
            FROM decilog.series
           WHERE (series.series_id = p.series_id)
         UNION ALL
          SELECT series.series_id,
             series.question_id,
             series.question_name
            FROM decilog.series
           WHERE (series.pool_id = p.pool_id)) s);
END;

COMMENT ON FUNCTION decilog.question_series(question text, projects text[], model text) IS 'Every series of a question, with the section that it counts in.';

CREATE TABLE decilog.shadow_rows (
    decision_id uuid NOT NULL,
    shadow_id uuid NOT NULL,
    ts timestamp with time zone NOT NULL,
    series_id bigint NOT NULL,
    model_probability double precision,
    probability double precision,
    model_answer_index integer,
    answer_index integer,
    failed boolean NOT NULL,
    candidate text NOT NULL,
    candidate_requested text NOT NULL,
    probabilities text
);

COMMENT ON TABLE decilog.shadow_rows IS 'One row for each question put to a candidate, beside what the app''s model answered.';

COMMENT ON COLUMN decilog.shadow_rows.shadow_id IS 'The shadow call, which has the same ts as the app''s.';

COMMENT ON COLUMN decilog.shadow_rows.series_id IS 'Of the app''s decision, as are the columns that start with model_.';

COMMENT ON COLUMN decilog.shadow_rows.failed IS 'The call failed, or its reply had no valid answer to this question.';

COMMENT ON COLUMN decilog.shadow_rows.candidate IS 'The served model, or the requested one if the reply named none.';

CREATE FUNCTION decilog.shadow_pairs(question text, since timestamp with time zone, until timestamp with time zone, projects text[], model text) RETURNS SETOF decilog.pair
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 WITH shadowed AS MATERIALIZED (
          SELECT s.section,
             r.candidate,
             r.candidate_requested,
             r.decision_id,
             r.shadow_id,
             r.ts,
             s.series_id,
             r.model_answer_index,
             r.answer_index,
             r.model_probability,
             r.probability,
             r.failed
            FROM (decilog.question_series(shadow_pairs.question, shadow_pairs.projects, shadow_pairs.model) s(series_id, section, project, question_name, question_id, type, model_alias, model_served, wording_id, member_name)
              JOIN decilog.shadow_rows r USING (series_id))
           WHERE ((r.ts >= shadow_pairs.since) AND (r.ts < shadow_pairs.until))
         ), usually AS (
          SELECT shadowed_1.section,
             shadowed_1.candidate_requested,
             max(shadowed_1.candidate) AS served
            FROM shadowed shadowed_1
           WHERE (NOT shadowed_1.failed)
           GROUP BY shadowed_1.section, shadowed_1.candidate_requested
         )
  SELECT shadowed.section,
         CASE
             WHEN (shadowed.failed AND (shadowed.candidate = shadowed.candidate_requested)) THEN COALESCE(usually.served, shadowed.candidate)
             ELSE shadowed.candidate
         END AS candidate,
     shadowed.decision_id,
     shadowed.shadow_id,
     shadowed.ts,
     shadowed.series_id,
     shadowed.model_answer_index,
     shadowed.answer_index,
     shadowed.model_probability,
     shadowed.probability,
     shadowed.failed,
     true
    FROM (shadowed
      LEFT JOIN usually USING (section, candidate_requested));
END;

COMMENT ON FUNCTION decilog.shadow_pairs(question text, since timestamp with time zone, until timestamp with time zone, projects text[], model text) IS 'The pairs that shadows made.';

CREATE TABLE decilog.model_sightings (
    project text NOT NULL,
    upstream text NOT NULL,
    model_alias text NOT NULL,
    model_served text NOT NULL,
    first_seen timestamp with time zone NOT NULL,
    last_seen timestamp with time zone NOT NULL
);

COMMENT ON TABLE decilog.model_sightings IS 'When each model first and last answered each requested name.';

CREATE FUNCTION decilog.state_pairs(question text, since timestamp with time zone, until timestamp with time zone, projects text[], model text, against text, latest_only boolean) RETURNS SETOF decilog.pair
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 WITH asked AS MATERIALIZED (
          SELECT question_series.series_id,
             question_series.section,
             question_series.project,
             question_series.member_name,
             question_series.wording_id,
             question_series.model_served,
             ((min(question_series.model_served) OVER wording <> max(question_series.model_served) OVER wording) AND bool_or((question_series.model_served = COALESCE(state_pairs.against, question_series.model_served))) OVER wording) AS is_shared
            FROM decilog.question_series(state_pairs.question, state_pairs.projects) question_series(series_id, section, project, question_name, question_id, type, model_alias, model_served, wording_id, member_name)
           WHERE (question_series.model_served IS NOT NULL)
           WINDOW wording AS (PARTITION BY question_series.project, question_series.member_name, question_series.wording_id)
         ), models AS (
          SELECT a_1.project,
             a_1.model_served,
             array_agg(a_1.series_id) AS series_ids,
             rank() OVER (ORDER BY ( SELECT min(m.first_seen) AS min
                    FROM decilog.model_sightings m
                   WHERE ((m.project = a_1.project) AND (m.model_served = a_1.model_served))), a_1.model_served) AS seniority
            FROM asked a_1
           WHERE a_1.is_shared
           GROUP BY a_1.project, a_1.model_served
         ), states AS MATERIALIZED (
          SELECT m.seniority,
             m.model_served,
             d.state_hash,
             d.decision_id,
             d.ts,
             d.series_id,
             d.answer_index,
             d.probability
            FROM (models m
              CROSS JOIN LATERAL decilog.decided_states(m.series_ids, state_pairs.since, state_pairs.until, state_pairs.latest_only) d(state_hash, decision_id, ts, series_id, answer_index, probability))
         ), decided AS MATERIALIZED (
          SELECT DISTINCT ON (d.state_hash, a_1.member_name, a_1.wording_id, d.seniority) d.state_hash,
             COALESCE(a_1.member_name, ''::text) AS member_name,
             a_1.wording_id,
             d.seniority,
             d.model_served,
             a_1.section,
             d.decision_id,
             d.ts,
             d.series_id,
             d.answer_index,
             d.probability
            FROM (states d
              JOIN asked a_1 USING (series_id))
           WHERE (d.state_hash IN ( SELECT states.state_hash
                    FROM states
                   GROUP BY states.state_hash
                  HAVING (min(states.seniority) < max(states.seniority))))
           ORDER BY d.state_hash, a_1.member_name, a_1.wording_id, d.seniority, d.decision_id
         )
  SELECT a.section,
     b.model_served,
     a.decision_id,
     b.decision_id,
     a.ts,
     a.series_id,
     a.answer_index,
     b.answer_index,
     a.probability,
     b.probability,
     false,
     false
    FROM (decided a
      JOIN decided b USING (state_hash, member_name, wording_id))
   WHERE ((a.seniority < b.seniority) AND (a.model_served = COALESCE(state_pairs.model, a.model_served)) AND (NOT (EXISTS ( SELECT
            FROM decilog.shadow_rows r
           WHERE ((r.decision_id = a.decision_id) AND (r.candidate = b.model_served))))));
END;

COMMENT ON FUNCTION decilog.state_pairs(question text, since timestamp with time zone, until timestamp with time zone, projects text[], model text, against text, latest_only boolean) IS 'The pairs that the app made, by asking two models one wording about an equal state.';

CREATE FUNCTION decilog.pairs_of(question text, since timestamp with time zone, until timestamp with time zone, projects text[], model text, against text, latest_only boolean) RETURNS SETOF decilog.pair
    LANGUAGE sql STABLE
    SET jit TO 'off'
    SET work_mem TO '128MB'
    BEGIN ATOMIC
 SELECT pairs.found
    FROM ( SELECT decilog.shadow_pairs(pairs_of.question, COALESCE(pairs_of.since, '-infinity'::timestamp with time zone), COALESCE(pairs_of.until, 'infinity'::timestamp with time zone), pairs_of.projects, pairs_of.model) AS shadow_pairs
         UNION ALL
          SELECT decilog.state_pairs(pairs_of.question, COALESCE(pairs_of.since, '-infinity'::timestamp with time zone), COALESCE(pairs_of.until, 'infinity'::timestamp with time zone), pairs_of.projects, pairs_of.model, pairs_of.against, pairs_of.latest_only) AS state_pairs) pairs(found)
   WHERE ((pairs_of.against IS NULL) OR ((pairs.found).candidate = pairs_of.against));
END;

COMMENT ON FUNCTION decilog.pairs_of(question text, since timestamp with time zone, until timestamp with time zone, projects text[], model text, against text, latest_only boolean) IS 'The pairs of a question, with one candidate or with any.';

CREATE FUNCTION decilog.disagreements(question text, candidate text, projects text[] DEFAULT NULL::text[], model text DEFAULT NULL::text, since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone) RETURNS TABLE(decision_id uuid, ts timestamp with time zone, series_id bigint)
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT DISTINCT p.decision_id,
     p.ts,
     p.series_id
    FROM decilog.pairs_of(disagreements.question, disagreements.since, disagreements.until, disagreements.projects, disagreements.model, disagreements.candidate, false) p(section, candidate, decision_id, candidate_id, ts, series_id, model_answer, candidate_answer, model_probability, candidate_probability, failed, is_shadow)
   WHERE (p.model_answer <> p.candidate_answer);
END;

COMMENT ON FUNCTION decilog.disagreements(question text, candidate text, projects text[], model text, since timestamp with time zone, until timestamp with time zone) IS 'The decisions to which a candidate gave another answer.';

CREATE TABLE decilog.request_hours (
    ts timestamp with time zone NOT NULL,
    project text NOT NULL,
    upstream text NOT NULL,
    model_served text,
    key_name text,
    calls bigint NOT NULL,
    unpriced_calls bigint NOT NULL,
    questions_asked bigint NOT NULL,
    input_tokens numeric NOT NULL,
    output_tokens numeric NOT NULL,
    cost_usd double precision NOT NULL,
    latencies numeric NOT NULL,
    unread_calls bigint DEFAULT 0 NOT NULL
)
WITH (fillfactor='70');

COMMENT ON TABLE decilog.request_hours IS 'requests summed by the hour. Read it through request_totals and request_latency.';

CREATE FUNCTION decilog.is_quiet(first_hour timestamp with time zone, until timestamp with time zone) RETURNS boolean
    LANGUAGE sql STABLE
    RETURN (COALESCE((SELECT sum((request_hours.calls + request_hours.questions_asked)) AS sum FROM decilog.request_hours WHERE ((request_hours.ts >= is_quiet.first_hour) AND (request_hours.ts < is_quiet.until))), (0)::numeric) <= (100000)::numeric);

COMMENT ON FUNCTION decilog.is_quiet(first_hour timestamp with time zone, until timestamp with time zone) IS 'Whether these hours hold few enough rows to read one by one.';

CREATE FUNCTION decilog.period_edge(moment timestamp with time zone, round_up boolean) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    RETURN CASE WHEN ((moment = decilog.hour_of(moment)) OR decilog.is_quiet(decilog.hour_of(moment), moment)) THEN moment ELSE (decilog.hour_of(moment) + ('01:00:00'::interval * ((round_up)::integer)::double precision)) END;

COMMENT ON FUNCTION decilog.period_edge(moment timestamp with time zone, round_up boolean) IS 'The moment itself, or a whole hour where its hour is too busy to split.';

CREATE FUNCTION decilog.probability_psi(baseline numeric, recent numeric) RETURNS double precision
    LANGUAGE sql STABLE STRICT PARALLEL SAFE
    RETURN (SELECT decilog.psi(array_agg(tenths.was), array_agg(tenths.now)) AS psi FROM (SELECT (sum(counts.was))::bigint AS was, (sum(counts.now))::bigint AS now FROM (SELECT generate_series(0, 9) AS tenth, 0 AS was, 0 AS now UNION ALL SELECT decilog.coarse_bin(decilog.bin_floor(bins.bin), 10) AS coarse_bin, bins.count, 0 FROM decilog.bins(probability_psi.baseline) bins(bin, count) UNION ALL SELECT decilog.coarse_bin(decilog.bin_floor(bins.bin), 10) AS coarse_bin, 0, bins.count FROM decilog.bins(probability_psi.recent) bins(bin, count)) counts GROUP BY counts.tenth) tenths);

COMMENT ON FUNCTION decilog.probability_psi(baseline numeric, recent numeric) IS 'PSI of two histograms of probability, over ten equal bins.';

CREATE FUNCTION decilog.drift(question text DEFAULT NULL::text, until timestamp with time zone DEFAULT NULL::timestamp with time zone, projects text[] DEFAULT NULL::text[]) RETURNS TABLE(project text, question_id text, question_name text, model_requested text, baseline_decisions bigint, recent_decisions bigint, probability_psi double precision, answer_psi double precision, psi double precision, shifted boolean, what text, model_served text)
    LANGUAGE sql STABLE
    SET jit TO 'off'
    SET work_mem TO '64MB'
    BEGIN ATOMIC
 WITH edges AS (
          SELECT ending.ending,
             decilog.period_edge((ending.ending - '24:00:00'::interval), round_up => false) AS split,
             (decilog.hour_of((ending.ending - '168:00:00'::interval)) + '01:00:00'::interval) AS second_day
            FROM COALESCE(drift.until, now()) ending(ending)
         ), tallies AS (
          SELECT section_tallies.project,
             section_tallies.question_id,
             section_tallies.question_name,
             section_tallies.type,
             section_tallies.model_alias,
             section_tallies.model_served,
             sides.side,
             sum(section_tallies.delivered) AS delivered,
             sum((section_tallies.delivered - section_tallies.refusals)) AS answered,
             sum(section_tallies.probabilities) AS probabilities,
             sum(section_tallies.answers) AS answers
            FROM ((edges
              CROSS JOIN LATERAL ( VALUES ('week ago'::text,(edges.ending - '192:00:00'::interval),edges.second_day), ('between'::text,edges.second_day,edges.split), ('recent'::text,edges.split,edges.ending)) sides(side, first, last))
              CROSS JOIN LATERAL decilog.section_tallies(drift.question, sides.first, sides.last, NULL::interval, drift.projects, NULL::text) section_tallies(ts, section, project, question_name, question_id, type, model_alias, model_served, decisions, delivered, refusals, unpriced, cost_usd, probabilities, answers))
           GROUP BY section_tallies.project, section_tallies.question_id, section_tallies.question_name, section_tallies.type, section_tallies.model_alias, section_tallies.model_served, sides.side
         ), windows AS (
          SELECT tallies.project,
             tallies.question_id,
             tallies.question_name,
             tallies.type,
             tallies.model_alias,
             parts.name,
             (array_agg(tallies.model_served ORDER BY tallies.delivered DESC))[1] AS model_served,
             ROW((sum(tallies.delivered))::bigint, (sum(tallies.answered))::bigint, sum(tallies.probabilities), sum(tallies.answers))::decilog.drift_window AS counts
            FROM (tallies
              JOIN ( VALUES ('week ago'::text,'week ago'::text), ('week ago'::text,'baseline'::text), ('between'::text,'baseline'::text), ('recent'::text,'recent'::text)) parts(side, name) USING (side))
           GROUP BY tallies.project, tallies.question_id, tallies.question_name, tallies.type, tallies.model_alias, parts.name
         ), questions AS (
          SELECT windows.project,
             windows.question_id,
             windows.question_name,
             windows.type,
             windows.model_alias,
             (array_agg(windows.model_served ORDER BY (windows.name <> 'recent'::text)))[1] AS model_served,
             (count(DISTINCT windows.model_served) FILTER (WHERE (windows.name <> 'week ago'::text)) > 1) AS is_new_model,
             (array_agg(windows.counts) FILTER (WHERE (windows.name = 'baseline'::text)))[1] AS baseline,
             (array_agg(windows.counts) FILTER (WHERE (windows.name = 'recent'::text)))[1] AS recent,
             (array_agg(windows.counts) FILTER (WHERE (windows.name = 'week ago'::text)))[1] AS week_ago
            FROM windows
           GROUP BY windows.project, windows.question_id, windows.question_name, windows.type, windows.model_alias
         )
  SELECT questions.project,
     questions.question_id,
     questions.question_name,
     questions.model_alias,
     COALESCE((questions.baseline).answered, (0)::bigint) AS "coalesce",
     COALESCE((questions.recent).answered, (0)::bigint) AS "coalesce",
     figures.by_probability,
     figures.by_answer,
     GREATEST(figures.by_probability, figures.by_answer) AS "greatest",
         CASE
             WHEN shift.is_tested THEN (shift.what IS NOT NULL)
             ELSE NULL::boolean
         END AS "case",
     shift.what,
     questions.model_served
    FROM ((questions
      LEFT JOIN LATERAL ( SELECT decilog.probability_psi((questions.baseline).probabilities, (questions.recent).probabilities) AS by_probability,
             decilog.answer_psi((questions.baseline).answers, (questions.recent).answers) AS by_answer
           WHERE (((questions.baseline).answered >= 500) AND ((questions.recent).answered >= 500))
          OFFSET 0) figures ON (true))
      LEFT JOIN LATERAL ( SELECT true AS is_tested,
             decilog.describe_shift(questions.question_id, questions.type, questions.baseline, questions.recent, questions.week_ago, questions.is_new_model) AS what
           WHERE (((questions.baseline).delivered >= 500) AND ((questions.recent).delivered >= 500))
          OFFSET 0) shift ON (true))
   ORDER BY COALESCE((questions.recent).answered, (0)::bigint) DESC, questions.project, questions.question_id, questions.model_alias, questions.question_name;
END;

COMMENT ON FUNCTION decilog.drift(question text, until timestamp with time zone, projects text[]) IS 'The last 24 hours against the 7 days before, for each version of a question and requested model. psi and shifted are null unless each holds 500 decisions.';

CREATE FUNCTION decilog.drop_reserve(question text, of_section uuid, candidate text, even_if_fresh boolean) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    SET jit TO 'off'
    AS $$
#variable_conflict use_column
declare
  reserve bigint[] := array(
    select place from (
      -- Labels that came by themselves may already count for a high threshold, which must not get a second try.
      select place, max(place) filter (where is_asked or floor_all > 0 and floor_own <= probability_bin(probability)) over () as last_used
      from draw_states(question, null, null, null, null, candidate) where section = of_section and scope = question and not is_audit
    ) own where place > coalesce(last_used, 0)
  );
begin
  delete from draws where place = any (reserve) and (even_if_fresh or drawn_from < 0.99 * (
    select decisions from section_volumes(question, null, null, null, null) where section = of_section
  ));
end $$;

COMMENT ON FUNCTION decilog.drop_reserve(question text, of_section uuid, candidate text, even_if_fresh boolean) IS 'Removes the end of an order that nobody was asked about, once newer decisions should have their chance in it.';

CREATE FUNCTION decilog.drop_rows_before(monday timestamp with time zone) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    SET lock_timeout TO '5s'
    AS $_$
declare
  kept_since timestamptz := coalesce((select min(since) from partitions where until > monday), monday);
  ended text := (select string_agg(format('request_rows_%s, decision_rows_%1$s', suffix), ', ') from partitions where until <= monday);
begin
  if kept_since < monday then
    delete from decision_rows where ts >= kept_since and ts < monday;
    delete from request_rows where ts >= kept_since and ts < monday;
  end if;
  if ended is null then return; end if;
  -- Everyone queues behind a DROP that waits for a long query, so it gives up quickly and the next upkeep tries again.
  set local lock_timeout = '500ms';
  execute 'drop table ' || ended;
end $_$;

COMMENT ON FUNCTION decilog.drop_rows_before(monday timestamp with time zone) IS 'Removes the calls and decisions from before the start of a week. Their summaries are the caller''s to remove.';

CREATE FUNCTION decilog.drop_unused_pools(candidates uuid[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    AS $$
begin
  with dropped as (
    delete from pools p
    where pool_id = any (candidates) and (select true from series s where s.pool_id = p.pool_id limit 1) is null
    returning pool_id
  )
  delete from pool_hours where pool_id = any (array(select pool_id from dropped));
end $$;

COMMENT ON FUNCTION decilog.drop_unused_pools(candidates uuid[]) IS 'Removes those of these pools that have no series left.';

CREATE FUNCTION decilog.drop_unused_series(candidates bigint[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
declare
  gone record;
begin
  with dropped as (
    delete from series s
    where series_id = any (candidates) and not exists (select from decision_hours h where h.series_id = s.series_id)
    returning question_id, question_name, pool_id
  )
  select array_agg(distinct question_id) as question_ids, array_agg(distinct question_name) as names,
    array_agg(distinct pool_id) as pool_ids
  into gone from dropped;

  delete from questions q
  where question_id = any (gone.question_ids) and not exists (select from series s where s.question_id = q.question_id);
  delete from question_names n
  where question_name = any (gone.names)
    and (select true from series s where (s.question_name, s.project) = (n.question_name, n.project) limit 1) is null;
  perform drop_unused_pools(gone.pool_ids);
end $$;

COMMENT ON FUNCTION decilog.drop_unused_series(candidates bigint[]) IS 'Removes the names, wordings and pools that no decision uses any more.';

CREATE FUNCTION decilog.ensure_week(moment timestamp with time zone, widen boolean DEFAULT false) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    SET "TimeZone" TO 'UTC'
    AS $$
declare
  width interval := case when widen then '91 days' else '7 days' end;
  first_day timestamptz := step_of(moment, width);
  last_day timestamptz := first_day + width;
  parent text;
  child text;
begin
  if exists (select from partitions where since <= moment and moment < until) then return false; end if;
  perform pg_advisory_xact_lock(hashtext('decilog.partitions'));
  if exists (select from partitions where since <= moment and moment < until) then return false; end if;
  first_day := greatest(first_day, (select max(until) from partitions where until <= moment));
  last_day := least(last_day, (select min(since) from partitions where since > moment));

  foreach parent in array '{request_rows,decision_rows}'::text[] loop
    child := parent || to_char(first_day, '_YYYYMMDD');
    -- Unlike CREATE TABLE ... PARTITION OF, attaching blocks no reader or writer.
    execute format('create table %I (like %I)', child, parent);
    if parent = 'request_rows' then perform declare_references_rare(child::regclass); end if;
    perform keep_text_out_of_statistics(child::regclass);
    execute format('comment on table %I is %L', child, 'Some weeks of ' || parent || '.');
    execute format('alter table %I attach partition %I for values from (%L) to (%L)', parent, child, first_day, last_day);
  end loop;
  return true;
end $$;

COMMENT ON FUNCTION decilog.ensure_week(moment timestamp with time zone, widen boolean) IS 'Creates partitions for the week (Monday to Sunday, UTC) that holds a moment, or for the free weeks around it too, and says whether they were missing.';

CREATE FUNCTION decilog.questions_in(packed text, decisions text[]) RETURNS text[]
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN CASE WHEN (packed IS NULL) THEN (decisions)[:][1:4] ELSE (json_populate_record(NULL::decilog.spooled_call, json_build_object('decisions', (packed)::json))).decisions END;

COMMENT ON FUNCTION decilog.questions_in(packed text, decisions text[]) IS 'For each decision of a record: its position, question_id, name and type.';

CREATE FUNCTION decilog.entries_in(c decilog.spooled_call) RETURNS TABLE(decision_id uuid, question_id text, entry json)
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT decilog.decision_id_of((entries_in.c).request_id, (e.place)::integer) AS decision_id_of,
     e.question_id,
     json_build_array((e.place)::integer, e.question_id, e.name, e.type, (e.probabilities)::json, (e.answer_index)::json, (e.probability)::json) AS json_build_array
    FROM decilog.questions_in((entries_in.c).questions, (entries_in.c).decisions) q(q),
     decilog.answers_in((entries_in.c).questions, (entries_in.c).decisions) a(a),
     LATERAL UNNEST(q.q[:][1:1], q.q[:][2:2], q.q[:][3:3], q.q[:][4:4], a.a[:][1:1], a.a[:][2:2], a.a[:][3:3]) e(place, question_id, name, type, probabilities, answer_index, probability);
END;

COMMENT ON FUNCTION decilog.entries_in(c decilog.spooled_call) IS 'The decisions of a record, wide or not, each as a DecisionEntry.';

CREATE FUNCTION decilog.erase_decisions(decision_ids uuid[]) RETURNS integer
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    AS $$
declare
  moments timestamptz[] := moments_of(decision_ids);
  series_ids bigint[];
  erased integer;
begin
  if decision_ids = '{}' then return 0; end if;
  perform summarize_decisions(decision_ids, -1);
  perform erase_shadow_answers(decision_ids);
  perform erase_draws(decision_ids);
  delete from labels where decision_id = any (decision_ids);
  with gone as (delete from decision_rows where ts = any (moments) and decision_id = any (decision_ids) returning series_id)
  select count(*), array_agg(distinct series_id) into erased, series_ids from gone;
  perform drop_unused_series(series_ids);
  return erased;
end $$;

COMMENT ON FUNCTION decilog.erase_decisions(decision_ids uuid[]) IS 'Removes decisions with all that is worked out from them, and counts them.';

CREATE FUNCTION decilog.erase_draws(decision_ids uuid[]) RETURNS void
    LANGUAGE sql
    BEGIN ATOMIC
 DELETE FROM decilog.draws
   WHERE (draws.decision_id = ANY (erase_draws.decision_ids));
END;

COMMENT ON FUNCTION decilog.erase_draws(decision_ids uuid[]) IS 'Forgets that these decisions were drawn.';

CREATE FUNCTION decilog.erase_entries(entries json) RETURNS integer
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    SET jit TO 'off'
    AS $$
declare
  whole_ids uuid[] := ids_in(entries, 'all');
  request_ids uuid[] := whole_ids || ids_in(entries, 'item');
  decision_ids uuid[] := ids_in(entries, 'decision');
  external_refs text[];
  erased integer;
begin
  perform lock_records(exclusive => true);
  perform note_erased(entries);
  external_refs := array(
    select external_ref from calls_by_id(request_ids || array(select request_of(id) from unnest(decision_ids) id))
    where external_ref is not null
    union
    select external_ref from failure_rows where request_id = any (request_ids) and external_ref is not null
  );
  erased := erase_decisions(decision_ids || decision_ids_of(request_ids));
  perform erase_items(entries);
  perform erase_whole_calls(whole_ids);
  perform erase_outcomes_of(request_ids || decision_ids, external_refs);
  perform relabel('{}', external_refs);
  return erased;
end $$;

COMMENT ON FUNCTION decilog.erase_entries(entries json) IS 'Erases the calls and decisions that these entries of erased_ids name, and counts the decisions.';

CREATE FUNCTION decilog.erase_error_counts() RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    AS $$
begin
  delete from error_counts where exists (select from tombstones_reaching(ts, null, project, null, null, '{}'));
end $$;

COMMENT ON FUNCTION decilog.erase_error_counts() IS 'Removes the first release''s hourly counts of failures that tombstones reach.';

CREATE FUNCTION decilog.erase_items(entries json) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    AS $$
declare
  request_ids uuid[] := ids_in(entries, 'item');
  moments timestamptz[] := moments_of(request_ids);
  remains json;
begin
  if request_ids = '{}' then return; end if;
  select json_agg(json_build_object('id', id, 'kept', only_tags(tags, kept_tags), 'lost', tags_erased or loses_tags(tags, kept_tags)))
  into remains
  from json_to_recordset(entries) as (id uuid, kept_tags text[]) join (
    select request_id as id, tags, tags_erased from calls_by_id(request_ids)
    union
    select request_id, tags, tags_erased from failure_rows where request_id = any (request_ids)
  ) stored using (id);

  perform summarize_calls(request_ids, -1);
  with remain as materialized (select id, kept, lost from json_to_recordset(remains) as (id uuid, kept jsonb, lost boolean))
  update request_rows set tags = kept, tags_erased = lost, external_ref = null, state_hash = null, upstream_request_id = null
  from remain where ts = any (moments) and request_id = any (request_ids) and request_id = id;
  perform summarize_calls(request_ids, 1);

  update failure_rows set tags = kept, tags_erased = lost, external_ref = null, upstream_request_id = null
  from json_to_recordset(remains) as (id uuid, kept jsonb, lost boolean) where request_id = id;
end $$;

COMMENT ON FUNCTION decilog.erase_items(entries json) IS 'Takes from calls and failures what says which item they were about. Their amounts and kept tags stay.';

CREATE FUNCTION decilog.erase_outcomes_of(ids uuid[], external_refs text[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    SET enable_seqscan TO 'off'
    SET enable_nestloop TO 'on'
    SET jit TO 'off'
    AS $$
begin
  delete from outcomes using unnest(ids) id
  where decision_id between id and case when id = request_of(id) then last_id_of(id) else id end;
  perform purge_outcomes((
    select json_agg(o) from (select project, outcome_id from outcomes where external_ref = any (external_refs)) o
  ));
end $$;

COMMENT ON FUNCTION decilog.erase_outcomes_of(ids uuid[], external_refs text[]) IS 'Removes the outcomes of erased calls and decisions, and purges those with these references.';

CREATE FUNCTION decilog.erase_shadow_answers(decision_ids uuid[]) RETURNS void
    LANGUAGE sql
    BEGIN ATOMIC
 DELETE FROM decilog.shadow_rows
   WHERE (shadow_rows.decision_id IN ( SELECT unnest(erase_shadow_answers.decision_ids) AS unnest));
END;

COMMENT ON FUNCTION decilog.erase_shadow_answers(decision_ids uuid[]) IS 'Removes what candidates answered for these decisions.';

CREATE FUNCTION decilog.erase_whole_calls(request_ids uuid[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    SET jit TO 'off'
    AS $$
declare
  moments timestamptz[] := moments_of(request_ids);
  projects text[];
begin
  if request_ids = '{}' then return; end if;
  projects := array(select distinct project from calls_by_id(request_ids));
  perform summarize_calls(request_ids, -1);
  delete from request_rows where ts = any (moments) and request_id = any (request_ids);
  delete from failure_rows where request_id = any (request_ids);
  perform forget_models_of(projects);
end $$;

COMMENT ON FUNCTION decilog.erase_whole_calls(request_ids uuid[]) IS 'Removes calls and failures whose decisions are gone.';

CREATE FUNCTION decilog.erased_calls_in(records json) RETURNS TABLE(id uuid, part text, kept_tags text[], project text, external_ref text)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    AS $$
#variable_conflict use_column
declare
  erased_before timestamptz := (select max(before) from erasures);
begin
  return query
  with calls as materialized (
    select request_id, ts_of(request_id) as ts, received_at, project, external_ref, tags
    from json_to_recordset(records) as (request_id uuid, received_at timestamptz, project text, external_ref text, tags jsonb)
  ), reached as materialized (
    select request_id, t.part, project, external_ref, array(select jsonb_object_keys(tags)) as keys,
      tags_to_keep(project, tags, t.kept_tags, t.tag_hash) as kept
    from calls, tombstones_reaching(ts, received_at, project, external_ref, tags, '{}') t
    where ts < erased_before
    union all
    -- A call with received_at may have brought its own id, and so be a retry.
    select request_id, 'all', project, external_ref, null, null from calls
    where received_at is not null and (select part from erased_ids where id = request_id) = 'all'
  ), kept_by_all as (
    select request_id, array_agg(key) as kept
    from (select request_id, key from reached, unnest(keys) key group by 1, 2 having bool_and(key = any (kept))) tags
    group by request_id
  )
  select request_id, min(part), k.kept, project, external_ref
  from reached left join kept_by_all k using (request_id) group by request_id, k.kept, project, external_ref;
end $$;

COMMENT ON FUNCTION decilog.erased_calls_in(records json) IS 'The spooled calls that tombstones erase, whole or but for their amounts.';

CREATE FUNCTION decilog.erased_decisions_in(records json, definitions json, oldest timestamp with time zone) RETURNS SETOF uuid
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    AS $$
declare
  hashes_by_question jsonb;
begin
  if (oldest < (select max(before) from erasures where wording_hash is not null)) is not true then return; end if;
  select jsonb_object_agg(question_id, hashes::text) into hashes_by_question
  from json_to_recordset(definitions) as (question_id text, definition jsonb),
    erased_wordings_in(wording_text(definition), oldest) hashes
  where hashes <> '{}';
  if hashes_by_question is null then return; end if;

  return query
  select decision_id from json_populate_recordset(null::spooled_call, records) c, entries_in(c)
  where hashes_by_question ? question_id and exists (
    select from tombstones_reaching(ts_of(request_id), null, project, external_ref, tags, (hashes_by_question ->> question_id)::bytea[])
    where part = 'decision'
  );
end $$;

COMMENT ON FUNCTION decilog.erased_decisions_in(records json, definitions json, oldest timestamp with time zone) IS 'The spooled decisions whose wording holds an erased text.';

CREATE FUNCTION decilog.erased_part_of_outcome(of_project text, decision_id uuid, external_ref text, observed_at timestamp with time zone, label jsonb DEFAULT NULL::jsonb) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
declare
  parts text[];
begin
  if exists (select from erased_ids where id in (decision_id, request_of(decision_id))) then return 'all'; end if;
  if observed_at < (select max(before) from erasures) then
    parts := array(select part from tombstones_reaching(observed_at, null, of_project, external_ref, null,
      case when jsonb_typeof(label) <> 'boolean' then erased_wordings_in(label #>> '{}', observed_at) end));
    if 'decision' = any (parts) then return 'all'; end if;
  end if;
  if ('item' = any (parts)) is not true then
    -- A reference that went with its calls may be used again, or still be another call's.
    if not exists (
      select from erased_ids where reference_hash = reference_hash(of_project, external_ref) and erased_at > observed_at
    ) then return null; end if;
    if has_reference(of_project, external_ref) then return null; end if;
  end if;
  return case when decision_id is null then 'all' else 'reference' end;
end $$;

COMMENT ON FUNCTION decilog.erased_part_of_outcome(of_project text, decision_id uuid, external_ref text, observed_at timestamp with time zone, label jsonb) IS 'What erasures have taken of an outcome: all, its reference, or null for nothing.';

CREATE FUNCTION decilog.erased_wordings_in(content text, since timestamp with time zone) RETURNS bytea[]
    LANGUAGE plpgsql STABLE STRICT
    SET search_path TO 'decilog'
    AS $$
declare
  bytes bytea := convert_to(searchable(content), 'UTF8');
begin
  return array(
    with shapes as materialized (
      select distinct wording_first_byte, wording_bytes from erasures where wording_hash is not null and before > since
    )
    select distinct sha256(substr(bytes, place + 1, wording_bytes))
    from generate_series(0, length(bytes) - 1) place join shapes on wording_first_byte = get_byte(bytes, place)
    intersect
    select wording_hash from erasures where wording_hash is not null and before > since
  );
end $$;

COMMENT ON FUNCTION decilog.erased_wordings_in(content text, since timestamp with time zone) IS 'The hashes of the erased needles that a text holds, of the tombstones that reach past a moment.';

CREATE TABLE decilog.failure_rows (
    request_id uuid NOT NULL,
    ts timestamp with time zone NOT NULL,
    latency_ms double precision,
    retry_after_s double precision,
    code integer,
    tags_erased boolean,
    project text NOT NULL,
    upstream text NOT NULL,
    reason text NOT NULL,
    model_requested text,
    key_name text,
    upstream_request_id text,
    external_ref text,
    tags jsonb
);
ALTER TABLE ONLY decilog.failure_rows ALTER COLUMN upstream_request_id SET STATISTICS 0;
ALTER TABLE ONLY decilog.failure_rows ALTER COLUMN external_ref SET STATISTICS 0;
ALTER TABLE ONLY decilog.failure_rows ALTER COLUMN tags SET STATISTICS 0;

COMMENT ON TABLE decilog.failure_rows IS 'The storage behind failures.';

CREATE VIEW decilog.failures AS
 SELECT failure_rows.request_id,
    failure_rows.ts,
    failure_rows.project,
    failure_rows.upstream,
    failure_rows.reason,
    failure_rows.code,
    failure_rows.model_requested,
    failure_rows.key_name,
    failure_rows.latency_ms,
    failure_rows.retry_after_s,
    COALESCE(failure_rows.tags, '{}'::jsonb) AS tags,
    failure_rows.external_ref,
    failure_rows.upstream_request_id
   FROM decilog.failure_rows;

COMMENT ON VIEW decilog.failures IS 'One row for each forwarded call that failed.';

COMMENT ON COLUMN decilog.failures.request_id IS 'A UUIDv7 whose last 16 bits are zero.';

COMMENT ON COLUMN decilog.failures.ts IS 'When the call arrived.';

COMMENT ON COLUMN decilog.failures.project IS 'The project of the key that made the call.';

COMMENT ON COLUMN decilog.failures.upstream IS 'The upstream''s name in the config, or in-process.';

COMMENT ON COLUMN decilog.failures.reason IS 'status, timeout, connect, reset, or in_body for an error inside a 200.';

COMMENT ON COLUMN decilog.failures.code IS 'The status that the app got, or the one that an error inside a 200 names.';

COMMENT ON COLUMN decilog.failures.model_requested IS 'The model the call asked for.';

COMMENT ON COLUMN decilog.failures.key_name IS 'The name of the decilog key used, if any.';

COMMENT ON COLUMN decilog.failures.latency_ms IS 'From sending to the upstream until its last byte.';

COMMENT ON COLUMN decilog.failures.retry_after_s IS 'How long the upstream asked the app to wait.';

COMMENT ON COLUMN decilog.failures.tags IS 'From X-Trimset-Tags; {} if none.';

COMMENT ON COLUMN decilog.failures.external_ref IS 'From X-Trimset-External-Ref.';

COMMENT ON COLUMN decilog.failures.upstream_request_id IS 'The upstream''s own id or receipt for the call.';

CREATE FUNCTION decilog.failures_matching(since timestamp with time zone, until timestamp with time zone, projects text[], of_upstream text, of_reason text, of_code integer, with_tags jsonb, reference text) RETURNS SETOF decilog.failures
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT failure_rows.request_id,
     failure_rows.ts,
     failure_rows.project,
     failure_rows.upstream,
     failure_rows.reason,
     failure_rows.code,
     failure_rows.model_requested,
     failure_rows.key_name,
     failure_rows.latency_ms,
     failure_rows.retry_after_s,
     COALESCE(failure_rows.tags, '{}'::jsonb) AS "coalesce",
     failure_rows.external_ref,
     failure_rows.upstream_request_id
    FROM decilog.failure_rows
   WHERE ((failure_rows.ts >= COALESCE(failures_matching.since, '-infinity'::timestamp with time zone)) AND (failure_rows.ts < COALESCE(failures_matching.until, 'infinity'::timestamp with time zone)) AND ((failures_matching.projects IS NULL) OR (failure_rows.project = ANY (failures_matching.projects))) AND ((failures_matching.of_upstream IS NULL) OR (failure_rows.upstream = failures_matching.of_upstream)) AND ((failures_matching.of_reason IS NULL) OR (failure_rows.reason = failures_matching.of_reason)) AND ((failures_matching.of_code IS NULL) OR (failure_rows.code = failures_matching.of_code)) AND ((failures_matching.with_tags IS NULL) OR (failures_matching.with_tags = '{}'::jsonb) OR (failure_rows.tags @> failures_matching.with_tags)) AND ((failures_matching.reference IS NULL) OR (failure_rows.external_ref = failures_matching.reference)));
END;

COMMENT ON FUNCTION decilog.failures_matching(since timestamp with time zone, until timestamp with time zone, projects text[], of_upstream text, of_reason text, of_code integer, with_tags jsonb, reference text) IS 'The failures that meet every filter that is not null.';

CREATE FUNCTION decilog.months_in(step interval) RETURNS integer
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (((12)::double precision * date_part('year'::text, step)) + date_part('month'::text, step));

COMMENT ON FUNCTION decilog.months_in(step interval) IS 'How many whole months an interval names. Days do not add up to months.';

CREATE FUNCTION decilog.step_of(moment timestamp with time zone, step interval) RETURNS timestamp with time zone
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN (decilog.months_in(step) = 0) THEN date_bin(step, moment, '2001-01-01 00:00:00+00'::timestamp with time zone) ELSE (('2001-01-01 00:00:00'::timestamp without time zone + (('1 mon'::interval * (decilog.months_in(step))::double precision) * floor((((((12)::double precision * (date_part('year'::text, (moment AT TIME ZONE 'UTC'::text)) - (2001)::double precision)) + date_part('month'::text, (moment AT TIME ZONE 'UTC'::text))) - (1)::double precision) / (decilog.months_in(step))::double precision)))) AT TIME ZONE 'UTC'::text) END;

COMMENT ON FUNCTION decilog.step_of(moment timestamp with time zone, step interval) IS 'The start of the step that holds a moment. Days, weeks and months start at midnight UTC.';

CREATE FUNCTION decilog.failure_totals(since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, step interval DEFAULT NULL::interval, projects text[] DEFAULT NULL::text[], of_upstream text DEFAULT NULL::text, of_reason text DEFAULT NULL::text, of_code integer DEFAULT NULL::integer, with_tags jsonb DEFAULT NULL::jsonb, reference text DEFAULT NULL::text) RETURNS TABLE(ts timestamp with time zone, project text, upstream text, reason text, code integer, calls bigint, first_ts timestamp with time zone, last_ts timestamp with time zone)
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT decilog.step_of(failures_matching.ts, failure_totals.step) AS step_of,
     failures_matching.project,
     failures_matching.upstream,
     failures_matching.reason,
     failures_matching.code,
     count(*) AS count,
     min(failures_matching.ts) AS min,
     max(failures_matching.ts) AS max
    FROM decilog.failures_matching(failure_totals.since, failure_totals.until, failure_totals.projects, failure_totals.of_upstream, failure_totals.of_reason, failure_totals.of_code, failure_totals.with_tags, failure_totals.reference) failures_matching(request_id, ts, project, upstream, reason, code, model_requested, key_name, latency_ms, retry_after_s, tags, external_ref, upstream_request_id)
   GROUP BY (decilog.step_of(failures_matching.ts, failure_totals.step)), failures_matching.project, failures_matching.upstream, failures_matching.reason, failures_matching.code
   ORDER BY (decilog.step_of(failures_matching.ts, failure_totals.step)), failures_matching.project, failures_matching.upstream, failures_matching.reason, failures_matching.code;
END;

COMMENT ON FUNCTION decilog.failure_totals(since timestamp with time zone, until timestamp with time zone, step interval, projects text[], of_upstream text, of_reason text, of_code integer, with_tags jsonb, reference text) IS 'Failed calls for each step, project, upstream, reason and code.';

CREATE FUNCTION decilog.whole_hours(step interval) RETURNS interval
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN (decilog.months_in(step) = 0) THEN ((ceil((EXTRACT(epoch FROM step) / (3600)::numeric)))::double precision * '01:00:00'::interval) ELSE step END;

COMMENT ON FUNCTION decilog.whole_hours(step interval) IS 'A step rounded up to what hourly summaries can give.';

CREATE TABLE decilog.error_counts (
    count_id uuid NOT NULL,
    ts timestamp with time zone NOT NULL,
    project text NOT NULL,
    upstream text NOT NULL,
    reason text NOT NULL,
    code integer NOT NULL,
    calls bigint NOT NULL
)
WITH (fillfactor='70');

COMMENT ON TABLE decilog.error_counts IS 'The failed calls of the first release, which kept only hourly counts.';

COMMENT ON COLUMN decilog.error_counts.ts IS 'When the first of them happened.';

CREATE FUNCTION decilog.error_totals(since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, step interval DEFAULT NULL::interval, projects text[] DEFAULT NULL::text[]) RETURNS TABLE(ts timestamp with time zone, project text, upstream text, reason text, code integer, calls bigint)
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT decilog.step_of(counts.ts, decilog.whole_hours(error_totals.step)) AS step_of,
     counts.project,
     counts.upstream,
     counts.reason,
     counts.code,
     sum(counts.calls) AS sum
    FROM ( SELECT error_counts.ts,
             error_counts.project,
             error_counts.upstream,
             error_counts.reason,
             error_counts.code,
             error_counts.calls
            FROM decilog.error_counts
           WHERE ((error_counts.ts >= COALESCE(decilog.hour_of(error_totals.since), '-infinity'::timestamp with time zone)) AND (error_counts.ts < COALESCE(error_totals.until, 'infinity'::timestamp with time zone)) AND ((error_totals.projects IS NULL) OR (error_counts.project = ANY (error_totals.projects))))
         UNION ALL
          SELECT failure_totals.ts,
             failure_totals.project,
             failure_totals.upstream,
             failure_totals.reason,
             COALESCE(failure_totals.code, 200) AS "coalesce",
             failure_totals.calls
            FROM decilog.failure_totals(error_totals.since, error_totals.until, '01:00:00'::interval, error_totals.projects) failure_totals(ts, project, upstream, reason, code, calls, first_ts, last_ts)) counts
   GROUP BY (decilog.step_of(counts.ts, decilog.whole_hours(error_totals.step))), counts.project, counts.upstream, counts.reason, counts.code
   ORDER BY (decilog.step_of(counts.ts, decilog.whole_hours(error_totals.step))), counts.project, counts.upstream, counts.reason, counts.code;
END;

COMMENT ON FUNCTION decilog.error_totals(since timestamp with time zone, until timestamp with time zone, step interval, projects text[]) IS 'Failed calls for each step of whole hours, project, upstream, reason and status, with those that the first release only counted.';

CREATE FUNCTION decilog.evidence_within(errors double precision, labelled double precision, max_error double precision) RETURNS double precision
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
    AS $$
begin
  return 0.15 * decilog.ratio_at(errors, labelled, max_error, 0.2) + 0.65 * decilog.ratio_at(errors, labelled, max_error, 0.4)
    + 0.15 * decilog.ratio_at(errors, labelled, max_error, 0.6) + 0.04 * decilog.ratio_at(errors, labelled, max_error, 0.8)
    + 0.01 * decilog.ratio_at(errors, labelled, max_error, 0.92);
end $$;

COMMENT ON FUNCTION decilog.evidence_within(errors double precision, labelled double precision, max_error double precision) IS 'The evidence that an error rate is within a limit. 1 / alpha proves it.';

CREATE FUNCTION decilog.expire_draws(before timestamp with time zone) RETURNS void
    LANGUAGE sql
    BEGIN ATOMIC
 DELETE FROM decilog.draws
   WHERE (draws.ts < expire_draws.before);
END;

COMMENT ON FUNCTION decilog.expire_draws(before timestamp with time zone) IS 'Forgets the draws of decisions that were made before a moment.';

CREATE FUNCTION decilog.expire_outcomes(of_project text, before timestamp with time zone) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET enable_nestloop TO 'off'
    AS $$
declare
  old_ids uuid[];
  external_refs text[];
begin
  delete from outcomes where (of_project is null or project = of_project) and ts_of(decision_id) < before;
  select array_agg(decision_id) filter (where decision_id is not null and received_at < before),
    array_agg(distinct external_ref) filter (where decision_id is null)
  into old_ids, external_refs from outcomes where of_project is null or project = of_project;

  -- These name a decision that never came.
  delete from outcomes where (of_project is null or project = of_project) and received_at < before and decision_id in (
    select unnest(old_ids) except select decision_id from decisions_by_id(old_ids)
  );
  delete from outcomes where (project, outcome_id) in (
    select project, outcome_id from outcomes left join last_calls_with(external_refs) last_call using (project, external_ref)
    where (of_project is null or project = of_project) and decision_id is null and coalesce(last_call.ts, received_at) < before
  );
end $$;

COMMENT ON FUNCTION decilog.expire_outcomes(of_project text, before timestamp with time zone) IS 'Removes the outcomes that will label nothing once the calls before a moment are gone.';

CREATE FUNCTION decilog.expire_questions(before timestamp with time zone) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    AS $$
begin
  delete from labels where ts < before;
  delete from pool_hours where ts < before;
  -- Left behind, such an outcome would pass to the next decision with its reference.
  delete from outcomes where observed_at < before and reached <> '{}' and before > all (select ts_of(id) from unnest(reached) id);
end $$;

COMMENT ON FUNCTION decilog.expire_questions(before timestamp with time zone) IS 'Removes the labels, their outcomes by reference and the pooled summaries from before a moment.';

CREATE FUNCTION decilog.expire_shadows(before timestamp with time zone) RETURNS void
    LANGUAGE sql
    BEGIN ATOMIC
 DELETE FROM decilog.shadow_rows
   WHERE (shadow_rows.decision_id < (rpad(lpad(to_hex((ceil((EXTRACT(epoch FROM expire_shadows.before) * (1000)::numeric)))::bigint), 12, '0'::text), 32, '0'::text))::uuid);
END;

COMMENT ON FUNCTION decilog.expire_shadows(before timestamp with time zone) IS 'Removes what candidates answered before a moment.';

CREATE FUNCTION decilog.expire_weeks_before(moment timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    SET "TimeZone" TO 'UTC'
    SET lock_timeout TO '5s'
    AS $$
declare
  -- A dropped table holds its locks until commit, so a long history goes twenty partitions at a time.
  monday timestamptz := least(date_trunc('week', moment), (select until from partitions order by until offset 19 limit 1));
  series_ids bigint[];
begin
  if not (
    exists (select from partitions where until <= monday)
    or exists (select from request_hours where ts < monday)
    or exists (select from failure_rows where ts < monday)
    or exists (select from error_counts where ts < monday)
    or exists (select from set_aside where least(ts_of(request_id), set_aside_at) < monday)
  ) then return false; end if;

  perform expire_outcomes(null, monday);
  perform lock_records(exclusive => true);
  delete from failure_rows where ts < monday;
  delete from error_counts where ts < monday;
  delete from set_aside where least(ts_of(request_id), set_aside_at) < monday;
  delete from erased_ids where erased_at < monday;
  delete from request_hours where ts < monday;
  delete from tag_days where ts < monday;
  perform expire_shadows(monday);
  perform expire_draws(monday);
  perform expire_questions(monday);
  with gone as (delete from decision_hours where ts < monday returning series_id)
  select array_agg(distinct series_id) into series_ids from gone;
  perform drop_unused_series(series_ids);
  perform drop_rows_before(monday);
  perform resample_text();
  return true;
end $$;

COMMENT ON FUNCTION decilog.expire_weeks_before(moment timestamp with time zone) IS 'Removes the oldest of the weeks that ended by a moment, with what refers to them. False if none is left.';

CREATE FUNCTION decilog.extend_order(question text, of_section uuid, wanted integer, since timestamp with time zone DEFAULT NULL::timestamp with time zone, candidate text DEFAULT NULL::text) RETURNS TABLE(added bigint)
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    SET jit TO 'off'
    AS $$
#variable_conflict use_column
declare
  seed bigint := nextval(pg_get_serial_sequence('draws', 'place'));
  whole record;
  series_ids bigint[];
  taken uuid[];
  unseen bigint;
  picks uuid[];
begin
  select project, model_served, decisions into whole from section_volumes(question, null, null, null, null) where section = of_section;
  series_ids := array(select series_id from question_series(question, array[whole.project]) where section = of_section);
  taken := array(
    select decision_id from draws
    where series_id = any (series_ids) and ts >= coalesce(since, '-infinity')
      and not is_audit and scope = question and against is not distinct from candidate
  );
  if candidate is null then
    select answered - cardinality(taken) into unseen
    from section_volumes(question, since, null, array[whole.project], whole.model_served) where section = of_section;
    -- Finding them reads every decision, so a long history keeps some in reserve for the next draws.
    wanted := greatest(wanted, least(unseen / 1000, 2000));
    picks := array(select decisions_by_lot(
      series_ids, coalesce(since, '-infinity'), seed, (1.2 * wanted + 30) / greatest(unseen, 1)
    ));
  else
    picks := array(
      select distinct decision_id
      from disagreements(question, candidate, array[whole.project], whole.model_served, coalesce(since, '-infinity'))
      where series_id in (select unnest(series_ids))
    );
  end if;
  picks := array(
    select id from (select unnest(picks) except select unnest(taken)) fresh (id) order by lot_of(id, seed) limit wanted
  );
  insert into draws (decision_id, ts, series_id, probability, answer_index, scope, against, drawn_from)
  select decision_id, ts, series_id, probability, answer_index, question, candidate, whole.decisions
  from decisions_by_id(picks) where delivered and not refusal order by lot_of(decision_id, seed);
  return query select cardinality(picks)::bigint;
end $$;

COMMENT ON FUNCTION decilog.extend_order(question text, of_section uuid, wanted integer, since timestamp with time zone, candidate text) IS 'Adds random decisions of a section to its order. It says fewer than wanted when no more are left.';

CREATE FUNCTION decilog.facts_of_calls(since timestamp with time zone, until timestamp with time zone, ids uuid[] DEFAULT NULL::uuid[]) RETURNS SETOF decilog.call_fact
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
begin
  if (since < until) is not true then return; end if;
  return query
  select ts, project, upstream, model_served, key_name, question_count, input_tokens, output_tokens, cost_usd,
    latency_ms, unread, shadow_of, tags, tags_erased
  from request_rows where ts >= since and ts < until and (ids is null or request_id = any (ids));
end $$;

COMMENT ON FUNCTION decilog.facts_of_calls(since timestamp with time zone, until timestamp with time zone, ids uuid[]) IS 'What the summaries count of the stored calls of a period, or of some of them.';

CREATE FUNCTION decilog.facts_of_decisions(since timestamp with time zone, until timestamp with time zone, series_ids bigint[] DEFAULT NULL::bigint[], ids uuid[] DEFAULT NULL::uuid[]) RETURNS SETOF decilog.decision_fact
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_custom_plan'
    SET enable_nestloop TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  request_ids uuid[] := requests_of(ids);
begin
  if (since < until) is not true then return; end if;
  return query
  select d.decision_id, d.ts, d.series_id, d.probability, d.answer_index, d.probabilities,
    d.action, r.delivered, cost_share(r.cost_usd, r.question_count)
  from decision_rows d
  left join request_rows r on r.ts = d.ts and same_call(r.request_id, d.decision_id) and r.ts >= since and r.ts < until
    and (ids is null or r.request_id = any (request_ids))
  where d.ts >= since and d.ts < until
    and (series_ids is null or d.series_id = any (series_ids)) and (ids is null or d.decision_id = any (ids));
end $$;

COMMENT ON FUNCTION decilog.facts_of_decisions(since timestamp with time zone, until timestamp with time zone, series_ids bigint[], ids uuid[]) IS 'What the summaries count of the stored decisions of a period, or of some of them.';

CREATE FUNCTION decilog.ts_of(id uuid) RETURNS timestamp with time zone
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN ('1970-01-01 00:00:00+00'::timestamp with time zone + ((((('x'::text || encode(substr(uuid_send(id), 1, 6), 'hex'::text)))::bit(48))::bigint)::double precision * '00:00:00.001'::interval));

COMMENT ON FUNCTION decilog.ts_of(id uuid) IS 'The millisecond inside a request id or a decision id.';

CREATE FUNCTION decilog.facts_of_spooled(calls decilog.spooled_call[]) RETURNS SETOF decilog.call_fact
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT decilog.ts_of(unnest.request_id) AS ts_of,
     unnest.project,
     unnest.upstream,
     unnest.model_served,
     unnest.key_name,
     unnest.question_count,
     unnest.input_tokens,
     unnest.output_tokens,
     unnest.cost_usd,
     unnest.latency_ms,
     unnest.unread,
     unnest.shadow_of,
     unnest.tags,
     unnest.tags_erased
    FROM unnest(facts_of_spooled.calls) unnest(request_id, project, upstream, format, kind, unread, shadow_of, model_requested, model_served, model_alias, key_name, question_count, input_tokens, cached_tokens, cache_write_tokens, cache_write_1h_tokens, output_tokens, billed_decisions, service_tier, extra_usage, reported_cost_usd, cost_usd, cost_source, latency_ms, delivered, tags, tags_erased, external_ref, upstream_request_id, state_hash, failure_reason, failure_code, retry_after_s, actions, audits, decisions, questions);
END;

COMMENT ON FUNCTION decilog.facts_of_spooled(calls decilog.spooled_call[]) IS 'What the summaries count of calls that are being stored.';

CREATE FUNCTION decilog.failure_tags(since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, projects text[] DEFAULT NULL::text[], of_upstream text DEFAULT NULL::text, of_reason text DEFAULT NULL::text, of_code integer DEFAULT NULL::integer, with_tags jsonb DEFAULT NULL::jsonb, reference text DEFAULT NULL::text, max_rows integer DEFAULT 50) RETURNS TABLE(name text, value text, calls bigint)
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT jsonb_each_text.key,
     jsonb_each_text.value,
     sum(tag_sets.calls) AS sum
    FROM ( SELECT failures_matching.tags,
             count(*) AS calls
            FROM decilog.failures_matching(failure_tags.since, failure_tags.until, failure_tags.projects, failure_tags.of_upstream, failure_tags.of_reason, failure_tags.of_code, failure_tags.with_tags, failure_tags.reference) failures_matching(request_id, ts, project, upstream, reason, code, model_requested, key_name, latency_ms, retry_after_s, tags, external_ref, upstream_request_id)
           GROUP BY failures_matching.tags) tag_sets,
     LATERAL jsonb_each_text(tag_sets.tags) jsonb_each_text(key, value)
   GROUP BY jsonb_each_text.key, jsonb_each_text.value
   ORDER BY (sum(tag_sets.calls)) DESC, jsonb_each_text.key, jsonb_each_text.value
  LIMIT failure_tags.max_rows;
END;

COMMENT ON FUNCTION decilog.failure_tags(since timestamp with time zone, until timestamp with time zone, projects text[], of_upstream text, of_reason text, of_code integer, with_tags jsonb, reference text, max_rows integer) IS 'The tags that the most failed calls had.';

CREATE FUNCTION decilog.numbers_in(name text) RETURNS text[]
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ARRAY(SELECT (regexp_matches(name, '[0-9]+|\*'::text, 'g'::text))[1] AS regexp_matches);

COMMENT ON FUNCTION decilog.numbers_in(name text) IS 'The numbers of a name, and the * of a family, in order.';

CREATE FUNCTION decilog.family_name(pattern text, members text[]) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN (pattern !~~ '%*%*%'::text) THEN pattern ELSE (SELECT string_agg((parts.between_numbers || COALESCE(shared.number, ''::text)), ''::text ORDER BY parts.place) AS string_agg FROM (string_to_table(family_name.pattern, '*'::text) WITH ORDINALITY parts(between_numbers, place) LEFT JOIN (SELECT numbers.place, CASE WHEN (min(numbers.number) = max(numbers.number)) THEN min(numbers.number) ELSE '*'::text END AS number FROM unnest(family_name.members) member(member), LATERAL unnest(decilog.numbers_in(member.member)) WITH ORDINALITY numbers(number, place) GROUP BY numbers.place) shared USING (place))) END;

COMMENT ON FUNCTION decilog.family_name(pattern text, members text[]) IS 'A family''s pattern, with the numbers that all of its members share put back.';

CREATE FUNCTION decilog.family_pattern(name text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN ((name ~ '[0-9]'::text) OR (name ~~ '%*%'::text)) THEN regexp_replace(name, '[0-9]+'::text, '*'::text, 'g'::text) ELSE NULL::text END;

COMMENT ON FUNCTION decilog.family_pattern(name text) IS 'A name with * for each of its numbers, or null if it has none.';

CREATE FUNCTION decilog.few_calls_with(with_tags jsonb, reference text, until timestamp with time zone) RETURNS uuid[]
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_custom_plan'
    SET enable_seqscan TO 'off'
    AS $$
declare
  most constant integer := 5000;
  ids uuid[];
begin
  -- For a lone tag the summary can tell, while its index would list every call before it gave the first.
  if reference is null and most < (
    select sum(calls) from tag_days, jsonb_each_text(with_tags)
    where (tag_key, tag_value) = (key, value) and ts < until and with_tags - key = '{}'
  ) then return null; end if;
  ids := array(
    select request_id from request_rows
    -- Hidden from the index on ts, so that the filter's own index is used.
    where (ts < until) is true and (with_tags is null or tags @> with_tags) and (reference is null or external_ref = reference)
    limit most + 1
  );
  return case when cardinality(ids) <= most then ids end;
end $$;

COMMENT ON FUNCTION decilog.few_calls_with(with_tags jsonb, reference text, until timestamp with time zone) IS 'The ids of the calls with these tags and this reference, or null if there are many.';

CREATE FUNCTION decilog.few_hours_with(since timestamp with time zone, until timestamp with time zone, of_series int8multirange, low double precision, high double precision, OUT are_few boolean, OUT series_ids bigint[], OUT hours timestamp with time zone[]) RETURNS record
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
begin
  select 20 * coalesce(sum(decisions) filter (where wanted), 0) < sum(decisions),
    array_agg(series_id) filter (where wanted), array_agg(ts) filter (where wanted)
  into are_few, series_ids, hours
  from decision_hours h,
    lateral (select coalesce(series_id <@ of_series, true) and (low is null or may_hold(h, low, high)) as wanted offset 0) w
  where ts >= hour_of(since) and ts < until;
end $$;

COMMENT ON FUNCTION decilog.few_hours_with(since timestamp with time zone, until timestamp with time zone, of_series int8multirange, low double precision, high double precision, OUT are_few boolean, OUT series_ids bigint[], OUT hours timestamp with time zone[]) IS 'The hours of these series that may have a probability in this range, and whether they hold few of a period''s decisions.';

CREATE FUNCTION decilog.find_dynamic_families() RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    AS $$
declare
  f record;
begin
  for f in
    select project, family, array_agg(question_name) as stale_names, has_endless_names(project, family) as is_endless,
      exists (select from question_names n where (n.family, n.project) = (stale.family, stale.project) and in_dynamic_family) as was_dynamic,
      (
        select count(*) >= 2 and sum(wordings) > 20 from (
          select wordings from question_names n
          where (n.family, n.project) = (stale.family, stale.project) and (is_dynamic or is_fleeting and wordings >= 3) limit 21
        ) restless
      ) as has_dynamic_members
    from question_names stale where is_stale and family is not null group by project, family
  loop
    update question_names set in_dynamic_family = not in_dynamic_family, is_stale = true
    where project = f.project
      and question_name = any (case when f.was_dynamic = (f.is_endless or f.has_dynamic_members) then f.stale_names
        else array(select question_name from question_names where (family, project) = (f.family, f.project)) end)
      and in_dynamic_family <> (f.is_endless or f.has_dynamic_members and (is_dynamic or is_fleeting));
  end loop;
end $$;

COMMENT ON FUNCTION decilog.find_dynamic_families() IS 'Puts names that differ only by a number into one family if their wordings are dynamic.';

CREATE FUNCTION decilog.find_kin() RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    AS $$
begin
  update series s set template = key_of(row(s.project, n.family, (
    select coalesce(definition ->> 'shape', regexp_replace(definition::text, '[0-9]+', '0', 'g'))
    from questions q where q.question_id = s.question_id
  ), (select s.question_id where not exists (select from questions q where q.question_id = s.question_id)))::text)
  from question_names n
  where not s.is_sorted and (n.question_name, n.project) = (s.question_name, s.project)
    and n.family is not null and not n.is_dynamic;

  -- One older series of a template is enough: if there were two names among them, both are marked already.
  with new as materialized (
    select project, question_name, template from series where not is_sorted and template is not null
  ), sharing as (
    select project, question_name, min(question_name) over same <> max(question_name) over same as is_shared
    from (
      select project, question_name, template from new
      union all
      select older.project, older.question_name, template
      from (select distinct template from new) t
      cross join lateral (select project, question_name from series where template = t.template and is_sorted limit 1) older
    ) uses
    window same as (partition by template)
  )
  update question_names set has_kin = true, is_stale = true
  where not has_kin and (question_name, project) in (select question_name, project from sharing where is_shared);
end $$;

COMMENT ON FUNCTION decilog.find_kin() IS 'Puts names that differ only by a number into one family if their wordings do too.';

CREATE FUNCTION decilog.follow_ids(decision_ids uuid[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  if decision_ids = '{}' then return; end if;
  perform offer_labels(array(select o from outcomes o where decision_id = any (decision_ids)), labellable_decisions(decision_ids));
end $$;

COMMENT ON FUNCTION decilog.follow_ids(decision_ids uuid[]) IS 'Labels these decisions from the outcomes that name them.';

CREATE FUNCTION decilog.follow_references(pending decilog.outcomes[], only_ids uuid[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
declare
  since timestamptz := coalesce(ts_of(only_ids[1]), '-infinity');
  candidates labellable[];
  left_behind uuid[];
  earliest timestamptz;
begin
  if pending = '{}' then return; end if;
  candidates := labellable_decisions(array(select distinct unnest(reached) from unnest(pending)) || decisions_asked(calls_with_references(
    array(select distinct row(project, external_ref, question, since, null)::sought_question from unnest(pending)), only_ids, null
  )));
  pending := with_reach(pending, candidates);
  left_behind := save_reach(pending);
  if left_behind <> '{}' then
    -- These fall back to the older outcomes that still reach them.
    delete from labels where decision_id = any (left_behind) and by_reference;
    earliest := (select min(ts_of(id)) from unnest(left_behind) id);
    pending := array(
      select o from outcomes o
      where external_ref = any (array(select distinct external_ref from unnest(pending))) and settled_at >= earliest
        and decision_id is null
    );
  end if;
  perform offer_labels(pending, candidates);
end $$;

COMMENT ON FUNCTION decilog.follow_references(pending decilog.outcomes[], only_ids uuid[]) IS 'Moves outcomes to the decisions that suit them best, among their own and those of these calls, or of all.';

CREATE FUNCTION decilog.forecast_error(errors double precision, labelled double precision, max_error double precision) RETURNS double precision
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN LEAST((errors / (labelled + ((3)::double precision / max_error))), (max_error * (CASE WHEN ((labelled * max_error) < (10)::double precision) THEN 0.6 ELSE 0.9 END)::double precision));

COMMENT ON FUNCTION decilog.forecast_error(errors double precision, labelled double precision, max_error double precision) IS 'A hopeful error rate for the labels to come. It plans draws, and proves nothing.';

CREATE FUNCTION decilog.forget_models_of(projects text[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    AS $$
begin
  delete from model_sightings where project in (
    select name from unnest(projects) name where not exists (select from request_hours where project = name)
  );
end $$;

COMMENT ON FUNCTION decilog.forget_models_of(projects text[]) IS 'Removes the model changes of those of these projects that have no calls left.';

CREATE FUNCTION decilog.labelled_audits(project text, question text, model text, since timestamp with time zone) RETURNS TABLE(decision_id uuid)
    LANGUAGE sql STABLE
    SET jit TO 'off'
    BEGIN ATOMIC
 WITH received AS MATERIALIZED (
          SELECT section_labels.decision_id,
             section_labels.ts,
             section_labels.correct,
             section_labels.source
            FROM decilog.section_labels(labelled_audits.question, labelled_audits.since, NULL::timestamp with time zone, ARRAY[labelled_audits.project], labelled_audits.model) section_labels(section, project, question_name, question_id, type, model_served, wording_id, decision_id, ts, series_id, probability, answer_index, label_index, correct, brier, log_loss, source, observed_at, random)
         ), audits AS MATERIALIZED (
          SELECT draws.decision_id
            FROM decilog.draws
           WHERE (draws.is_audit AND (draws.decision_id = ANY (ARRAY( SELECT received.decision_id
                    FROM received))))
         ), sources AS MATERIALIZED (
          SELECT array_agg(received.decision_id) AS ids,
             count(*) AS labels,
             count(*) FILTER (WHERE received.correct) AS agreed,
             min(received.ts) AS first,
             max(received.ts) AS last
            FROM received
           WHERE (received.decision_id IN ( SELECT audits.decision_id
                    FROM audits))
           GROUP BY received.source
         )
  SELECT unnest(sources.ids) AS unnest
    FROM sources
   WHERE (((10 * sources.agreed) > sources.labels) OR (NOT (EXISTS ( SELECT
            FROM (decilog.draws
              JOIN decilog.series s USING (series_id))
           WHERE (draws.is_audit AND (draws.scope = labelled_audits.question) AND (s.project = labelled_audits.project) AND ((draws.ts >= sources.first) AND (draws.ts <= sources.last)))
          OFFSET (10 * sources.labels)))));
END;

COMMENT ON FUNCTION decilog.labelled_audits(project text, question text, model text, since timestamp with time zone) IS 'The audits of a gate that have a label, unless it looks like a complaint.';

CREATE FUNCTION decilog.setting_for(setting jsonb, wording text, answer_index integer, OUT answer text, OUT value double precision) RETURNS record
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT NULL::text,
     (setting_for.setting)::double precision AS setting
   WHERE (jsonb_typeof(setting_for.setting) = 'number'::text)
 UNION ALL
  SELECT jsonb_each.key,
     (jsonb_each.value)::double precision AS value
    FROM jsonb_each(
         CASE
             WHEN (jsonb_typeof(setting_for.setting) = 'object'::text) THEN setting_for.setting
             ELSE NULL::jsonb
         END) jsonb_each(key, value),
     decilog.questions q
   WHERE ((q.question_id = setting_for.wording) AND (decilog.answer_position(q.type, q.definition, jsonb_each.key) = setting_for.answer_index));
END;

COMMENT ON FUNCTION decilog.setting_for(setting jsonb, wording text, answer_index integer, OUT answer text, OUT value double precision) IS 'What a gate''s threshold or max_error is for one answer. Null if it does not name that answer.';

CREATE FUNCTION decilog.watch_errors(wrong boolean[], max_error double precision, OUT breached boolean, OUT first_alarm integer, OUT stretch_start integer) RETURNS record
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
    SET search_path TO 'decilog'
    AS $$
declare
  rate float8 := least(greatest(max_error, 1e-9), 1 - 1e-9);
  far float8 := 2.5 * rate / (1 + 1.5 * rate);
  near float8 := 1.4 * rate / (1 + 0.4 * rate);
  -- A higher limit has more errors in as many labels, and so more chances of a false alarm.
  height float8 := ln(6000 * greatest(rate, 0.02));
  far_sum float8 := 0;
  near_sum float8 := 0;
  far_start integer := 1;
  near_start integer := 1;
begin
  breached := false;
  for place in 1..cardinality(wrong) loop
    -- The ceiling lets the alarm clear soon after the errors stop.
    far_sum := least(greatest(far_sum + log_ratio(wrong[place]::integer, 1, far, rate), 0), 1.25 * height);
    near_sum := least(greatest(near_sum + log_ratio(wrong[place]::integer, 1, near, rate), 0), 1.25 * height);
    if far_sum = 0 then far_start := place + 1; end if;
    if near_sum = 0 then near_start := place + 1; end if;
    if not breached and greatest(far_sum, near_sum) >= height then
      breached := true;
      first_alarm := coalesce(first_alarm, place);
      stretch_start := case when far_sum >= near_sum then far_start else near_start end;
    elsif breached and greatest(far_sum, near_sum) < height / 2 then
      breached := false;
      stretch_start := null;
    end if;
  end loop;
end $$;

COMMENT ON FUNCTION decilog.watch_errors(wrong boolean[], max_error double precision, OUT breached boolean, OUT first_alarm integer, OUT stretch_start integer) IS 'Whether labels, oldest first, end with an error rate above the limit, and from which label on.';

CREATE FUNCTION decilog.gate_alarm(project text, question text, model text, threshold jsonb, max_error jsonb, question_id text DEFAULT NULL::text) RETURNS TABLE(answer text, breached boolean, labelled bigint, errors bigint, since timestamp with time zone)
    LANGUAGE sql STABLE
    SET jit TO 'off'
    SET enable_nestloop TO 'off'
    BEGIN ATOMIC
 WITH heard AS MATERIALIZED (
          SELECT both_kinds.decision_id,
             min(both_kinds.floor) AS floor
            FROM ( SELECT random_labels.decision_id,
                         CASE
                             WHEN (jsonb_typeof(gate_alarm.max_error) = 'number'::text) THEN random_labels.floor_all
                             ELSE random_labels.floor_own
                         END AS floor
                    FROM decilog.random_labels(gate_alarm.question, (now() - '90 days'::interval), NULL::timestamp with time zone, ARRAY[gate_alarm.project], gate_alarm.model) random_labels(section, decision_id, place, probability, answer_index, label_index, brier, log_loss, floor_all, floor_own, uniform)
                   WHERE (random_labels.label_index IS NOT NULL)
                 UNION ALL
                  SELECT labelled_audits.decision_id,
                     0
                    FROM decilog.labelled_audits(gate_alarm.project, gate_alarm.question, gate_alarm.model, (now() - '90 days'::interval)) labelled_audits(decision_id)) both_kinds
           GROUP BY both_kinds.decision_id
           ORDER BY both_kinds.decision_id DESC
          LIMIT 20000
         ), latest AS MATERIALIZED (
          SELECT l.decision_id,
             l.ts,
             l.probability,
             l.answer_index,
             l.correct,
             s.question_id AS wording
            FROM (decilog.labels l
              JOIN decilog.series s USING (series_id))
           WHERE ((l.decision_id = ANY (ARRAY( SELECT heard.decision_id
                    FROM heard))) AND (s.question_id = COALESCE(gate_alarm.question_id, s.question_id)))
         ), settings AS MATERIALIZED (
          SELECT given.wording,
             given.answer_index,
             least_sure.value AS least_sure,
             watched.answer,
             watched.value AS most_errors
            FROM ( SELECT DISTINCT latest.wording,
                     latest.answer_index
                    FROM latest) given,
             LATERAL decilog.setting_for(gate_alarm.threshold, given.wording, given.answer_index) least_sure(answer, value),
             LATERAL decilog.setting_for(gate_alarm.max_error, given.wording, given.answer_index) watched(answer, value)
           WHERE (watched.value IS NOT NULL)
         ), runs AS (
          SELECT settings.answer,
             settings.most_errors,
             array_agg((NOT latest.correct) ORDER BY heard.decision_id) AS wrong,
             array_agg(latest.ts ORDER BY heard.decision_id) AS moments
            FROM ((heard
              JOIN latest USING (decision_id))
              JOIN settings USING (wording, answer_index))
           WHERE ((latest.probability >= settings.least_sure) AND (heard.floor <= decilog.audit_floor(settings.least_sure)))
           GROUP BY settings.answer, settings.most_errors
         )
  SELECT runs.answer,
     watch_errors.breached,
     cardinality(counted.stretch) AS cardinality,
     cardinality(array_positions(counted.stretch, true)) AS cardinality,
     runs.moments[watch_errors.stretch_start] AS moments
    FROM runs,
     LATERAL decilog.watch_errors(runs.wrong, runs.most_errors) watch_errors(breached, first_alarm, stretch_start),
     LATERAL ( SELECT runs.wrong[COALESCE(watch_errors.stretch_start, 1):] AS stretch) counted;
END;

COMMENT ON FUNCTION decilog.gate_alarm(project text, question text, model text, threshold jsonb, max_error jsonb, question_id text) IS 'Whether the random labels of what a gate automates show an error above its limit: a row for each limit that has labels.';

CREATE FUNCTION decilog.has_endless_names(of_project text, of_family text) RETURNS boolean
    LANGUAGE sql STABLE
    RETURN (SELECT (count(*) > 100) FROM (SELECT DISTINCT question_names.first_asked FROM decilog.question_names WHERE ((question_names.family = has_endless_names.of_family) AND (question_names.project = has_endless_names.of_project) AND (question_names.has_kin = false)) ORDER BY question_names.first_asked LIMIT 101) calls);

COMMENT ON FUNCTION decilog.has_endless_names(of_project text, of_family text) IS 'Whether call after call brings a new name with a wording of its own, as where the number is a document''s id.';

CREATE FUNCTION decilog.has_grown(low double precision, high double precision, factor double precision) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((high >= (factor * low)) OR (((1)::double precision - low) >= (factor * ((1)::double precision - high))));

COMMENT ON FUNCTION decilog.has_grown(low double precision, high double precision, factor double precision) IS 'Whether a share has grown by a factor, or the rest has shrunk by it.';

CREATE FUNCTION decilog.has_reference(of_project text, reference text, until timestamp with time zone DEFAULT 'infinity'::timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'auto'
    AS $$
begin
  perform 1 from request_rows where external_ref = reference and project = of_project and ts <= until limit 1;
  return found;
end $$;

COMMENT ON FUNCTION decilog.has_reference(of_project text, reference text, until timestamp with time zone) IS 'Whether a project has a call with this reference, made by a moment.';

CREATE FUNCTION decilog.has_settled(pooled_id text, since timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    AS $$
begin
  if exists (
    select from pools p where question_id = pooled_id and (has_endless_names(project, family)
      or since <= (select first_asked from series where pool_id = p.pool_id order by series_id desc limit 1))
  ) then return false; end if;
  return not exists (
    select from pools p join series s using (pool_id)
    where p.question_id = pooled_id and exists (select from decision_hours where series_id = s.series_id and ts >= since)
    group by s.question_name having count(distinct s.question_id) > 20
  );
end $$;

COMMENT ON FUNCTION decilog.has_settled(pooled_id text, since timestamp with time zone) IS 'Whether, since a moment, a dynamic question has had no new wording, and at most 20 for each name.';

CREATE FUNCTION decilog.text_hash(value text) RETURNS bytea
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN sha256(convert_to(value, 'UTF8'::name));

COMMENT ON FUNCTION decilog.text_hash(value text) IS 'The SHA-256 of a text.';

CREATE FUNCTION decilog.option_hash(value text) RETURNS text
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN "left"(encode(decilog.text_hash(value), 'hex'::text), 32);

COMMENT ON FUNCTION decilog.option_hash(value text) IS 'What stands for an option''s text in a project with wording: hash.';

CREATE FUNCTION decilog.hidden_label_index(definition jsonb, label jsonb) RETURNS integer
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN (SELECT (options.place - 1) FROM jsonb_array_elements((hidden_label_index.definition -> 'options'::text)) WITH ORDINALITY options(option, place), LATERAL (SELECT (COALESCE((options.option ->> 'hash'::text), decilog.option_hash((options.option ->> 'value'::text))) = ANY (ARRAY[(hidden_label_index.label #>> '{}'::text[]), decilog.option_hash((hidden_label_index.label #>> '{}'::text[]))])) AS "?column?") h(by_hash) WHERE (h.by_hash OR ((options.option -> 'value'::text) = hidden_label_index.label)) ORDER BY h.by_hash DESC, options.place LIMIT 1);

COMMENT ON FUNCTION decilog.hidden_label_index(definition jsonb, label jsonb) IS 'The option that has a label''s hash, or else the one at the position that the label gives.';

CREATE FUNCTION decilog.searchable(content text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((content || chr(31)) || decilog.as_words(content));

COMMENT ON FUNCTION decilog.searchable(content text) IS 'The text in which needles are looked for.';

CREATE FUNCTION decilog.holds_any(content text, needles text[]) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (EXISTS (SELECT FROM decilog.searchable(holds_any.content) searched(searched), unnest(holds_any.needles) needle(needle) WHERE (strpos(searched.searched, needle.needle) > 0)));

COMMENT ON FUNCTION decilog.holds_any(content text, needles text[]) IS 'Whether a text holds one of these needles.';

CREATE FUNCTION decilog.ids_in(entries json, of_part text) RETURNS uuid[]
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN ARRAY(SELECT json_to_recordset.id FROM json_to_recordset(ids_in.entries) json_to_recordset(id uuid, part text) WHERE (json_to_recordset.part = ids_in.of_part));

COMMENT ON FUNCTION decilog.ids_in(entries json, of_part text) IS 'The ids of the entries that erase this part.';

CREATE FUNCTION decilog.import_draws(rows json) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    AS $$
begin
  with sent as materialized (select s.* from json_populate_recordset(null::draws, rows) s)
  insert into draws (
    decision_id, ts, series_id, probability, answer_index, is_audit, scope, against, drawn_from, own_threshold,
    all_threshold, asked_at, skipped
  )
  select decision_id, d.ts, d.series_id, d.probability, d.answer_index, is_audit, scope, against, drawn_from, own_threshold,
    all_threshold, asked_at, skipped
  from sent join decisions_by_id(array(select decision_id from sent)) d using (decision_id)
  order by place
  on conflict (decision_id, is_audit, scope, against)
  do update set asked_at = coalesce(draws.asked_at, excluded.asked_at), skipped = excluded.skipped;
end $$;

COMMENT ON FUNCTION decilog.import_draws(rows json) IS 'Stores another database''s draws, given in the order of place, for the decisions that are here.';

CREATE FUNCTION decilog.import_shadow_rows(rows json) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    AS $$
declare
  ids uuid[] := array(select distinct decision_id from json_to_recordset(rows) as (decision_id uuid));
begin
  if cardinality(ids) = 0 then return; end if;
  insert into shadow_rows (decision_id, shadow_id, ts, series_id, model_probability, model_answer_index, failed,
    candidate, candidate_requested, probabilities, answer_index, probability)
  select decision_id, r.shadow_id, d.ts, d.series_id, d.probability, d.answer_index, r.failed,
    r.candidate, r.candidate_requested, r.probabilities, r.answer_index, r.probability
  from json_populate_recordset(null::shadow_rows, rows) r
  join decisions_by_id(ids) d using (decision_id)
  on conflict do nothing;
end $$;

COMMENT ON FUNCTION decilog.import_shadow_rows(rows json) IS 'Stores candidates'' answers, once, and copies the app''s side from its decisions.';

CREATE PROCEDURE decilog.inherit_comments(IN heir regclass, IN source regclass)
    LANGUAGE plpgsql
    AS $$
declare
  inherited record;
begin
  for inherited in
    select h.attname, col_description(source, s.attnum) as description
    from pg_attribute h join pg_attribute s using (attname)
    where h.attrelid = heir and s.attrelid = source and col_description(heir, h.attnum) is null
  loop
    execute format('comment on column %s.%I is %L', heir, inherited.attname, inherited.description);
  end loop;
end $$;

COMMENT ON PROCEDURE decilog.inherit_comments(IN heir regclass, IN source regclass) IS 'Gives a view''s bare columns the comments of their namesakes.';

CREATE FUNCTION decilog.instructions_of(definition jsonb) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN ((definition #> '{instructions,$name}'::text[]) IS NULL) THEN (definition ->> 'instructions'::text) ELSE NULL::text END;

COMMENT ON FUNCTION decilog.instructions_of(definition jsonb) IS 'A wording''s text. Null if it is hidden, or was sent as a name alone.';

CREATE FUNCTION decilog.is_in_family(name text, family text) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((decilog.family_pattern(name) = decilog.family_pattern(family)) AND (NOT (EXISTS (SELECT FROM UNNEST(decilog.numbers_in(is_in_family.name), decilog.numbers_in(is_in_family.family)) pair(own, wanted) WHERE ((pair.wanted <> '*'::text) AND (pair.wanted <> pair.own))))));

COMMENT ON FUNCTION decilog.is_in_family(name text, family text) IS 'Whether a name fits a family such as item_*, in which each * stands for one whole number.';

CREATE FUNCTION decilog.is_marked_rise(low double precision, high double precision, least_rise double precision, may_be_weekend boolean) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (((high - low) >= (CASE WHEN may_be_weekend THEN 0.28 ELSE 0.15 END)::double precision) OR (((high - low) >= least_rise) AND decilog.has_grown(low, high, (CASE WHEN may_be_weekend THEN 2.5 ELSE (2)::numeric END)::double precision)) OR (((high - low) >= (least_rise / (10)::double precision)) AND decilog.has_grown(low, high, (5)::double precision)));

COMMENT ON FUNCTION decilog.is_marked_rise(low double precision, high double precision, least_rise double precision, may_be_weekend boolean) IS 'Whether the step from one share up to another is large enough to matter.';

CREATE FUNCTION decilog.is_stranded(o decilog.outcomes) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    AS $$
begin
  -- Its decisions are erased, and it would pass to one that was made after it was observed.
  if o.reached <> '{}' and not exists (
    select from unnest(o.reached) decision_id
    where not exists (select from erased_ids where id in (decision_id, request_of(decision_id)))
  ) and not has_reference(o.project, o.external_ref, o.observed_at) then return true; end if;

  -- It came before the erasure of its whole project or period, and has no call.
  if not exists (select from tombstones_reaching(o.received_at, null, o.project, null, null, '{}')) then return false; end if;
  if o.decision_id is null then return not has_reference(o.project, o.external_ref); end if;
  return not exists (select from decisions_by_id(array[o.decision_id]));
end $$;

COMMENT ON FUNCTION decilog.is_stranded(o decilog.outcomes) IS 'Whether erasures have left a stored outcome with nothing to be about.';

CREATE FUNCTION decilog.is_users_text(column_name name) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (column_name = ANY (ARRAY['external_ref'::name, 'tags'::name, 'state_hash'::name, 'upstream_request_id'::name, 'definition'::name, 'question_name'::name, 'question'::name, 'family'::name, 'scope'::name, 'tag_key'::name, 'tag_value'::name, 'label'::name, 'source'::name, 'outcome_id'::name, 'record'::name, 'definitions'::name, 'error'::name]));

COMMENT ON FUNCTION decilog.is_users_text(column_name name) IS 'Whether columns of this name hold what an erasure has to remove.';

CREATE FUNCTION decilog.present_label(o decilog.outcomes) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    AS $$
begin
  if o.decision_id is not null then
    return (
      select label from outcomes where decision_id = o.decision_id and project || '' = o.project
      order by observed_at desc, arrival desc limit 1
    );
  end if;
  -- The question may have been labelled under another of its spellings.
  if exists (
    select from labels l where l.decision_id = any (o.reached) and l.decision_id <> all (o.borrowed) and l.by_reference
      and l.label_index <> (
        select label_index(type, definition, o.label) from questions
        where question_id = (select question_id from series where series_id = l.series_id)
      )
  ) then return null; end if;
  return (
    select case when reached = o.reached then label end from outcomes
    where external_ref = o.external_ref and settled_at = 'infinity' and decision_id is null
      and (project || '', question) = (o.project, o.question)
    order by observed_at desc, arrival desc limit 1
  );
end $$;

COMMENT ON FUNCTION decilog.present_label(o decilog.outcomes) IS 'The latest label sent for an outcome''s decisions, or null if they have none or another one stands there.';

CREATE FUNCTION decilog.judge_outcomes(incoming decilog.outcomes[], candidates decilog.labellable[], repeats_since timestamp with time zone) RETURNS TABLE(outcome decilog.outcomes, verdict text, question_id text)
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 WITH fits AS (
          SELECT (claims_of.outcome).arrival AS arrival,
             bool_or(((claims_of.label_index IS NOT NULL) OR (NOT claims_of.is_known))) AS fits,
             (array_agg((claims_of.decision).question_id ORDER BY (claims_of.decision).decision_id DESC))[1] AS question_id
            FROM decilog.claims_of(judge_outcomes.incoming, judge_outcomes.candidates) claims_of(outcome, decision, label_index, is_borrowed, is_known)
           GROUP BY (claims_of.outcome).arrival
         ), fitted AS (
          SELECT o.*::decilog.outcomes AS outcome,
             o.arrival,
             o.outcome_id,
             o.content_hash,
             o.label,
             (fits.fits IS NOT FALSE) AS fits,
             fits.question_id,
             stored.content_hash AS stored_hash,
             lag(o.label) OVER (PARTITION BY o.decision_id, o.external_ref, o.question, (fits.fits IS NOT FALSE) ORDER BY o.arrival) AS label_before,
             (((stored.received_at < judge_outcomes.repeats_since) IS NOT TRUE) AND (o.observed_at = statement_timestamp()) AND (o.outcome_id = ('o_'::text || "left"(encode(o.content_hash, 'hex'::text), 32)))) AS may_repeat
            FROM ((unnest(judge_outcomes.incoming) o(project, outcome_id, decision_id, external_ref, question, label, source, observed_at, received_at, arrival, content_hash, reached, borrowed, settled_at)
              LEFT JOIN fits USING (arrival))
              LEFT JOIN LATERAL ( SELECT outcomes.content_hash,
                     outcomes.received_at
                    FROM decilog.outcomes
                   WHERE ((outcomes.project = o.project) AND (outcomes.outcome_id = o.outcome_id))
                  OFFSET 0) stored ON (true))
         ), compared AS (
          SELECT fitted.outcome,
             fitted.content_hash,
             fitted.label,
             fitted.fits,
             fitted.question_id,
             fitted.label_before,
             fitted.may_repeat,
             COALESCE(fitted.stored_hash,
                 CASE
                     WHEN (min(fitted.arrival) FILTER (WHERE fitted.fits) OVER same_id < fitted.arrival) THEN first_value(fitted.content_hash) OVER same_id
                     ELSE NULL::bytea
                 END) AS known_hash
            FROM fitted
           WINDOW same_id AS (PARTITION BY fitted.outcome_id ORDER BY (NOT fitted.fits), fitted.arrival ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
         )
  SELECT compared.outcome,
         CASE
             WHEN (compared.known_hash IS NULL) THEN
             CASE
                 WHEN compared.fits THEN 'stored'::text
                 ELSE 'misfit'::text
             END
             WHEN (compared.known_hash <> compared.content_hash) THEN 'clash'::text
             WHEN (NOT (compared.may_repeat AND compared.fits)) THEN 'duplicate'::text
             WHEN (compared.label = COALESCE(compared.label_before, decilog.present_label(compared.outcome))) THEN 'duplicate'::text
             ELSE 'restored'::text
         END AS "case",
     compared.question_id
    FROM compared;
END;

COMMENT ON FUNCTION decilog.judge_outcomes(incoming decilog.outcomes[], candidates decilog.labellable[], repeats_since timestamp with time zone) IS 'Says of each new outcome: stored, restored (sent before, and to count again), duplicate, clash or misfit.';

CREATE FUNCTION decilog.keep_text_out_of_statistics(relation regclass) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    AS $$
declare
  changes text;
begin
  select string_agg(format('alter %I set statistics 0', attname), ', ') into changes
  from pg_attribute a join pg_class on oid = attrelid
  where attrelid = relation and is_users_text(attname) and attstattarget is distinct from 0 and not exists (
    select from pg_stats s where schemaname = 'decilog' and tablename = relname and s.attname = a.attname
  );
  if changes is not null then execute format('alter table only %s %s', relation, changes); end if;
end $$;

COMMENT ON FUNCTION decilog.keep_text_out_of_statistics(relation regclass) IS 'Stops ANALYZE from sampling users'' text in a table.';

CREATE FUNCTION decilog.key_of(content text) RETURNS uuid
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN (encode(substr(decilog.text_hash(content), 1, 16), 'hex'::text))::uuid;

COMMENT ON FUNCTION decilog.key_of(content text) IS 'A short, fixed-size stand-in for a text, such as that of a row.';

CREATE FUNCTION decilog.label_at(type text, definition jsonb, answer_index bigint) RETURNS jsonb
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN CASE WHEN ((answer_index >= 0) AND ((answer_index)::numeric <= '1000000000'::numeric)) THEN CASE type WHEN 'noul'::text THEN (ARRAY['true'::jsonb, 'false'::jsonb])[(answer_index + 1)] WHEN 'score'::text THEN CASE WHEN (answer_index < jsonb_array_length((definition -> 'levels'::text))) THEN to_jsonb(answer_index) ELSE NULL::jsonb END ELSE (SELECT COALESCE((o.option -> 'hash'::text), (o.option -> 'value'::text)) AS "coalesce" FROM (SELECT ((label_at.definition -> 'options'::text) -> (label_at.answer_index)::integer) AS "?column?") o(option)) END ELSE NULL::jsonb END;

COMMENT ON FUNCTION decilog.label_at(type text, definition jsonb, answer_index bigint) IS 'The label that names the answer at a position, or null if there is none.';

CREATE FUNCTION decilog.label_scores(type text, probabilities double precision[], label_index integer, OUT brier double precision, OUT log_loss double precision) RETURNS record
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
    AS $$
declare
  shares float8[] := case type when 'noul' then probabilities || (1 - probabilities[1]) else probabilities end;
  share float8;
  total float8 := 0;
  squares float8 := 0;
begin
  foreach share in array shares loop
    total := total + share;
    -- Squaring a tiny number is an underflow error.
    squares := squares + case when share > 1e-100 then share ^ 2 else 0 end;
  end loop;
  share := shares[label_index + 1] / total;
  -- A noul takes the binary form, (p - y)^2, which is half the sum over both answers.
  brier := greatest(squares / total ^ 2 - 2 * share + 1, 0) / case type when 'noul' then 2 else 1 end;
  log_loss := abs(ln(greatest(share, 0.001)));
end $$;

COMMENT ON FUNCTION decilog.label_scores(type text, probabilities double precision[], label_index integer, OUT brier double precision, OUT log_loss double precision) IS 'One decision''s Brier score and log loss, after renormalising.';

CREATE FUNCTION decilog.labellable_decisions(ids uuid[]) RETURNS decilog.labellable[]
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET enable_nestloop TO 'on'
    AS $$
begin
  if coalesce(ids, '{}') = '{}' then return '{}'; end if;
  return array(
    select row(decision_id, ts, series_id, project, external_ref, state_hash, question_name, question_id, type, model_served,
      probabilities, answer_index, probability, delivered)::labellable
    from decisions_by_id(ids)
  );
end $$;

COMMENT ON FUNCTION decilog.labellable_decisions(ids uuid[]) IS 'What labelling needs to know of these decisions.';

CREATE FUNCTION decilog.labelled_questions(of_project text, sent json) RETURNS TABLE(places integer[], matched boolean, definition jsonb)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET work_mem TO '64MB'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_nestloop TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
#variable_conflict use_column
declare
  incoming outcomes[] := outcomes_in(of_project, sent, 0);
  candidates labellable[] := candidates_for(incoming);
begin
  return query
  with own as (
    select distinct on ((outcome).arrival) (outcome).arrival, (decision).question_id
    from claims_of(with_reach(incoming, candidates), candidates)
    order by (outcome).arrival, is_borrowed, (decision).decision_id desc
  ), unmatched as materialized (
    select arrival, question from unnest(incoming) where arrival not in (select arrival from own)
  ), newest as materialized (
    select question, (
      select wording_id from question_series(question, array[of_project]) where question is not null order by series_id desc limit 1
    ) as question_id
    from unmatched group by question
  )
  select array_agg(arrival::integer), matched, (select definition from questions q where q.question_id = found.question_id)
  from (
    select arrival, question_id, true as matched from own
    union all
    select arrival, question_id, false from unmatched left join newest using (question)
  ) found
  group by question_id, matched;
end $$;

COMMENT ON FUNCTION decilog.labelled_questions(of_project text, sent json) IS 'For outcomes about to be sent, the wording of the decision of each, or else the newest of its question.';

CREATE FUNCTION decilog.labels_of_pairs(pairs decilog.pair[], question text, since timestamp with time zone, until timestamp with time zone, project text, model text) RETURNS SETOF decilog.pair_label
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 WITH answered AS MATERIALIZED (
          SELECT unnest.decision_id,
                 CASE
                     WHEN (NOT unnest.is_shadow) THEN unnest.candidate_id
                     ELSE NULL::uuid
                 END AS candidate_id,
             unnest.model_answer,
             unnest.candidate_answer,
             unnest.model_probability,
             unnest.candidate_probability
            FROM unnest(labels_of_pairs.pairs) unnest(section, candidate, decision_id, candidate_id, ts, series_id, model_answer, candidate_answer, model_probability, candidate_probability, failed, is_shadow)
           WHERE ((unnest.model_answer IS NOT NULL) AND (unnest.candidate_answer IS NOT NULL))
         ), sampled AS MATERIALIZED (
          SELECT random_labels.decision_id
            FROM ( SELECT labels_of_pairs.model AS model
                 UNION
                  SELECT (labels_of_pairs.pairs)[1].candidate AS candidate
                   WHERE (EXISTS ( SELECT
                            FROM answered
                           WHERE (answered.candidate_id IS NOT NULL)))) models(served),
             LATERAL decilog.random_labels(labels_of_pairs.question, labels_of_pairs.since, labels_of_pairs.until, ARRAY[labels_of_pairs.project], models.served) random_labels(section, decision_id, place, probability, answer_index, label_index, brier, log_loss, floor_all, floor_own, uniform)
           WHERE random_labels.uniform
         ), drawn AS MATERIALIZED (
          SELECT against_draws.decision_id
            FROM decilog.against_draws(labels_of_pairs.question, (labels_of_pairs.pairs)[1].candidate, labels_of_pairs.since, labels_of_pairs.until, ARRAY[labels_of_pairs.project], labels_of_pairs.model) against_draws(section, decision_id, place, label_index)
           WHERE (against_draws.section = (labels_of_pairs.pairs)[1].section)
         ), said AS (
          SELECT p.decision_id,
             p.model_answer,
             p.candidate_answer,
             p.model_probability,
             p.candidate_probability,
             COALESCE(own.label_index, ( SELECT labels.label_index
                    FROM decilog.labels
                   WHERE ((p.candidate_id IS NOT NULL) AND (labels.decision_id = p.candidate_id)))) AS label_index,
             ((p.decision_id IN ( SELECT sampled.decision_id
                    FROM sampled)) OR ((p.candidate_id IS NOT NULL) AND (p.candidate_id IN ( SELECT sampled.decision_id
                    FROM sampled)))) AS is_random,
             (p.decision_id IN ( SELECT drawn.decision_id
                    FROM drawn)) AS is_drawn
            FROM (answered p
              LEFT JOIN decilog.labels own USING (decision_id))
         ), labelled AS (
          SELECT DISTINCT ON (said.decision_id) said.decision_id,
             said.model_answer,
             said.candidate_answer,
             said.model_probability,
             said.candidate_probability,
             said.label_index,
             said.is_random,
             said.is_drawn
            FROM said
           WHERE ((said.label_index IS NOT NULL) OR said.is_random OR said.is_drawn)
         )
  SELECT labelled.decision_id,
     (labelled.model_answer <> labelled.candidate_answer),
     labelled.label_index,
     labelled.model_probability,
     labelled.candidate_probability,
     (labelled.model_answer = labelled.label_index),
     (labelled.candidate_answer = labelled.label_index),
     (labelled.is_random OR (count(labelled.label_index) OVER () = ( SELECT count(*) AS count
            FROM answered))),
     (labelled.is_drawn OR (count(labelled.label_index) FILTER (WHERE (labelled.model_answer <> labelled.candidate_answer)) OVER () = ( SELECT count(*) AS count
            FROM answered
           WHERE (answered.model_answer <> answered.candidate_answer))))
    FROM labelled;
END;

COMMENT ON FUNCTION decilog.labels_of_pairs(pairs decilog.pair[], question text, since timestamp with time zone, until timestamp with time zone, project text, model text) IS 'The labels and the gaps of one comparison. A label on either decision of a pair labels both.';

CREATE FUNCTION decilog.labels_to_prove(errors double precision, labelled double precision, max_error double precision, alpha double precision, forecast double precision) RETURNS bigint
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
    AS $$
declare
  too_few bigint := 0;
  enough bigint := 1;
  middle bigint;
begin
  while alpha * decilog.evidence_within(errors + forecast * enough, labelled + enough, max_error) < 1 loop
    if enough > 1e9 then return enough; end if;
    too_few := enough;
    enough := 4 * enough;
  end loop;
  while enough - too_few > 1 + enough / 100 loop
    middle := (too_few + enough) / 2;
    if alpha * decilog.evidence_within(errors + forecast * middle, labelled + middle, max_error) < 1 then
      too_few := middle;
    else
      enough := middle;
    end if;
  end loop;
  return enough;
end $$;

COMMENT ON FUNCTION decilog.labels_to_prove(errors double precision, labelled double precision, max_error double precision, alpha double precision, forecast double precision) IS 'About how many more labels, with errors at the forecast rate, would prove the limit.';

CREATE FUNCTION decilog.labels_to_verdict(pairs double precision, disagreeing double precision, wins double precision, losses double precision, ties double precision, gaps double precision, margin double precision) RETURNS integer
    LANGUAGE plpgsql IMMUTABLE
    SET search_path TO 'decilog'
    AS $$
declare
  more integer;
  -- Few labels say little about the next, so twenty more are imagined, of which whoever leads wins thirteen.
  hoped_wins float8 := wins + case when wins >= losses then 13 else 7 end;
  hoped_losses float8 := wins + losses + 20 - hoped_wins;
  so_far float8 := hoped_wins + hoped_losses + ties + gaps;
begin
  foreach more in array '{5,10,20,30,50,70,100,150,200,300,500,700,1000,1500,2000,3000,5000,10000}'::integer[] loop
    if (
      select verdict_of(low, high, margin) <> 'needs_labels'
      from difference_bounds(pairs, disagreeing, wins + more * hoped_wins / so_far, losses + more * hoped_losses / so_far,
        ties + more * ties / so_far, gaps + more * gaps / so_far)
    ) then exit; end if;
  end loop;
  return more;
end $$;

COMMENT ON FUNCTION decilog.labels_to_verdict(pairs double precision, disagreeing double precision, wins double precision, losses double precision, ties double precision, gaps double precision, margin double precision) IS 'A hopeful estimate of how many more labels give a verdict. At most 10,000.';

CREATE FUNCTION decilog.last_calls_with(external_refs text[]) RETURNS TABLE(project text, external_ref text, ts timestamp with time zone)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
begin
  return query
  select r.project, r.external_ref, max(r.ts) from request_rows r where r.external_ref = any (external_refs) group by 1, 2;
end $$;

COMMENT ON FUNCTION decilog.last_calls_with(external_refs text[]) IS 'When each project last made a call with each of these references.';

CREATE FUNCTION decilog.last_chance_before(until timestamp with time zone, of_series int8multirange, low double precision, high double precision, with_tags jsonb, reference text) RETURNS timestamp with time zone
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
declare
  tag record;
begin
  for tag in select key, value from jsonb_each_text(with_tags) loop
    until := (
      select least(until, ts + '24 hours') from tag_days
      where tag_key = tag.key and tag_value = tag.value and ts < until order by ts desc limit 1
    );
  end loop;
  if reference is not null then
    until := (select max(ts) + '1 ms' from request_rows where external_ref = reference and ts < until);
  end if;
  until := (
    select least(until, ts + '1 hour') from decision_hours h
    where ts < until and coalesce(series_id <@ of_series, true) and (low is null or may_hold(h, low, high))
    order by ts desc limit 1
  );
  if until is null then return null; end if;
  return coalesce(
    (select max(ts) + '1 ms' from decision_rows where ts >= hour_of(until - interval '1 ms') and ts < until), until
  );
end $$;

COMMENT ON FUNCTION decilog.last_chance_before(until timestamp with time zone, of_series int8multirange, low double precision, high double precision, with_tags jsonb, reference text) IS 'A moment from which on, up to until, no decision meets these filters. Null if none before it does.';

CREATE FUNCTION decilog.last_id_of(request_id uuid) RETURNS uuid
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((decilog.id_prefix(request_id) || 'ffff'::text))::uuid;

COMMENT ON FUNCTION decilog.last_id_of(request_id uuid) IS 'The highest decision id that a request can have.';

CREATE FUNCTION decilog.lasting_pool(of_project text, name text, of_type text, alias text, served text) RETURNS uuid
    LANGUAGE plpgsql STABLE
    AS $$
begin
  return (
    select (select pool_id from pools where pool_id = pool_key(version_key(n.project, name, n.family, of_type, null), alias, served))
    from question_names n
    where (question_name, project) = (name, of_project) and is_dynamic and (family is null or exists (
      select from question_names other
      where (other.family, other.project) = (n.family, n.project) and other.is_dynamic and other.question_name <> name
    ))
  );
end $$;

COMMENT ON FUNCTION decilog.lasting_pool(of_project text, name text, of_type text, alias text, served text) IS 'The pool of a dynamic name that no other writer can move elsewhere, if it has one.';

CREATE FUNCTION decilog.latency_bin(latency_ms double precision) RETURNS integer
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN (latency_ms > (0.01)::double precision) THEN round((ln((LEAST(latency_ms, ('1000000000'::numeric)::double precision) / (0.01)::double precision)) / ln((1.04)::double precision))) WHEN (latency_ms <= (0.01)::double precision) THEN (0)::double precision ELSE NULL::double precision END;

COMMENT ON FUNCTION decilog.latency_bin(latency_ms double precision) IS 'The bin that a latency falls in.';

CREATE FUNCTION decilog.latest_decisions(question text DEFAULT NULL::text, model text DEFAULT NULL::text, with_tags jsonb DEFAULT NULL::jsonb, reference text DEFAULT NULL::text, min_probability double precision DEFAULT NULL::double precision, max_probability double precision DEFAULT NULL::double precision, projects text[] DEFAULT NULL::text[], before_id uuid DEFAULT NULL::uuid, max_rows integer DEFAULT 50) RETURNS SETOF decilog.decision_details
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
declare
  low float8 := case when num_nonnulls(min_probability, max_probability) > 0 then greatest(min_probability, 0) end;
  high float8 := least(max_probability, 1);
  of_series int8multirange;
  until timestamptz := coalesce(ts_of(before_id) + '1 ms', 'infinity');
  since timestamptz;
  span interval := '1 second';
  by_call boolean := nullif(with_tags, '{}') is not null or reference is not null;
  call_ids uuid[];
  ids uuid[] := '{}';
begin
  with_tags := nullif(with_tags, '{}');
  if num_nonnulls(question, model, projects) > 0 then
    of_series := (select range_agg(int8range(series_id, series_id + 1)) from question_series(question, projects, model));
    if of_series is null then return; end if;
  end if;
  while cardinality(ids) < max_rows loop
    until := last_chance_before(until, of_series, low, high, with_tags, reference);
    exit when until is null;
    -- Once: at the start for a reference, and for tags when the first minutes have not filled the page.
    if by_call and span = (case when reference is null then '512 seconds' else '1 second' end)::interval then
      call_ids := few_calls_with(with_tags, reference, until);
    end if;
    since := case
      when call_ids is not null then (span_of(call_ids)).since
      -- A probability that days of rows have not shown is rare, and a whole partition is far faster to scan than part of one.
      when span > '7 days' and low is not null then partition_start(until)
      else until - span
    end;
    ids := ids || array(
      select latest_in_span(since, until, of_series, low, high, with_tags, call_ids, reference, before_id, max_rows - cardinality(ids))
    );
    exit when call_ids is not null;
    until := since;
    span := least(span * 8, interval '14 days');
  end loop;
  return query select d.* from details_by_id(ids) d order by decision_id desc;
end $$;

COMMENT ON FUNCTION decilog.latest_decisions(question text, model text, with_tags jsonb, reference text, min_probability double precision, max_probability double precision, projects text[], before_id uuid, max_rows integer) IS 'The newest decisions that meet every filter given. For the next page, pass the last id as before_id.';

CREATE FUNCTION decilog.latest_disagreements(pairs decilog.pair[], heard decilog.pair_label[]) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    AS $$
begin
  return (
    with latest as materialized (
      select decision_id, ts, series_id, model_answer, candidate_answer from unnest(pairs)
      where model_answer <> candidate_answer order by decision_id desc limit 20
    )
    select coalesce(jsonb_agg(shown order by shown.decision_id desc), '[]') from (
      select p.decision_id, p.ts, r.external_ref, answer_text(s.type, q.definition, p.model_answer) as model_answer,
        answer_text(s.type, q.definition, p.candidate_answer) as candidate_answer,
        answer_text(s.type, q.definition, l.label_index) as label
      from latest p
      join series s using (series_id) left join questions q using (question_id)
      left join unnest(heard) l using (decision_id)
      left join calls_by_id(array(select distinct request_of(decision_id) from latest)) r on r.request_id = request_of(p.decision_id)
    ) as shown
  );
end $$;

COMMENT ON FUNCTION decilog.latest_disagreements(pairs decilog.pair[], heard decilog.pair_label[]) IS 'The latest 20 pairs whose answers differ.';

CREATE FUNCTION decilog.latest_failures(since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, projects text[] DEFAULT NULL::text[], of_upstream text DEFAULT NULL::text, of_reason text DEFAULT NULL::text, of_code integer DEFAULT NULL::integer, with_tags jsonb DEFAULT NULL::jsonb, reference text DEFAULT NULL::text, before_id uuid DEFAULT NULL::uuid, max_rows integer DEFAULT 50) RETURNS SETOF decilog.failures
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT f.request_id,
     f.ts,
     f.project,
     f.upstream,
     f.reason,
     f.code,
     f.model_requested,
     f.key_name,
     f.latency_ms,
     f.retry_after_s,
     f.tags,
     f.external_ref,
     f.upstream_request_id
    FROM decilog.failures_matching(latest_failures.since, latest_failures.until, latest_failures.projects, latest_failures.of_upstream, latest_failures.of_reason, latest_failures.of_code, latest_failures.with_tags, latest_failures.reference) f(request_id, ts, project, upstream, reason, code, model_requested, key_name, latency_ms, retry_after_s, tags, external_ref, upstream_request_id)
   WHERE ((latest_failures.before_id IS NULL) OR ((f.ts <= decilog.ts_of(latest_failures.before_id)) AND (f.request_id < latest_failures.before_id)))
   ORDER BY f.ts DESC, f.request_id DESC
  LIMIT latest_failures.max_rows;
END;

COMMENT ON FUNCTION decilog.latest_failures(since timestamp with time zone, until timestamp with time zone, projects text[], of_upstream text, of_reason text, of_code integer, with_tags jsonb, reference text, before_id uuid, max_rows integer) IS 'The newest failures that meet every filter given. For the next page, pass the last id as before_id.';

CREATE FUNCTION decilog.latest_in_span(since timestamp with time zone, until timestamp with time zone, of_series int8multirange, low double precision, high double precision, with_tags jsonb, call_ids uuid[], reference text, before_id uuid, max_rows integer) RETURNS SETOF uuid
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_custom_plan'
    SET work_mem TO '64MB'
    SET random_page_cost TO '1'
    AS $$
declare
  joins_calls boolean := call_ids is null and (with_tags is not null or reference is not null);
  moments timestamptz[] := moments_of(call_ids);
  by_hour boolean := false;
  series_ids bigint[];
  hours timestamptz[];
begin
  if until - since > '1 minute' and call_ids is null and (low is not null or of_series is not null) then
    select f.are_few is true, f.series_ids, f.hours into by_hour, series_ids, hours from few_hours_with(since, until, of_series, low, high) f;
  end if;
  return query
  with candidates as not materialized (
    select decision_id, ts from (
      select d.decision_id, d.ts, d.probability from decision_rows d
      where not by_hour and coalesce(d.series_id <@ of_series, true)
        and (call_ids is null or d.ts = any (moments) and request_of(d.decision_id) = any (call_ids))
      union all
      select d.decision_id, d.ts, d.probability from unnest(series_ids, hours) h (series_id, hour)
      join decision_rows d on d.series_id = h.series_id and d.ts >= h.hour and d.ts < h.hour + '1 hour' where by_hour
    ) d
    where (low is null or probability between low and high) and ts >= since and ts < until
      and (before_id is null or decision_id < before_id)
  )
  select decision_id from (
    select decision_id, ts from candidates where not joins_calls
    union all
    select c.decision_id, c.ts from candidates c join request_rows r on r.ts = c.ts and same_call(r.request_id, c.decision_id)
    where joins_calls and r.ts >= since and r.ts < until
      -- Users' text has no statistics, so the planner would take every tag for a rare one.
      and coalesce(with_tags is null or r.tags @> with_tags, false) and (reference is null or r.external_ref = reference)
  ) matching
  order by ts desc, decision_id desc limit max_rows;
end $$;

COMMENT ON FUNCTION decilog.latest_in_span(since timestamp with time zone, until timestamp with time zone, of_series int8multirange, low double precision, high double precision, with_tags jsonb, call_ids uuid[], reference text, before_id uuid, max_rows integer) IS 'The ids of a period''s newest decisions that meet these filters.';

CREATE FUNCTION decilog.latest_moments(series_ids bigint[], since timestamp with time zone, until timestamp with time zone) RETURNS timestamp with time zone[]
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET plan_cache_mode TO 'force_custom_plan'
    SET enable_seqscan TO 'off'
    AS $$
declare
  total bigint;
begin
  select sum(decisions), least(until, max(ts) + interval '1 hour') into total, until from decision_hours
  where series_id = any (series_ids) and ts > since - interval '1 hour' and ts < until;
  -- The summaries say which hours hold enough of them.
  since := greatest(since, (
    select max(hour) from (
      select ts as hour, sum(decisions) over (order by ts desc) as later from decision_hours
      where series_id = any (series_ids) and ts <= until - interval '1 hour'
    ) as hours where total > 25000 and later >= 8000
  ));
  return array(
    select ts from decision_rows where series_id = any (series_ids) and ts >= since and ts < until
    order by ts desc limit case when total > 25000 then 8000 end
  );
end $$;

COMMENT ON FUNCTION decilog.latest_moments(series_ids bigint[], since timestamp with time zone, until timestamp with time zone) IS 'The times of some decisions, latest first: all up to 25,000, and beyond that the latest 8,000.';

CREATE FUNCTION decilog.leave_closed_pools(changes decilog.decision_hours[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    AS $$
begin
  update series s set is_sorted = false from unnest(changes) c
  where s.series_id = c.series_id and s.pool_id is not null
    -- Another writer may have closed and emptied the pool that a new series was stored in.
    and not exists (select from pools where pool_id = s.pool_id and (c.ts >= closed_at) is not true);
end $$;

COMMENT ON FUNCTION decilog.leave_closed_pools(changes decilog.decision_hours[]) IS 'Has those series sorted afresh that are still asked after their question has settled.';

CREATE FUNCTION decilog.leave_tombstones(project text, external_refs text[], tag_key text, tag_values text[], needles text[], until timestamp with time zone, kept jsonb) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    AS $$
begin
  perform lock_records(exclusive => true);
  with newer as (
    insert into erasures (erased_at, before, project_hash, reference_hash, tag_hash, wording_hash, wording_bytes,
      wording_first_byte, kept_tags)
    select moment, least(until, moment), text_hash(project), text_hash(external_ref), tag_hash(tag_key, tag_value),
      sha256(bytes), length(bytes), get_byte(bytes, 0), kept
    from clock_timestamp() moment, unnest(coalesce(external_refs, '{null}')) external_ref,
      unnest(coalesce(tag_values, '{null}')) tag_value, unnest(coalesce(needles, '{null}')) needle, convert_to(needle, 'UTF8') bytes
    returning subject_hash, before, project_hash, reference_hash, tag_hash, wording_hash
  )
  delete from erasures older using newer
  where older.subject_hash = newer.subject_hash and older.before <= newer.before and older.kept_tags = kept
    and (older.project_hash, older.reference_hash, older.tag_hash, older.wording_hash)
      is not distinct from (newer.project_hash, newer.reference_hash, newer.tag_hash, newer.wording_hash);
end $$;

COMMENT ON FUNCTION decilog.leave_tombstones(project text, external_refs text[], tag_key text, tag_values text[], needles text[], until timestamp with time zone, kept jsonb) IS 'Notes an erasure, once for each way to spell its conditions. A null is no condition.';

CREATE FUNCTION decilog.ln_factorial(n bigint) RETURNS double precision
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN (n < 50) THEN ln((factorial(n))::double precision) ELSE (((((((n)::double precision * ln((n)::double precision)) - (n)::double precision) + (ln((((2)::double precision * pi()) * (n)::double precision)) / (2)::double precision)) + ((1)::double precision / ((12.0)::double precision * (n)::double precision))) - ((1)::double precision / ((360)::double precision * ((n)::double precision ^ (3)::double precision)))) + ((1)::double precision / ((1260)::double precision * ((n)::double precision ^ (5)::double precision)))) END;

COMMENT ON FUNCTION decilog.ln_factorial(n bigint) IS 'ln(n!).';

CREATE FUNCTION decilog.lock_draws(project text) RETURNS void
    LANGUAGE sql
    RETURN pg_advisory_xact_lock(hashtext('decilog.draws'::text), hashtext(project));

COMMENT ON FUNCTION decilog.lock_draws(project text) IS 'Held until commit, so that two draws or two reviewers never take the same decision.';

CREATE FUNCTION decilog.lock_labels() RETURNS void
    LANGUAGE sql
    RETURN pg_advisory_xact_lock((hashtext('decilog.labels'::text))::bigint);

COMMENT ON FUNCTION decilog.lock_labels() IS 'Held until commit, so that of a decision and its outcome written at once, the later sees the other.';

CREATE FUNCTION decilog.lock_records(exclusive boolean) RETURNS void
    LANGUAGE sql
    RETURN CASE WHEN exclusive THEN pg_advisory_xact_lock((hashtext('decilog.records'::text))::bigint) ELSE pg_advisory_xact_lock_shared((hashtext('decilog.records'::text))::bigint) END;

COMMENT ON FUNCTION decilog.lock_records(exclusive boolean) IS 'Held until commit: shared to add records, exclusive to change or remove them.';

CREATE FUNCTION decilog.log_ratio(errors double precision, labelled double precision, rate double precision, against_rate double precision) RETURNS double precision
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((errors * ln((rate / against_rate))) + ((labelled - errors) * ln((((1)::double precision - rate) / ((1)::double precision - against_rate)))));

COMMENT ON FUNCTION decilog.log_ratio(errors double precision, labelled double precision, rate double precision, against_rate double precision) IS 'How much likelier these errors are at one error rate than at another, as a logarithm.';

CREATE FUNCTION decilog.loses_tags(tags jsonb, keys text[]) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN NULLIF(((tags - COALESCE(keys, '{}'::text[])) <> '{}'::jsonb), false);

COMMENT ON FUNCTION decilog.loses_tags(tags jsonb, keys text[]) IS 'True if there are tags with other keys than these, else null.';

CREATE FUNCTION decilog.lot_of(decision_id uuid, seed bigint) RETURNS double precision
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (((uuid_hash_extended(decision_id, seed) & '9007199254740991'::bigint))::double precision / ('9007199254740992'::bigint)::double precision);

COMMENT ON FUNCTION decilog.lot_of(decision_id uuid, seed bigint) IS 'Even between 0 and 1, and unrelated to the decision and to its lot under another seed.';

CREATE FUNCTION decilog.may_hold(h decilog.decision_hours, low double precision, high double precision) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (((h).lowest <= high) AND ((h).highest >= low) AND (((h).delivered < (h).decisions) OR (((h).probabilities % decilog.one_in((decilog.probability_bin(high) + 1))) >= decilog.one_in(decilog.probability_bin(low)))));

COMMENT ON FUNCTION decilog.may_hold(h decilog.decision_hours, low double precision, high double precision) IS 'False if the summary shows that no decision of its hour has a probability in this range.';

CREATE FUNCTION decilog.meet_early_outcomes(request_ids uuid[], external_refs text[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_nestloop TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
begin
  -- One range scan: the ids are in order, and a batch covers a short time.
  perform follow_ids(array(
    select decision_id from outcomes
    where decision_id between request_ids[1] and last_id_of(request_ids[cardinality(request_ids)])
      and (request_of(decision_id) in (select unnest(request_ids))) is true
  ));
  perform follow_references(array(
    select o from outcomes o
    where external_ref = any (external_refs) and settled_at >= ts_of(request_ids[1]) and decision_id is null
  ), request_ids);
end $$;

COMMENT ON FUNCTION decilog.meet_early_outcomes(request_ids uuid[], external_refs text[]) IS 'Applies the outcomes that arrived before these calls did.';

CREATE FUNCTION decilog.moments_of(ids uuid[]) RETURNS timestamp with time zone[]
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN ARRAY(SELECT DISTINCT decilog.ts_of(id.id) AS ts_of FROM unnest(moments_of.ids) id(id));

COMMENT ON FUNCTION decilog.moments_of(ids uuid[]) IS 'The milliseconds inside these ids.';

CREATE TABLE decilog.pools (
    pool_id uuid NOT NULL,
    project text NOT NULL,
    question_name text NOT NULL,
    family text,
    question_id text NOT NULL,
    is_dynamic boolean NOT NULL,
    type text NOT NULL,
    model_alias text NOT NULL,
    model_served text,
    checked_at timestamp with time zone,
    closed_at timestamp with time zone
);
ALTER TABLE ONLY decilog.pools ALTER COLUMN question_name SET STATISTICS 0;
ALTER TABLE ONLY decilog.pools ALTER COLUMN family SET STATISTICS 0;

COMMENT ON TABLE decilog.pools IS 'Series that are shown as one: the wordings of a dynamic question, or one version of a family.';

COMMENT ON COLUMN decilog.pools.question_name IS 'The name, or for a family the name with * for each number that varies.';

COMMENT ON COLUMN decilog.pools.family IS 'As in question_names. Null if the pool holds one name.';

COMMENT ON COLUMN decilog.pools.question_id IS 'p_ and 32 hex digits. It stands where a wording''s id would.';

COMMENT ON COLUMN decilog.pools.checked_at IS 'The hour of the decisions at which it was last asked whether its question has settled.';

COMMENT ON COLUMN decilog.pools.closed_at IS 'When its dynamic question settled. A wording that is asked after this leaves the pool.';

CREATE FUNCTION decilog.open_series(of_project text, name text) RETURNS TABLE(series_id bigint, question_id text)
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT s.series_id,
     s.question_id
    FROM decilog.series s
   WHERE ((s.question_name = open_series.name) AND (s.project = open_series.of_project) AND ((NOT s.is_sorted) OR (( SELECT pools.closed_at
            FROM decilog.pools
           WHERE (pools.pool_id = s.pool_id)) IS NULL)));
END;

COMMENT ON FUNCTION decilog.open_series(of_project text, name text) IS 'The series of a name, without those that stay behind in a closed pool.';

CREATE FUNCTION decilog.most_wordings_in_a_week(of_project text, name text) RETURNS bigint
    LANGUAGE sql STABLE
    RETURN (WITH uses AS (SELECT h.ts, lead(h.ts) OVER (PARTITION BY s.question_id ORDER BY h.ts) AS next_use FROM (decilog.open_series(most_wordings_in_a_week.of_project, most_wordings_in_a_week.name) s(series_id, question_id) CROSS JOIN LATERAL (SELECT decision_hours.ts FROM decilog.decision_hours WHERE (decision_hours.series_id = s.series_id) OFFSET 0) h)) SELECT COALESCE(max(counts.in_use), (0)::bigint) AS "coalesce" FROM (SELECT sum(changes.change) OVER (ORDER BY changes.moment) AS in_use FROM uses, LATERAL (VALUES (uses.ts,1), (LEAST(uses.next_use, (uses.ts + '169:00:00'::interval)),'-1'::integer)) changes(moment, change)) counts);

COMMENT ON FUNCTION decilog.most_wordings_in_a_week(of_project text, name text) IS 'The most wordings that a name has been asked in within seven days.';

CREATE FUNCTION decilog.name_families() RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    AS $$
begin
  with joined as (
    select project, family, array_agg(question_name) as members from (
      select project, family, question_name from question_names where is_stale and (has_kin or in_dynamic_family)
      union all
      -- A new pool starts with the name of one of its members.
      select project, family, question_name from pools where family is not null and question_name not like '%*%'
    ) joining
    group by project, family
  ), named as materialized (
    select project, family, family_name(family, members || array(
      select question_name from pools p where (p.family, p.project) = (j.family, j.project)
    )) as name
    from joined j
  )
  update pools p set question_name = n.name from named n
  where (p.project, p.family) = (n.project, n.family) and p.question_name <> n.name;
end $$;

COMMENT ON FUNCTION decilog.name_families() IS 'Widens the name of each family to fit its new members.';

CREATE FUNCTION decilog.names_to_recount(changes decilog.decision_hours[]) RETURNS decilog.question_names[]
    LANGUAGE plpgsql STABLE
    AS $$
begin
  if not exists (select from question_names where is_fleeting or wordings > 20 and not is_dynamic) then return '{}'; end if;
  return array(
    select distinct n from unnest(changes) c join series s using (series_id) join question_names n using (question_name, project)
    where is_fleeting or wordings > 20 and not is_dynamic
      and not exists (select from decision_hours h where h.series_id = c.series_id and h.ts < c.ts and h.ts >= c.ts - interval '7 days')
  );
end $$;

COMMENT ON FUNCTION decilog.names_to_recount(changes decilog.decision_hours[]) IS 'The names that an old wording may change by being asked again: by recurring, or by being the 21st of its week.';

CREATE FUNCTION decilog.nearest_decisions(s decilog.sought_question) RETURNS uuid[]
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'auto'
    SET enable_bitmapscan TO 'off'
    AS $$
declare
  depth integer := 10;
  before asking_call[];
  after asking_call[];
  ids uuid[];
begin
  -- The calls around an outcome may all have asked other questions.
  loop
    before := array(
      select row(request_id, ts, project, s.question)::asking_call from (
        select request_id, ts, project from request_rows
        where external_ref = s.external_ref and project = s.project and delivered and ts between s.since and s.observed_at
        order by ts desc limit depth
      ) nearest
    );
    after := array(
      select row(request_id, ts, project, s.question)::asking_call from (
        select request_id, ts, project from request_rows
        where external_ref = s.external_ref and project = s.project and delivered and ts > s.observed_at order by ts limit depth
      ) nearest
    );
    ids := decisions_asked(before || after);
    exit when (span_of(ids)).since <= s.observed_at
      or cardinality(before) < depth and (ids <> '{}' or cardinality(after) < depth);
    depth := depth * 8;
  end loop;
  return ids;
end $$;

COMMENT ON FUNCTION decilog.nearest_decisions(s decilog.sought_question) IS 'The decisions on a question in the calls around an outcome, among them the one that it labels.';

CREATE FUNCTION decilog.needles_of(spellings text[], cases text[]) RETURNS text[]
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    RETURN ARRAY(SELECT unnest(needles_of.spellings) AS unnest UNION SELECT decilog.as_words(spelling.spelling) AS as_words FROM unnest(needles_of.cases) spelling(spelling));

COMMENT ON FUNCTION decilog.needles_of(spellings text[], cases text[]) IS 'What to look for in a searchable text.';

CREATE FUNCTION decilog.note_arrival(request_ids uuid[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  insert into arrivals (request_ids) values (request_ids);
  delete from arrivals
  where arrival in (select arrival from arrivals order by arrival limit 2) and written_at < now() - interval '10 minutes';
end $$;

COMMENT ON FUNCTION decilog.note_arrival(request_ids uuid[]) IS 'Tells followers of the calls that a batch has stored, and forgets some older batches.';

CREATE FUNCTION decilog.note_erased(entries json) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    AS $$
begin
  insert into erased_ids as known (id, erased_at, part, kept_tags, reference_hash)
  select distinct on (id) id, coalesce(erased_at, clock_timestamp()), part, kept_tags,
    coalesce(reference_hash, reference_hash(project, external_ref))
  from json_to_recordset(entries) as (
    id uuid, erased_at timestamptz, part text, kept_tags text[], reference_hash bytea, project text, external_ref text
  )
  order by id, part
  on conflict (id) do update set
    erased_at = greatest(known.erased_at, excluded.erased_at),
    part = least(known.part, excluded.part),
    kept_tags = array(select unnest(known.kept_tags) intersect select unnest(excluded.kept_tags)),
    reference_hash = coalesce(known.reference_hash, excluded.reference_hash);
end $$;

COMMENT ON FUNCTION decilog.note_erased(entries json) IS 'Adds calls and decisions to erased_ids. Of two erasures of one call, the stricter counts.';

CREATE FUNCTION decilog.note_models(calls decilog.spooled_call[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  insert into model_sightings as known (project, upstream, model_alias, model_served, first_seen, last_seen)
  select project, upstream, alias_of(model_alias, model_requested), model_served,
    min(ts_of(request_id)), max(ts_of(request_id))
  from unnest(calls)
  where model_served is not null and shadow_of is null
    -- A reply with neither usage nor answers may have named no model, and then the requested name stands in for it.
    and (input_tokens is not null or cardinality(decisions) > 0 or model_served is distinct from model_requested
      or model_alias is not null)
  group by 1, 2, 3, 4 order by 1, 2, 3, 4
  on conflict (project, upstream, model_alias, model_served) do update set
    first_seen = least(known.first_seen, excluded.first_seen), last_seen = greatest(known.last_seen, excluded.last_seen);
end $$;

COMMENT ON FUNCTION decilog.note_models(calls decilog.spooled_call[]) IS 'Keeps model_sightings up to date with these calls.';

CREATE FUNCTION decilog.obey_tombstones(records json, definitions json, first_id uuid) RETURNS json
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    AS $$
declare
  entries json;
begin
  -- Live traffic is newer than every erasure.
  if (
    ts_of(first_id) < (select max(before) from erasures) or first_id <= (select id from erased_ids order by id desc limit 1)
  ) is not true then return null; end if;
  select json_agg(erased) into entries from (
    select id, part, kept_tags, project, external_ref from erased_calls_in(records)
    union all
    select id, 'decision', null, null, null from erased_decisions_in(records, definitions, ts_of(first_id)) id
  ) erased;
  if entries is null then return null; end if;

  records := without_erased(records, entries);
  perform note_erased(entries);
  perform erase_outcomes_of(array(select id from json_to_recordset(entries) as (id uuid)), array(
    select external_ref from json_to_recordset(entries) as (external_ref text)
    except
    select external_ref from json_to_recordset(records) as (external_ref text)
  ));
  return records;
end $$;

COMMENT ON FUNCTION decilog.obey_tombstones(records json, definitions json, first_id uuid) IS 'Gives a batch without what was erased while it waited, or null if nothing was, and removes the outcomes that came for that.';

CREATE FUNCTION decilog.offer_labels(pending decilog.outcomes[], candidates decilog.labellable[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  if candidates = '{}' then return; end if;
  with offers as materialized (
    select distinct on ((decision).decision_id) decision, label_index, is_borrowed, (outcome).decision_id is null as by_reference,
      (outcome).source, (outcome).observed_at, (outcome).arrival,
      -- A label drawn for one model says nothing of a model that answered only afterwards.
      bool_or(coalesce(lower((outcome).source) = 'random', false) and not is_borrowed
        and ((decision).ts > (outcome).observed_at and ts_of((outcome).reached[1]) <= (outcome).observed_at) is not true
      ) over (partition by (decision).decision_id) as is_random
    from claims_of(pending, candidates) where (decision).delivered and label_index is not null
    order by (decision).decision_id, by_reference, is_borrowed, (outcome).observed_at desc, (outcome).arrival desc
  ), winners as (
    insert into labels as known (decision_id, ts, series_id, probability, answer_index, label_index, correct, brier, log_loss,
      by_reference, is_borrowed, source, observed_at, arrival, is_random)
    select (decision).decision_id, (decision).ts, (decision).series_id, (decision).probability, (decision).answer_index,
      label_index, label_index = (decision).answer_index, brier, log_loss,
      by_reference, is_borrowed, source, observed_at, arrival, is_random
    from offers, label_scores((decision).type, (decision).probabilities, label_index)
    on conflict (decision_id) do update set
      label_index = excluded.label_index, correct = excluded.correct, brier = excluded.brier, log_loss = excluded.log_loss,
      by_reference = excluded.by_reference, is_borrowed = excluded.is_borrowed, source = excluded.source,
      observed_at = excluded.observed_at, arrival = excluded.arrival, is_random = known.is_random or excluded.is_random
    where (not excluded.by_reference, not excluded.is_borrowed, excluded.observed_at, excluded.arrival)
      > (not known.by_reference, not known.is_borrowed, known.observed_at, known.arrival)
    returning decision_id
  )
  update labels set is_random = true where decision_id = any (array(
    select (decision).decision_id from offers where is_random except select decision_id from winners
  ));
end $$;

COMMENT ON FUNCTION decilog.offer_labels(pending decilog.outcomes[], candidates decilog.labellable[]) IS 'Labels each decision with the best of these outcomes, unless it has a better one already.';

CREATE FUNCTION decilog.one_answer(answer_index integer) RETURNS numeric
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE answer_index WHEN 0 THEN decilog.one_in(0) WHEN 1 THEN decilog.one_in(1) ELSE decilog.one_in(LEAST(answer_index, decilog.last_answer_bin())) END;

COMMENT ON FUNCTION decilog.one_answer(answer_index integer) IS 'A histogram of answers with a count of one for this one.';

CREATE FUNCTION decilog.only_tags(tags jsonb, keys text[]) RETURNS jsonb
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN (SELECT jsonb_object_agg(jsonb_each.key, jsonb_each.value) AS jsonb_object_agg FROM jsonb_each(only_tags.tags) jsonb_each(key, value) WHERE (jsonb_each.key = ANY (only_tags.keys)));

COMMENT ON FUNCTION decilog.only_tags(tags jsonb, keys text[]) IS 'The tags with these keys, or null if there is none.';

CREATE FUNCTION decilog.shortened(value text, most integer) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN (length(value) > most) THEN (("left"(value, (most / 2)) || '…'::text) || "right"(value, (most / 2))) ELSE value END;

COMMENT ON FUNCTION decilog.shortened(value text, most integer) IS 'The start and the end of a long text, since either may tell it from another.';

CREATE FUNCTION decilog.option_changes(before jsonb, after jsonb) RETURNS SETOF text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    BEGIN ATOMIC
 WITH options AS (
          SELECT COALESCE((was.option ->> 'hash'::text), (was.option ->> 'value'::text)) AS kept,
             was.place AS was_at,
             now.place AS now_at,
             decilog.shortened((COALESCE(now.option, was.option) ->> 'value'::text), 60) AS value,
             ((was.option -> 'description'::text) <> (now.option -> 'description'::text)) AS is_described_anew
            FROM (jsonb_array_elements(option_changes.before) WITH ORDINALITY was(option, place)
              FULL JOIN jsonb_array_elements(option_changes.after) WITH ORDINALITY now(option, place) ON ((COALESCE((was.option -> 'hash'::text), (was.option -> 'value'::text)) = COALESCE((now.option -> 'hash'::text), (now.option -> 'value'::text)))))
         )
  SELECT ((((
         CASE count(*)
             WHEN 1 THEN 'option '::text
             ELSE 'options '::text
         END || array_to_string((array_agg((('"'::text || options.value) || '"'::text) ORDER BY options.now_at, options.was_at))[1:3], ', '::text)) ||
         CASE
             WHEN (count(*) > 3) THEN format(' and %s more'::text, (count(*) - 3))
             ELSE ''::text
         END) || ' '::text) || c.change)
    FROM options,
     LATERAL ( SELECT
                 CASE
                     WHEN (options.was_at IS NULL) THEN 'added'::text
                     WHEN (options.now_at IS NULL) THEN 'removed'::text
                     WHEN options.is_described_anew THEN 'described anew'::text
                     ELSE NULL::text
                 END AS "case") c(change)
   WHERE (c.change IS NOT NULL)
   GROUP BY c.change
 UNION ALL
  SELECT 'options reordered'::text
    FROM options
   WHERE ((options.was_at IS NOT NULL) AND (options.now_at IS NOT NULL))
  HAVING (array_agg(options.kept ORDER BY options.was_at) <> array_agg(options.kept ORDER BY options.now_at));
END;

COMMENT ON FUNCTION decilog.option_changes(before jsonb, after jsonb) IS 'In words, how two lists of options differ.';

CREATE FUNCTION decilog.outcomes_in(of_project text, sent json, first_arrival bigint) RETURNS decilog.outcomes[]
    LANGUAGE sql STABLE
    RETURN ARRAY(SELECT jsonb_populate_record(NULL::decilog.outcomes, (jsonb_build_object('project', outcomes_in.of_project, 'observed_at', statement_timestamp(), 'received_at', now(), 'arrival', (outcomes_in.first_arrival + ((outcome.value ->> 'index'::text))::integer), 'reached', '{}', 'borrowed', '{}') || outcome.value)) AS jsonb_populate_record FROM jsonb_array_elements(jsonb_strip_nulls((outcomes_in.sent)::jsonb)) outcome(value));

COMMENT ON FUNCTION decilog.outcomes_in(of_project text, sent json, first_arrival bigint) IS 'Outcomes as they were sent, as rows. Each has an index, which its arrival number follows.';

CREATE VIEW decilog.partitions AS
 SELECT ("right"((pg_class.relname)::text, 8) COLLATE "default") AS suffix,
    (bounds.bounds[1])::timestamp with time zone AS since,
    (bounds.bounds[2])::timestamp with time zone AS until
   FROM (pg_inherits
     JOIN pg_class ON ((pg_class.oid = pg_inherits.inhrelid))),
    LATERAL regexp_match(pg_get_expr(pg_class.relpartbound, (0)::oid), '''(.+)''.+''(.+)'''::text) bounds(bounds)
  WHERE ((pg_class.relnamespace = ( SELECT pg_namespace.oid
           FROM pg_namespace
          WHERE (pg_namespace.nspname = 'decilog'::name))) AND (pg_class.relname ~ '^request_rows_\d{8}$'::text));

COMMENT ON VIEW decilog.partitions IS 'The periods that request_rows and decision_rows each have a partition for.';

CREATE FUNCTION decilog.partition_start(moment timestamp with time zone) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    RETURN (SELECT max(partitions.since) AS max FROM decilog.partitions WHERE (partitions.since < partition_start.moment));

COMMENT ON FUNCTION decilog.partition_start(moment timestamp with time zone) IS 'Where the last partition that begins before a moment begins.';

CREATE FUNCTION decilog.percent(share double precision) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (trim_scale(round(((100)::numeric * (share)::numeric), CASE WHEN (LEAST(share, ((1)::double precision - share)) < (0.01)::double precision) THEN 2 WHEN (LEAST(share, ((1)::double precision - share)) < (0.1)::double precision) THEN 1 ELSE 0 END)) || '%'::text);

COMMENT ON FUNCTION decilog.percent(share double precision) IS 'A share for reading.';

CREATE FUNCTION decilog.period(INOUT since timestamp with time zone, INOUT until timestamp with time zone, INOUT step interval, OUT hours_since timestamp with time zone, OUT hours_until timestamp with time zone) RETURNS record
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    AS $$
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

COMMENT ON FUNCTION decilog.period(INOUT since timestamp with time zone, INOUT until timestamp with time zone, INOUT step interval, OUT hours_since timestamp with time zone, OUT hours_until timestamp with time zone) IS 'Splits a period into whole hours, read from summaries, and two ends, read row by row.';

CREATE FUNCTION decilog.pool_key(version uuid, model_alias text, model_served text) RETURNS uuid
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN decilog.key_of((ROW(version, model_alias, model_served))::text);

COMMENT ON FUNCTION decilog.pool_key(version uuid, model_alias text, model_served text) IS 'The id of a pool.';

CREATE FUNCTION decilog.pool_stale_series() RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    AS $$
declare
  moves record;
  hours decision_hours[];
begin
  with due as (
    select series_id, pool_id, is_sorted, project, question_name, template, type, model_alias, model_served
    from series where not is_sorted
    union all
    select s.series_id, s.pool_id, true, s.project, s.question_name, s.template, s.type, s.model_alias, s.model_served
    from question_names n
    cross join lateral (
      select series_id, pool_id, project, question_name, template, type, model_alias, model_served from series
      where (question_name, project) = (n.question_name, n.project) and is_sorted offset 0
    ) s
    where n.is_stale and (n.is_dynamic or n.in_dynamic_family or (select closed_at from pools where pool_id = s.pool_id) is null)
  ), placed as materialized (
    select d.series_id, d.pool_id as old_pool_id, d.is_sorted, project, question_name, d.type, d.model_alias, d.model_served,
      how.family, how.is_dynamic, 'p_' || replace(version::text, '-', '') as question_id,
      case when how.is_dynamic or how.family is not null
        then pool_key(version, d.model_alias, d.model_served) end as pool_id
    from due d
    left join question_names n using (question_name, project)
    cross join lateral (
      select case when n.has_kin or n.in_dynamic_family then n.family end as family,
        n.is_dynamic or n.in_dynamic_family as is_dynamic
    ) how
    cross join version_key(project, question_name, how.family, d.type, case when not how.is_dynamic then d.template end) version
  ), opened as (
    insert into pools (pool_id, project, question_name, family, question_id, is_dynamic, type, model_alias, model_served)
    select distinct on (pool_id) pool_id, project, question_name, family, question_id, is_dynamic, type, model_alias, model_served
    from placed where pool_id is not null
    on conflict (pool_id) do update set closed_at = null where pools.closed_at is not null
  )
  select array_agg(series_id) as series_ids, array_agg(pool_id) as pool_ids, array_agg(distinct old_pool_id) as old_pool_ids,
    array_agg(series_id) filter (where pool_id is distinct from old_pool_id) as moved_ids
  into moves from placed where not is_sorted or pool_id is distinct from old_pool_id;

  hours := array(select h from decision_hours h where series_id = any (moves.moved_ids));
  if moves.old_pool_ids <> '{null}' then perform tally_pools(hours, -1); end if;
  update series s set pool_id = m.pool_id, is_sorted = true
  from unnest(moves.series_ids, moves.pool_ids) m (series_id, pool_id) where s.series_id = m.series_id;
  perform tally_pools(hours, 1);
  perform drop_unused_pools(moves.old_pool_ids);
end $$;

COMMENT ON FUNCTION decilog.pool_stale_series() IS 'Moves the new series, and those of stale names, into their pools with their summaries.';

CREATE FUNCTION decilog.probability_histogram(question text, since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, projects text[] DEFAULT NULL::text[], model text DEFAULT NULL::text) RETURNS TABLE(project text, question_id text, model_served text, low double precision, high double precision, decisions bigint, question_name text, section uuid)
    LANGUAGE sql STABLE
    SET jit TO 'off'
    BEGIN ATOMIC
 SELECT t.project,
     t.question_id,
     t.model_served,
     ((twentieth.twentieth)::numeric / 20.0),
     (((twentieth.twentieth + 1))::numeric / 20.0),
     COALESCE(sum(bins.count) FILTER (WHERE (decilog.coarse_bin(decilog.bin_floor(bins.bin), 20) = twentieth.twentieth)), (0)::numeric) AS "coalesce",
     t.question_name,
     t.section
    FROM ((( SELECT section_tallies.section,
             section_tallies.project,
             section_tallies.question_name,
             section_tallies.question_id,
             section_tallies.model_served,
             sum(section_tallies.probabilities) AS probabilities
            FROM decilog.section_tallies(probability_histogram.question, probability_histogram.since, probability_histogram.until, NULL::interval, probability_histogram.projects, probability_histogram.model) section_tallies(ts, section, project, question_name, question_id, type, model_alias, model_served, decisions, delivered, refusals, unpriced, cost_usd, probabilities, answers)
           GROUP BY section_tallies.section, section_tallies.project, section_tallies.question_name, section_tallies.question_id, section_tallies.model_served) t
      CROSS JOIN LATERAL decilog.bins(t.probabilities) bins(bin, count))
      CROSS JOIN generate_series(0, 19) twentieth(twentieth))
   GROUP BY t.section, t.project, t.question_name, t.question_id, t.model_served, twentieth.twentieth
   ORDER BY t.project, t.question_id, t.model_served, t.question_name, twentieth.twentieth;
END;

COMMENT ON FUNCTION decilog.probability_histogram(question text, since timestamp with time zone, until timestamp with time zone, projects text[], model text) IS 'The likeliest answer''s probability in 20 equal bins, for each section.';

CREATE FUNCTION decilog.probability_ones() RETURNS numeric[]
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ARRAY(SELECT decilog.one_in(bin.bin) AS one_in FROM generate_series(0, decilog.probability_bin((1)::double precision)) bin(bin));

COMMENT ON FUNCTION decilog.probability_ones() IS 'one_in for each bin of probability, in order.';

CREATE FUNCTION decilog.purge_outcomes(suspects json) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    SET enable_seqscan TO 'off'
    SET enable_nestloop TO 'on'
    SET jit TO 'off'
    AS $$
declare
  o outcomes;
  part text;
  decision_ids uuid[];
  external_refs text[];
begin
  if not exists (select from erasures) then return; end if;
  for o in
    select stored.* from json_to_recordset(suspects) as (project text, outcome_id text) join outcomes stored using (project, outcome_id)
  loop
    part := erased_part_of_outcome(o.project, o.decision_id, o.external_ref, least(o.observed_at, o.received_at), o.label);
    if part = 'all' or is_stranded(o) then
      delete from outcomes where (project, outcome_id) = (o.project, o.outcome_id);
      decision_ids := decision_ids || o.decision_id;
      external_refs := external_refs || o.external_ref;
    elsif part = 'reference' then
      update outcomes set external_ref = null where (project, outcome_id) = (o.project, o.outcome_id);
    end if;
  end loop;
  if decision_ids is not null then perform relabel(decision_ids, array_remove(external_refs, null)); end if;
end $$;

COMMENT ON FUNCTION decilog.purge_outcomes(suspects json) IS 'Takes from these stored outcomes, named by project and outcome_id, what erasures have taken of them.';

CREATE FUNCTION decilog.purge_labels_holding(needles text[]) RETURNS void
    LANGUAGE sql
    RETURN decilog.purge_outcomes((SELECT json_agg(o.*) AS json_agg FROM (SELECT outcomes.project, outcomes.outcome_id FROM decilog.outcomes WHERE (outcomes.label IN (SELECT l.label FROM (SELECT DISTINCT outcomes_1.label FROM decilog.outcomes outcomes_1 OFFSET 0) l WHERE decilog.holds_any((l.label #>> '{}'::text[]), purge_labels_holding.needles)))) o));

COMMENT ON FUNCTION decilog.purge_labels_holding(needles text[]) IS 'Purges the outcomes whose label holds one of these needles.';

CREATE FUNCTION decilog.question_latency(question text, since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, projects text[] DEFAULT NULL::text[], model text DEFAULT NULL::text) RETURNS TABLE(project text, question_id text, model_served text, latency_sample bigint, p50_ms double precision, p95_ms double precision, p99_ms double precision, question_name text, section uuid)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET work_mem TO '64MB'
    SET random_page_cost TO '1'
    SET plan_cache_mode TO 'force_custom_plan'
    SET enable_nestloop TO 'off'
    AS $$
#variable_conflict use_column
declare
  sample_size constant integer := 10000;
  one record;
  request_ids uuid[];
begin
  for one in
    with hours as (
      select section, ts, sum(sum(decisions)) over (partition by section order by ts desc) - sum(decisions) as later
      from section_tallies(question, since, until, '1 hour', projects, model) group by section, ts
    )
    select section, project, question_name, question_id, model_served, greatest(since, min(first_hour)) as since,
      array_agg(series_id) as series_ids, array_remove(array_agg(pool_id), null) as pool_ids
    from (select section, min(ts) as first_hour from hours where later < sample_size group by section) h
    join question_parts(question, projects, model) using (section)
    group by section, project, question_name, question_id, model_served
  loop
    one.series_ids := array_remove(one.series_ids, null) || series_in_use(one.pool_ids, one.since, until);
    request_ids := array(
      select request_of(decision_id) from (
        select decision_id from decision_rows d
        where d.ts >= one.since and d.ts < coalesce(until, 'infinity') and d.series_id = any (one.series_ids)
        order by d.ts desc limit sample_size
      ) latest
    );
    return query
    select one.project, one.question_id, one.model_served, count(latency_ms),
      percentile_cont(0.5) within group (order by latency_ms),
      percentile_cont(0.95) within group (order by latency_ms),
      percentile_cont(0.99) within group (order by latency_ms),
      one.question_name, one.section
    from unnest(request_ids) id join calls_by_id(request_ids) r on r.request_id = id
    having count(*) > 0;
  end loop;
end $$;

COMMENT ON FUNCTION decilog.question_latency(question text, since timestamp with time zone, until timestamp with time zone, projects text[], model text) IS 'Percentiles of latency over the period''s latest 10,000 decisions of each section.';

CREATE FUNCTION decilog.question_list(since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, projects text[] DEFAULT NULL::text[], max_rows integer DEFAULT 100) RETURNS TABLE(project text, question_name text, question text, question_id text, type text, wording text, wordings integer, dynamic boolean, members integer, models text[], decisions bigint, refusals bigint, unpriced_decisions bigint, cost_usd double precision, all_questions bigint, all_decisions bigint)
    LANGUAGE sql STABLE
    SET jit TO 'off'
    SET work_mem TO '64MB'
    BEGIN ATOMIC
 WITH sections AS (
          SELECT section_tallies.project,
             section_tallies.question_name,
             COALESCE(NULLIF(section_tallies.question_name, ''::text), section_tallies.question_id) AS question,
             section_tallies.question_id,
             section_tallies.type,
             section_tallies.model_served,
             max(section_tallies.ts) AS latest,
             sum(section_tallies.decisions) AS decisions,
             sum(section_tallies.refusals) AS refusals,
             sum(section_tallies.unpriced) AS unpriced,
             sum(section_tallies.cost_usd) AS cost_usd,
             sum(sum(section_tallies.decisions)) OVER (PARTITION BY section_tallies.project, section_tallies.question_name, COALESCE(NULLIF(section_tallies.question_name, ''::text), section_tallies.question_id), section_tallies.model_served) AS of_model
            FROM decilog.section_tallies(NULL::text, question_list.since, question_list.until, '01:00:00'::interval, question_list.projects, NULL::text) section_tallies(ts, section, project, question_name, question_id, type, model_alias, model_served, decisions, delivered, refusals, unpriced, cost_usd, probabilities, answers)
           GROUP BY section_tallies.project, section_tallies.question_name, section_tallies.question_id, section_tallies.type, section_tallies.model_served
         ), busiest AS (
          SELECT sections.project,
             sections.question_name,
             sections.question,
             (array_agg(sections.question_id ORDER BY sections.latest DESC, sections.decisions DESC))[1] AS question_id,
             (array_agg(sections.type ORDER BY sections.latest DESC, sections.decisions DESC))[1] AS type,
             count(DISTINCT sections.question_id) AS wordings,
             array_agg(sections.model_served ORDER BY sections.of_model DESC, sections.model_served) AS models,
             sum(sections.decisions) AS decisions,
             sum(sections.refusals) AS refusals,
             sum(sections.unpriced) AS unpriced,
             sum(sections.cost_usd) AS cost_usd,
             count(*) OVER () AS all_questions,
             sum(sum(sections.decisions)) OVER () AS all_decisions
            FROM sections
           GROUP BY sections.project, sections.question_name, sections.question
           ORDER BY (sum(sections.decisions)) DESC, sections.question, sections.project
          LIMIT question_list.max_rows
         )
  SELECT b.project,
     b.question_name,
     b.question,
     b.question_id,
     b.type,
     ( SELECT "left"(decilog.instructions_of(example_wordings.definition), 200) AS "left"
            FROM decilog.example_wordings(b.question_id, 1) example_wordings(question_id, definition)) AS "left",
     b.wordings,
     COALESCE(p.is_dynamic, false) AS "coalesce",
     ( SELECT count(*) AS count
            FROM decilog.question_names n
           WHERE (((n.family = p.family) AND (n.project = b.project)) AND (n.has_kin OR n.in_dynamic_family))) AS count,
     ARRAY( SELECT m.model
            FROM unnest(b.models) WITH ORDINALITY m(model, place)
           GROUP BY m.model
           ORDER BY (min(m.place))) AS "array",
     b.decisions,
     b.refusals,
     b.unpriced,
         CASE
             WHEN (b.decisions > b.unpriced) THEN b.cost_usd
             ELSE NULL::double precision
         END AS "case",
     b.all_questions,
     b.all_decisions
    FROM (busiest b
      LEFT JOIN ( SELECT DISTINCT pools.question_id,
             pools.is_dynamic,
             pools.family
            FROM decilog.pools) p USING (question_id))
   ORDER BY b.decisions DESC, b.question, b.project;
END;

COMMENT ON FUNCTION decilog.question_list(since timestamp with time zone, until timestamp with time zone, projects text[], max_rows integer) IS 'The busiest questions of a period. A family or a dynamic question is one row.';

CREATE FUNCTION decilog.question_totals(question text DEFAULT NULL::text, since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, step interval DEFAULT NULL::interval, projects text[] DEFAULT NULL::text[], model text DEFAULT NULL::text) RETURNS TABLE(ts timestamp with time zone, project text, question_id text, question_name text, type text, model_served text, decisions bigint, delivered bigint, refusals bigint, unpriced_decisions bigint, cost_usd double precision, section uuid)
    LANGUAGE sql STABLE
    SET work_mem TO '64MB'
    BEGIN ATOMIC
 SELECT section_tallies.ts,
     section_tallies.project,
     section_tallies.question_id,
     section_tallies.question_name,
     min(section_tallies.type) AS min,
     section_tallies.model_served,
     sum(section_tallies.decisions) AS sum,
     sum(section_tallies.delivered) AS sum,
     sum(section_tallies.refusals) AS sum,
     sum(section_tallies.unpriced) AS sum,
         CASE
             WHEN (sum(section_tallies.decisions) > sum(section_tallies.unpriced)) THEN sum(section_tallies.cost_usd)
             ELSE NULL::double precision
         END AS "case",
     section_tallies.section
    FROM decilog.section_tallies(question_totals.question, question_totals.since, question_totals.until, question_totals.step, question_totals.projects, question_totals.model) section_tallies(ts, section, project, question_name, question_id, type, model_alias, model_served, decisions, delivered, refusals, unpriced, cost_usd, probabilities, answers)
   GROUP BY section_tallies.ts, section_tallies.section, section_tallies.project, section_tallies.question_name, section_tallies.question_id, section_tallies.model_served
   ORDER BY section_tallies.ts, (sum(section_tallies.decisions)) DESC, section_tallies.project, section_tallies.question_id, section_tallies.model_served, section_tallies.question_name;
END;

COMMENT ON FUNCTION decilog.question_totals(question text, since timestamp with time zone, until timestamp with time zone, step interval, projects text[], model text) IS 'Decisions and their share of the cost for each step and section.';

CREATE FUNCTION decilog.question_quality(question text, since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, projects text[] DEFAULT NULL::text[], model text DEFAULT NULL::text) RETURNS TABLE(project text, question_id text, question_name text, type text, model_served text, decisions bigint, delivered bigint, refusals bigint, unpriced_decisions bigint, cost_usd double precision, labelled bigint, label_coverage double precision, accuracy double precision, brier double precision, log_loss double precision, ece double precision, labelled_wrong bigint, random_labels bigint, gaps bigint, accuracy_low double precision, accuracy_high double precision, section uuid)
    LANGUAGE sql STABLE
    SET jit TO 'off'
    SET enable_nestloop TO 'off'
    BEGIN ATOMIC
 WITH received AS (
          SELECT section_labels.section,
             count(*) AS labelled,
             count(*) FILTER (WHERE (NOT section_labels.correct)) AS wrong
            FROM decilog.section_labels(question_quality.question, question_quality.since, question_quality.until, question_quality.projects, question_quality.model) section_labels(section, project, question_name, question_id, type, model_served, wording_id, decision_id, ts, series_id, probability, answer_index, label_index, correct, brier, log_loss, source, observed_at, random)
           GROUP BY section_labels.section
         ), tenths AS (
          SELECT label_cells.section,
             bool_and(label_cells.has_estimate) AS has_estimate,
             sum(((label_cells.labels)::double precision * label_cells.weight)) AS total,
             sum(label_cells.labels) AS labels,
             sum((label_cells.labels * ((label_cells.label_index IS NULL))::integer)) AS gaps,
             sum((((label_cells.labels)::double precision * label_cells.weight) * (((label_cells.label_index IS NOT NULL))::integer)::double precision)) AS known,
             sum((((label_cells.labels)::double precision * label_cells.weight) * ((((label_cells.answer_index = label_cells.label_index) IS TRUE))::integer)::double precision)) AS correct,
             sum(((((label_cells.labels)::double precision * label_cells.weight) * label_cells.stated) * (((label_cells.label_index IS NOT NULL))::integer)::double precision)) AS stated,
             sum((((label_cells.labels)::double precision * label_cells.weight) * label_cells.brier)) AS brier,
             sum((((label_cells.labels)::double precision * label_cells.weight) * label_cells.log_loss)) AS log_loss
            FROM decilog.label_cells(question_quality.question, question_quality.since, question_quality.until, question_quality.projects, question_quality.model) label_cells(section, place, bin, answer_index, label_index, floor_all, floor_own, labels, stated, brier, log_loss, weight, has_estimate)
           GROUP BY label_cells.section, (decilog.coarse_bin(decilog.bin_floor(label_cells.bin), 10))
         ), sampled AS (
          SELECT tenths.section,
             sum((tenths.labels - tenths.gaps)) AS labels,
             sum(tenths.gaps) AS gaps,
             sum(tenths.known) FILTER (WHERE tenths.has_estimate) AS known,
             sum(tenths.correct) AS correct,
             sum(tenths.brier) AS brier,
             sum(tenths.log_loss) AS log_loss,
             sum(abs((tenths.correct - tenths.stated))) AS miss,
             (decilog.share_interval(sum(tenths.correct), sum(tenths.total))).low AS low,
             (decilog.share_interval(sum(((tenths.correct + tenths.total) - tenths.known)), sum(tenths.total))).high AS high
            FROM tenths
           GROUP BY tenths.section
         )
  SELECT question_totals.project,
     question_totals.question_id,
     question_totals.question_name,
     question_totals.type,
     question_totals.model_served,
     question_totals.decisions,
     question_totals.delivered,
     question_totals.refusals,
     question_totals.unpriced_decisions,
     question_totals.cost_usd,
     COALESCE(received.labelled, (0)::bigint) AS "coalesce",
     ((COALESCE(received.labelled, (0)::bigint))::double precision / (NULLIF((question_totals.delivered - question_totals.refusals), 0))::double precision),
     (sampled.correct / sampled.known),
     (sampled.brier / sampled.known),
     (sampled.log_loss / sampled.known),
     (sampled.miss / sampled.known),
     COALESCE(received.wrong, (0)::bigint) AS "coalesce",
     COALESCE(sampled.labels, (0)::numeric) AS "coalesce",
     COALESCE(sampled.gaps, (0)::numeric) AS "coalesce",
     sampled.low,
     sampled.high,
     question_totals.section
    FROM ((decilog.question_totals(question_quality.question, question_quality.since, question_quality.until, NULL::interval, question_quality.projects, question_quality.model) question_totals(ts, project, question_id, question_name, type, model_served, decisions, delivered, refusals, unpriced_decisions, cost_usd, section)
      LEFT JOIN received USING (section))
      LEFT JOIN sampled USING (section))
   ORDER BY question_totals.decisions DESC, question_totals.project, question_totals.question_id, question_totals.model_served, question_totals.question_name;
END;

COMMENT ON FUNCTION decilog.question_quality(question text, since timestamp with time zone, until timestamp with time zone, projects text[], model text) IS 'Volume, cost and counts of labels for each section, with accuracy and calibration from its random labels.';

CREATE FUNCTION decilog.wording_changes(before jsonb, after jsonb) RETURNS text
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    RETURN CASE WHEN ((before -> 'type'::text) <> (after -> 'type'::text)) THEN format('type changed from %s to %s'::text, (before ->> 'type'::text), (after ->> 'type'::text)) ELSE COALESCE(NULLIF(concat_ws('; '::text, CASE WHEN ((before -> 'instructions'::text) <> (after -> 'instructions'::text)) THEN 'instructions changed'::text ELSE NULL::text END, CASE WHEN ((before -> 'noul'::text) <> (after -> 'noul'::text)) THEN 'meaning of true or false changed'::text ELSE NULL::text END, CASE WHEN (jsonb_array_length((before -> 'levels'::text)) <> jsonb_array_length((after -> 'levels'::text))) THEN format('%s levels in place of %s'::text, jsonb_array_length((after -> 'levels'::text)), jsonb_array_length((before -> 'levels'::text))) WHEN ((before -> 'levels'::text) <> (after -> 'levels'::text)) THEN 'levels described anew'::text ELSE NULL::text END, (SELECT string_agg(change.change, '; '::text ORDER BY change.change) AS string_agg FROM decilog.option_changes((wording_changes.before -> 'options'::text), (wording_changes.after -> 'options'::text)) change(change))), ''::text), 'wording changed'::text) END;

COMMENT ON FUNCTION decilog.wording_changes(before jsonb, after jsonb) IS 'In words, how a wording differs from the one before it.';

CREATE FUNCTION decilog.question_wordings(question text, projects text[] DEFAULT NULL::text[]) RETURNS TABLE(project text, question_name text, question_id text, type text, definition jsonb, example_id text, wording text, dynamic boolean, wordings bigint, members integer, first_seen timestamp with time zone, last_seen timestamp with time zone, decisions bigint, changes text)
    LANGUAGE sql STABLE
    SET jit TO 'off'
    SET work_mem TO '64MB'
    BEGIN ATOMIC
 WITH versions AS (
          SELECT section_tallies.project,
             section_tallies.question_name,
             section_tallies.question_id,
             min(section_tallies.type) AS type,
             min(section_tallies.ts) AS first_seen,
             max(section_tallies.ts) AS last_seen,
             sum(section_tallies.decisions) AS decisions
            FROM decilog.section_tallies(question_wordings.question, NULL::timestamp with time zone, NULL::timestamp with time zone, '01:00:00'::interval, question_wordings.projects, NULL::text) section_tallies(ts, section, project, question_name, question_id, type, model_alias, model_served, decisions, delivered, refusals, unpriced, cost_usd, probabilities, answers)
           GROUP BY section_tallies.project, section_tallies.question_name, section_tallies.question_id
         ), members AS (
          SELECT question_series.project,
             question_series.question_name,
             question_series.question_id,
             question_series.member_name,
             count(DISTINCT (question_series.wording_id COLLATE "C")) AS wordings,
             min(question_series.series_id) AS first_series_id,
             max(question_series.series_id) AS last_series_id
            FROM decilog.question_series(question_wordings.question, question_wordings.projects) question_series(series_id, section, project, question_name, question_id, type, model_alias, model_served, wording_id, member_name)
           GROUP BY question_series.project, question_series.question_name, question_series.question_id, question_series.member_name
         ), counted AS (
          SELECT members.project,
             members.question_name,
             members.question_id,
             sum(members.wordings) AS wordings,
             count(*) FILTER (WHERE (members.member_name <> members.question_name)) AS members,
             min(members.first_series_id) AS first_series_id,
             (array_agg(members.last_series_id ORDER BY members.member_name))[1] AS example_series_id
            FROM members
           GROUP BY members.project, members.question_name, members.question_id
         )
  SELECT v.project,
     v.question_name,
     v.question_id,
     v.type,
     q.definition,
     example.question_id,
     decilog.instructions_of(q.definition) AS instructions_of,
     (v.question_id IN ( SELECT pools.question_id
            FROM decilog.pools
           WHERE pools.is_dynamic)),
     c.wordings,
     c.members,
     v.first_seen,
     v.last_seen,
     v.decisions,
     decilog.wording_changes(lag(q.definition) OVER history, q.definition) AS wording_changes
    FROM ((((versions v
      JOIN counted c ON ((((c.project = v.project) AND (c.question_id = v.question_id)) AND (NOT (c.question_name IS DISTINCT FROM v.question_name)))))
      JOIN decilog.series first ON ((first.series_id = c.first_series_id)))
      JOIN decilog.series example ON ((example.series_id = c.example_series_id)))
      LEFT JOIN decilog.questions q ON ((q.question_id = example.question_id)))
   WINDOW history AS (PARTITION BY v.project, COALESCE(NULLIF(v.question_name, ''::text), v.question_id) ORDER BY v.first_seen, first.first_asked NULLS FIRST, first.series_id)
   ORDER BY v.project, v.question_name, v.first_seen, (row_number() OVER history);
END;

COMMENT ON FUNCTION decilog.question_wordings(question text, projects text[]) IS 'The versions of a question, oldest first, each with its text, its dates and what changed.';

CREATE FUNCTION decilog.ratio_at(errors double precision, labelled double precision, max_error double precision, part double precision) RETURNS double precision
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN exp(GREATEST(LEAST(decilog.log_ratio(errors, labelled, (part * max_error), max_error), (600)::double precision), ('-600'::integer)::double precision));

COMMENT ON FUNCTION decilog.ratio_at(errors double precision, labelled double precision, max_error double precision, part double precision) IS 'The likelihood ratio of an error rate at a part of the limit against one at the limit.';

CREATE FUNCTION decilog.read_batch(records json) RETURNS decilog.spooled_call[]
    LANGUAGE sql STABLE
    RETURN ARRAY(SELECT DISTINCT ON (c.request_id) c.*::decilog.spooled_call AS c FROM json_populate_recordset(NULL::decilog.spooled_call, read_batch.records) c(request_id, project, upstream, format, kind, unread, shadow_of, model_requested, model_served, model_alias, key_name, question_count, input_tokens, cached_tokens, cache_write_tokens, cache_write_1h_tokens, output_tokens, billed_decisions, service_tier, extra_usage, reported_cost_usd, cost_usd, cost_source, latency_ms, delivered, tags, tags_erased, external_ref, upstream_request_id, state_hash, failure_reason, failure_code, retry_after_s, actions, audits, decisions, questions) ORDER BY c.request_id);

COMMENT ON FUNCTION decilog.read_batch(records json) IS 'Parses spooled records, each once.';

CREATE FUNCTION decilog.readable(probabilities text) RETURNS text
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN CASE WHEN ((probabilities ~~ '[%'::text) AND (btrim((probabilities)::bytea, '\x303132333435363738392e2c5b5d'::bytea) = '\x'::bytea)) THEN probabilities WHEN (decilog.probabilities_of(probabilities) IS NOT NULL) THEN probabilities ELSE NULL::text END;

COMMENT ON FUNCTION decilog.readable(probabilities text) IS 'The same probabilities, or an error if the views could not read them.';

CREATE TABLE decilog.erasures (
    erasure_id uuid DEFAULT gen_random_uuid() NOT NULL,
    erased_at timestamp with time zone DEFAULT now() NOT NULL,
    before timestamp with time zone NOT NULL,
    project_hash bytea,
    reference_hash bytea,
    tag_hash bytea,
    wording_hash bytea,
    wording_bytes integer,
    wording_first_byte integer,
    kept_tags jsonb DEFAULT '{}'::jsonb NOT NULL,
    subject_hash bytea GENERATED ALWAYS AS (COALESCE(reference_hash, tag_hash, wording_hash, project_hash, '\x'::bytea)) STORED NOT NULL
);

COMMENT ON TABLE decilog.erasures IS 'Tombstones: later batches obey them, so a backlog cannot bring erased calls back.';

COMMENT ON COLUMN decilog.erasures.erased_at IS 'A tombstone with no reference, tag or wording spares the calls received after this.';

COMMENT ON COLUMN decilog.erasures.before IS 'It reaches only calls that arrived before this moment.';

COMMENT ON COLUMN decilog.erasures.wording_hash IS 'With wording_bytes and wording_first_byte, enough to find the text inside a wording.';

COMMENT ON COLUMN decilog.erasures.kept_tags IS 'The keep_tags of each configured project, by the hex hash of its name.';

COMMENT ON COLUMN decilog.erasures.subject_hash IS 'Its narrowest condition, by which a call finds it.';

CREATE FUNCTION decilog.received_after_erasure(call_ts timestamp with time zone, project text) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    RETURN (SELECT max(erasures.erased_at) AS max FROM decilog.erasures WHERE ((erasures.subject_hash = ANY (ARRAY['\x'::bytea, decilog.text_hash(received_after_erasure.project)])) AND (erasures.before > received_after_erasure.call_ts)));

COMMENT ON FUNCTION decilog.received_after_erasure(call_ts timestamp with time zone, project text) IS 'A call that outlived the erasure of its project or period was loaded after it.';

CREATE FUNCTION decilog.reference_hash(project text, external_ref text) RETURNS bytea
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN decilog.text_hash(((project || '/'::text) || external_ref));

COMMENT ON FUNCTION decilog.reference_hash(project text, external_ref text) IS 'How erased_ids names a reference.';

CREATE FUNCTION decilog.relabel(decision_ids uuid[], external_refs text[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET work_mem TO '64MB'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_nestloop TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  request_ids uuid[];
begin
  decision_ids := array_remove(coalesce(decision_ids, '{}'), null);
  external_refs := external_refs || array(select external_ref from unnest(labellable_decisions(decision_ids)));
  request_ids := call_ids_with(external_refs);
  delete from labels where decision_id = any (decision_ids || array(
    select unnest(array(select decision_id from labels where decision_id between id and last_id_of(id) and by_reference))
    from unnest(request_ids) id
  ));
  perform follow_ids(decision_ids);
  perform follow_references(array(select o from outcomes o where external_ref = any (external_refs) and decision_id is null), null);
end $$;

COMMENT ON FUNCTION decilog.relabel(decision_ids uuid[], external_refs text[]) IS 'Works out afresh the labels of these decisions, and of all those with these references.';

CREATE FUNCTION decilog.reliability(question text, since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, projects text[] DEFAULT NULL::text[], model text DEFAULT NULL::text) RETURNS TABLE(project text, question_id text, model_served text, low double precision, high double precision, labelled bigint, mean_probability double precision, accuracy double precision, accuracy_low double precision, accuracy_high double precision, question_name text, section uuid)
    LANGUAGE sql STABLE
    SET jit TO 'off'
    BEGIN ATOMIC
 SELECT tenths.project,
     tenths.question_id,
     tenths.model_served,
     ((tenths.tenth)::numeric / 10.0),
     (((tenths.tenth + 1))::numeric / 10.0),
     tenths.labelled,
     (tenths.stated / tenths.total),
     (tenths.correct / tenths.total),
     sure.low,
     sure.high,
     tenths.question_name,
     tenths.section
    FROM (( SELECT weighted_labels.section,
             weighted_labels.project,
             weighted_labels.question_name,
             weighted_labels.question_id,
             weighted_labels.model_served,
             decilog.coarse_bin(weighted_labels.low, 10) AS tenth,
             sum(weighted_labels.labelled) AS labelled,
             sum(weighted_labels.weight) AS total,
             sum((weighted_labels.weight * weighted_labels.mean_probability)) AS stated,
             sum((weighted_labels.weight * (((weighted_labels.answer_index = weighted_labels.outcome_index))::integer)::double precision)) AS correct,
             max((weighted_labels.weight / (weighted_labels.labelled)::double precision)) AS heaviest
            FROM decilog.weighted_labels(reliability.question, reliability.since, reliability.until, reliability.projects, reliability.model) weighted_labels(project, question_id, model_served, low, answer_index, answer, outcome_index, outcome, labelled, weight, mean_probability, question_name, section)
           GROUP BY weighted_labels.section, weighted_labels.project, weighted_labels.question_name, weighted_labels.question_id, weighted_labels.model_served, (decilog.coarse_bin(weighted_labels.low, 10))) tenths
      CROSS JOIN LATERAL decilog.share_interval((tenths.correct / tenths.heaviest), (tenths.total / tenths.heaviest)) sure(low, high))
   ORDER BY tenths.project, tenths.question_id, tenths.model_served, tenths.section, ((tenths.tenth)::numeric / 10.0);
END;

COMMENT ON FUNCTION decilog.reliability(question text, since timestamp with time zone, until timestamp with time zone, projects text[], model text) IS 'Stated probability against accuracy, in each of ten equal bins that has random labels.';

CREATE FUNCTION decilog.request_tallies(since timestamp with time zone, until timestamp with time zone, step interval, projects text[]) RETURNS SETOF decilog.request_hours
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_custom_plan'
    SET work_mem TO '64MB'
    AS $$
declare
  p record := period(since, until, step);
  ends call_fact[] := array(
    select f from facts_of_calls(p.since, p.hours_since) f union all select f from facts_of_calls(p.hours_until, p.until) f
  );
begin
  return query
  select step_of(ts, p.step), project, upstream, model_served, key_name, calls, unpriced_calls, questions_asked,
    input_tokens, output_tokens, cost_usd, latencies, unread_calls
  from (
    select h.* from request_hours h where ts >= p.hours_since and ts < p.hours_until
    union all
    select t.* from tally_calls(ends, least(p.step, '1 hour')) t
  ) tallies
  where projects is null or project = any (projects);
end $$;

COMMENT ON FUNCTION decilog.request_tallies(since timestamp with time zone, until timestamp with time zone, step interval, projects text[]) IS 'The rows to add up for a period''s calls.';

CREATE FUNCTION decilog.request_latency(since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, step interval DEFAULT NULL::interval, projects text[] DEFAULT NULL::text[]) RETURNS TABLE(ts timestamp with time zone, p50_ms double precision, p95_ms double precision, p99_ms double precision)
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT steps.ts,
     percentiles.p50_ms,
     percentiles.p95_ms,
     percentiles.p99_ms
    FROM (( SELECT request_tallies.ts,
             sum(request_tallies.latencies) AS latencies
            FROM decilog.request_tallies(request_latency.since, request_latency.until, request_latency.step, request_latency.projects) request_tallies(ts, project, upstream, model_served, key_name, calls, unpriced_calls, questions_asked, input_tokens, output_tokens, cost_usd, latencies, unread_calls)
           GROUP BY request_tallies.ts) steps
      CROSS JOIN LATERAL ( SELECT decilog.bin_latency(min(running.bin) FILTER (WHERE (running.reached >= (0.5 * running.total)))) AS p50_ms,
             decilog.bin_latency(min(running.bin) FILTER (WHERE (running.reached >= (0.95 * running.total)))) AS p95_ms,
             decilog.bin_latency(min(running.bin) FILTER (WHERE (running.reached >= (0.99 * running.total)))) AS p99_ms
            FROM ( SELECT bins.bin,
                     sum(bins.count) OVER (ORDER BY bins.bin) AS reached,
                     sum(bins.count) OVER () AS total
                    FROM decilog.bins(steps.latencies) bins(bin, count)) running) percentiles)
   ORDER BY steps.ts;
END;

COMMENT ON FUNCTION decilog.request_latency(since timestamp with time zone, until timestamp with time zone, step interval, projects text[]) IS 'Percentiles of the calls'' latency for each step, to within 2%.';

CREATE FUNCTION decilog.request_of(decision_id uuid) RETURNS uuid
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((decilog.id_prefix(decision_id) || '0000'::text))::uuid;

COMMENT ON FUNCTION decilog.request_of(decision_id uuid) IS 'The request id of a decision id.';

CREATE FUNCTION decilog.request_totals(since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, step interval DEFAULT NULL::interval, projects text[] DEFAULT NULL::text[]) RETURNS TABLE(ts timestamp with time zone, project text, upstream text, model_served text, key_name text, calls bigint, unpriced_calls bigint, input_tokens bigint, output_tokens bigint, cost_usd double precision, unread_calls bigint)
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT request_tallies.ts,
     request_tallies.project,
     request_tallies.upstream,
     request_tallies.model_served,
     request_tallies.key_name,
     sum(request_tallies.calls) AS sum,
     sum(request_tallies.unpriced_calls) AS sum,
     sum(request_tallies.input_tokens) AS sum,
     sum(request_tallies.output_tokens) AS sum,
         CASE
             WHEN (sum(request_tallies.calls) > sum(request_tallies.unpriced_calls)) THEN sum(request_tallies.cost_usd)
             ELSE NULL::double precision
         END AS "case",
     sum(request_tallies.unread_calls) AS sum
    FROM decilog.request_tallies(request_totals.since, request_totals.until, request_totals.step, request_totals.projects) request_tallies(ts, project, upstream, model_served, key_name, calls, unpriced_calls, questions_asked, input_tokens, output_tokens, cost_usd, latencies, unread_calls)
   GROUP BY request_tallies.ts, request_tallies.project, request_tallies.upstream, request_tallies.model_served, request_tallies.key_name
   ORDER BY request_tallies.ts, request_tallies.project, request_tallies.upstream, request_tallies.model_served, request_tallies.key_name;
END;

COMMENT ON FUNCTION decilog.request_totals(since timestamp with time zone, until timestamp with time zone, step interval, projects text[]) IS 'Calls, tokens and cost for each step, project, upstream, served model and key.';

CREATE FUNCTION decilog.requests_of(decision_ids uuid[]) RETURNS uuid[]
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    RETURN ARRAY(SELECT DISTINCT decilog.request_of(id.id) AS request_of FROM unnest(requests_of.decision_ids) id(id));

COMMENT ON FUNCTION decilog.requests_of(decision_ids uuid[]) IS 'The request ids of these decision ids.';

CREATE FUNCTION decilog.resample_text() RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    AS $$
declare
  sampled name;
begin
  for sampled in
    select distinct tablename from pg_stats
    where schemaname = 'decilog' and is_users_text(attname) and (most_common_vals is not null or histogram_bounds is not null)
  loop
    -- ANALYZE leaves the sample of an empty table as it is, so the tables that users may build on get a blank row.
    if sampled = 'questions' and not exists (select from questions) then
      insert into questions (question_id, type, definition) values ('', '', '{}');
      analyze questions;
      delete from questions where question_id = '';
    elsif sampled = 'outcomes' and not exists (select from outcomes) then
      insert into outcomes (project, outcome_id, external_ref, question, label, observed_at, content_hash)
      values ('', '', '', '', 'null', now(), '');
      analyze outcomes;
      delete from outcomes where (project, outcome_id) = ('', '');
    else
      execute format('analyze %I', sampled);
    end if;
  end loop;
end $$;

COMMENT ON FUNCTION decilog.resample_text() IS 'Replaces the samples that migration 0012 could not remove, because a user''s view held their column.';

CREATE FUNCTION decilog.save_reach(pending decilog.outcomes[]) RETURNS uuid[]
    LANGUAGE plpgsql
    SET enable_nestloop TO 'on'
    SET enable_hashjoin TO 'off'
    AS $$
declare
  left_behind uuid[];
begin
  with moved as (
    update outcomes o set reached = p.reached, borrowed = p.borrowed, settled_at = 'infinity'
    from unnest(pending) p
    cross join lateral (select ctid, reached, borrowed from outcomes where (project, outcome_id) = (p.project, p.outcome_id) offset 0) was
    where o.ctid = was.ctid and (was.reached, was.borrowed) <> (p.reached, p.borrowed)
    returning was.reached
  )
  select array(select distinct unnest(reached) from moved) into left_behind;
  perform settle_outcomes(array(select distinct external_ref from unnest(pending)));
  return left_behind;
end $$;

COMMENT ON FUNCTION decilog.save_reach(pending decilog.outcomes[]) IS 'Stores where these outcomes now lead, and returns where those that changed led before.';

CREATE FUNCTION decilog.search_calls(calls decilog.asking_call[]) RETURNS uuid[]
    LANGUAGE plpgsql STABLE
    AS $$
begin
  if calls is null then return '{}'; end if;
  return array(
    with usual as materialized (
      select project, question, (select place from series s where (s.question_name, s.project) = (question, q.project) limit 1)
      from unnest(calls) q group by project, question
    ), hits as materialized (
      select decision_id, request_id, question
      from unnest(calls) c join usual using (project, question),
        decision_id_of(request_id, place) id,
        decisions_between(id, id, c.ts) d
      where place is not null and question = (select question_name from series where series_id = d.series_id)
    )
    select decision_id from hits
    union
    select decision_id
    from (
      select request_id, ts, array_agg(question) as questions, bool_or(question like '%*%') as has_family
      from unnest(calls) c
      where not exists (select from hits where (hits.request_id, hits.question) = (c.request_id, c.question))
      group by request_id, ts
    ) missed
    cross join lateral decisions_between(request_id, last_id_of(request_id), missed.ts) d
    where has_family or (select array[question_name, question_id] && questions from series where series_id = d.series_id)
  );
end $$;

COMMENT ON FUNCTION decilog.search_calls(calls decilog.asking_call[]) IS 'The same as decisions_asked, by reading the calls.';

CREATE FUNCTION decilog.wording_text(definition jsonb) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN (definition ? 'hidden'::text) THEN ''::text ELSE array_to_string(ARRAY(SELECT (part.part #>> '{}'::text[]) FROM jsonb_path_query(((wording_text.definition - 'schema'::text) - 'type'::text), 'strict $.**?(@.type() == "string" || @.type() == "number")'::jsonpath) part(part) UNION ALL SELECT (key.key #>> '{}'::text[]) FROM unnest('{"$.\"instructions\"","$.\"noul\".*","$.\"options\"[*].*","$.\"levels\"[*].*"}'::jsonpath[]) path(path), LATERAL jsonb_path_query(wording_text.definition, path.path) callers(callers), LATERAL jsonb_path_query(callers.callers, 'strict $.**?(@.type() == "object").keyvalue()."key"'::jsonpath) key(key)), chr(31)) END;

COMMENT ON FUNCTION decilog.wording_text(definition jsonb) IS 'All that a caller wrote in a question, as one text to search.';

CREATE FUNCTION decilog.series_holding(needles text[]) RETURNS bigint[]
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 WITH first_words AS MATERIALIZED (
          SELECT array_agg(DISTINCT "substring"(lower(needle.needle), '[^\x01-/:-@[-`{-~]+'::text)) AS words
            FROM unnest(series_holding.needles) needle(needle)
         )
  SELECT ARRAY( SELECT series.series_id
            FROM decilog.series
           WHERE (series.question_id IN ( SELECT questions.question_id
                    FROM decilog.questions,
                     first_words
                   WHERE
                         CASE
                             WHEN (EXISTS ( SELECT
                                FROM unnest(first_words.words) word(word)
                               WHERE (strpos(lower((questions.definition)::text), COALESCE(word.word, ''::text)) > 0))) THEN decilog.holds_any(decilog.wording_text(questions.definition), series_holding.needles)
                             ELSE NULL::boolean
                         END))) AS "array";
END;

COMMENT ON FUNCTION decilog.series_holding(needles text[]) IS 'The series whose wording or options hold one of these needles.';

CREATE FUNCTION decilog.series_in_use(pool_ids uuid[], since timestamp with time zone, until timestamp with time zone) RETURNS bigint[]
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET plan_cache_mode TO 'force_custom_plan'
    SET enable_nestloop TO 'on'
    AS $$
begin
  if pool_ids = '{}' then return '{}'; end if;
  return array(
    select distinct series_id from decision_hours join series using (series_id)
    where pool_id = any (pool_ids) and ts >= hour_of(since) and ts < coalesce(until, 'infinity')
  );
end $$;

COMMENT ON FUNCTION decilog.series_in_use(pool_ids uuid[], since timestamp with time zone, until timestamp with time zone) IS 'The series of these pools that have decisions in the hours of a period.';

CREATE FUNCTION decilog.serving_section(question text, projects text[] DEFAULT NULL::text[], model text DEFAULT NULL::text, candidate text DEFAULT NULL::text) RETURNS TABLE(section uuid, project text, question_name text, question_id text, type text, model_served text)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
#variable_conflict use_column
declare
  sections uuid[];
  last_hour timestamptz;
  series_ids bigint[];
begin
  select ts, array_agg(distinct section) into last_hour, sections
  from section_tallies(question, null, null, '1 hour', projects, model) group by ts order by ts desc limit 1;
  if candidate is not null then
    series_ids := array(select series_id from disagreements(question, candidate, projects, model) order by ts desc limit 1);
  end if;
  if cardinality(sections) > 1 and coalesce(series_ids, '{}') = '{}' then
    series_ids := array(select series_id from question_series(question, projects, model));
    series_ids := array(
      select series_id from decision_rows where series_id = any (series_ids) and ts >= last_hour
      order by ts desc, decision_id desc limit 1
    );
  end if;
  return query
  select section, p.project, p.question_name, p.question_id, p.type, p.model_served
  from question_parts(question, projects, model) p left join series s on s.series_id = series_ids[1]
  where case when s.series_id is null then section = sections[1] else p.series_id = s.series_id or p.pool_id = s.pool_id end
  limit 1;
end $$;

COMMENT ON FUNCTION decilog.serving_section(question text, projects text[], model text, candidate text) IS 'The section of a question''s latest decision, or of its latest disagreement with a candidate.';

CREATE FUNCTION decilog.set_costs(costs json) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_custom_plan'
    SET enable_seqscan TO 'off'
    AS $$
declare
  ids uuid[] := array(select request_id from json_to_recordset(costs) as (request_id uuid));
  span record := span_of(ids);
  by_id jsonb := (select jsonb_object_agg(cost ->> 'request_id', cost) from json_array_elements(costs) cost);
  decision_ids uuid[];
begin
  perform lock_records(exclusive => true);
  decision_ids := decision_ids_of(ids);
  perform summarize_calls(ids, -1), summarize_decisions(decision_ids, -1);
  update request_rows
  set cost_usd = (by_id #>> array[request_id::text, 'cost_usd'])::float8, cost_source = by_id #>> array[request_id::text, 'cost_source']
  where ts >= span.since and ts < span.until and request_id = any (ids);
  perform summarize_calls(ids, 1), summarize_decisions(decision_ids, 1);
end $$;

COMMENT ON FUNCTION decilog.set_costs(costs json) IS 'Gives calls a new cost, and corrects the summaries.';

CREATE FUNCTION decilog.settle_outcomes(external_refs text[]) RETURNS void
    LANGUAGE plpgsql
    SET enable_nestloop TO 'on'
    SET enable_hashjoin TO 'off'
    AS $$
begin
  update outcomes o
  -- One that has no decision yet waits for it, however long.
  set settled_at = case when reached = '{}' then '200000-01-01' else greatest(observed_at, ts_of(reached[cardinality(reached)])) end
  from (
    select ctid, row_number() over (partition by project, external_ref, question order by observed_at desc, arrival desc) as age
    from outcomes where external_ref = any (external_refs) and settled_at = 'infinity' and decision_id is null
  ) open
  where o.ctid = open.ctid and age > 1;
end $$;

COMMENT ON FUNCTION decilog.settle_outcomes(external_refs text[]) IS 'Leaves only the latest outcome of each reference and question open to later calls.';

CREATE FUNCTION decilog.shift_evidence(was double precision, now double precision, baseline_size double precision, recent_size double precision) RETURNS double precision
    LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
    AS $$
declare
  -- Days differ by more than chance, so a long baseline is trusted no further than one more day would be.
  trusted float8 := least(baseline_size, recent_size);
  pooled float8 := (was * trusted + now * recent_size) / (trusted + recent_size);
begin
  if pooled <= 0 or pooled >= 1 then return 0; end if;
  return 2 * trusted * (decilog.surprise(was, pooled) + decilog.surprise(1 - was, 1 - pooled))
    + 2 * recent_size * (decilog.surprise(now, pooled) + decilog.surprise(1 - now, 1 - pooled));
end $$;

COMMENT ON FUNCTION decilog.shift_evidence(was double precision, now double precision, baseline_size double precision, recent_size double precision) IS 'The G statistic of two shares: about the square of their distance in standard errors.';

CREATE FUNCTION decilog.sides_of(pairs decilog.pair[], heard decilog.pair_label[], max_error double precision) RETURNS jsonb
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT jsonb_build_object('model', ((jsonb_build_object('refusals', everything.model_refusals, 'failures', NULL::unknown) || decilog.cost_and_latency(latest.model_calls)) || COALESCE(decilog.accuracy_and_reach(everything.model_probabilities, sample.model_probabilities, sample.model_right, sides_of.max_error), '{}'::jsonb)), 'candidate', ((jsonb_build_object('refusals', everything.candidate_refusals, 'failures', everything.failures) || decilog.cost_and_latency(latest.candidate_calls)) || COALESCE(decilog.accuracy_and_reach(everything.candidate_probabilities, sample.candidate_probabilities, sample.candidate_right, sides_of.max_error), '{}'::jsonb))) AS jsonb_build_object
    FROM ( SELECT count(*) FILTER (WHERE ((NOT unnest.failed) AND (unnest.model_answer IS NULL))) AS model_refusals,
             count(*) FILTER (WHERE ((NOT unnest.failed) AND (unnest.candidate_answer IS NULL))) AS candidate_refusals,
             count(*) FILTER (WHERE unnest.failed) AS failures,
             array_agg(unnest.model_probability) FILTER (WHERE ((unnest.model_answer + unnest.candidate_answer) IS NOT NULL)) AS model_probabilities,
             array_agg(unnest.candidate_probability) FILTER (WHERE ((unnest.model_answer + unnest.candidate_answer) IS NOT NULL)) AS candidate_probabilities
            FROM unnest(sides_of.pairs) unnest(section, candidate, decision_id, candidate_id, ts, series_id, model_answer, candidate_answer, model_probability, candidate_probability, failed, is_shadow)) everything,
     ( SELECT array_agg(decilog.request_of(newest.decision_id)) AS model_calls,
             array_agg(decilog.request_of(newest.candidate_id)) AS candidate_calls
            FROM ( SELECT unnest.decision_id,
                     unnest.candidate_id
                    FROM unnest(sides_of.pairs) unnest(section, candidate, decision_id, candidate_id, ts, series_id, model_answer, candidate_answer, model_probability, candidate_probability, failed, is_shadow)
                   WHERE (NOT unnest.failed)
                   ORDER BY unnest.decision_id DESC
                  LIMIT 2000) newest) latest,
     ( SELECT array_agg(unnest.model_probability) AS model_probabilities,
             array_agg(unnest.model_right) AS model_right,
             array_agg(unnest.candidate_probability) AS candidate_probabilities,
             array_agg(unnest.candidate_right) AS candidate_right
            FROM unnest(sides_of.heard) unnest(decision_id, disagrees, label_index, model_probability, candidate_probability, model_right, candidate_right, is_random, is_drawn_against)
           WHERE unnest.is_random) sample;
END;

COMMENT ON FUNCTION decilog.sides_of(pairs decilog.pair[], heard decilog.pair_label[], max_error double precision) IS 'Each model''s own figures. Cost and latency are those of the latest 2,000 pairs.';

CREATE FUNCTION decilog.sort_series(asked_again decilog.question_names[] DEFAULT '{}'::decilog.question_names[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET work_mem TO '64MB'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_nestloop TO 'on'
    SET enable_mergejoin TO 'off'
    SET enable_hashjoin TO 'off'
    AS $$
begin
  if asked_again = '{}' and not exists (select from series where not is_sorted) then return; end if;
  insert into question_names (project, question_name, family, first_asked)
  select project, question_name, case when question_name not like '%*%' then family_pattern(question_name) end, min(first_asked)
  from series where not is_sorted and question_name <> '' group by project, question_name
  on conflict do nothing;

  perform count_wordings(array(
    select n from question_names n where (question_name, project) in (select question_name, project from series where not is_sorted)
    union
    select n from unnest(asked_again) n
  ));
  perform find_kin();
  perform find_dynamic_families();
  perform pool_stale_series();
  perform name_families();
  update question_names set is_stale = false where is_stale;
end $$;

COMMENT ON FUNCTION decilog.sort_series(asked_again decilog.question_names[]) IS 'Works out, for the series that are new, which question they belong to.';

CREATE FUNCTION decilog.span_of(ids uuid[], OUT since timestamp with time zone, OUT until timestamp with time zone) RETURNS record
    LANGUAGE sql STABLE PARALLEL SAFE
    BEGIN ATOMIC
 SELECT min(decilog.ts_of(id.id)) AS min,
     (max(decilog.ts_of(id.id)) + '00:00:00.001'::interval)
    FROM unnest(span_of.ids) id(id);
END;

COMMENT ON FUNCTION decilog.span_of(ids uuid[], OUT since timestamp with time zone, OUT until timestamp with time zone) IS 'The shortest period that holds these ids. As bounds on ts, it spares a look-up the other partitions.';

CREATE FUNCTION decilog.spellings_of(of_series_id bigint) RETURNS TABLE(question text, version text)
    LANGUAGE sql STABLE ROWS 3
    BEGIN ATOMIC
 SELECT DISTINCT unnest(ARRAY[s.question_name, s.question_id, decilog.family_pattern(s.question_name), p.question_name]) AS unnest,
         CASE
             WHEN p.is_dynamic THEN p.question_id
             ELSE s.question_id
         END AS question_id
    FROM (decilog.series s
      LEFT JOIN LATERAL ( SELECT pools.question_name,
             pools.question_id,
             pools.is_dynamic
            FROM decilog.pools
           WHERE (pools.pool_id = s.pool_id)
          OFFSET 0) p ON (true))
   WHERE (s.series_id = spellings_of.of_series_id);
END;

COMMENT ON FUNCTION decilog.spellings_of(of_series_id bigint) IS 'The ways in which an outcome can name a series'' question, and the version that the series counts in.';

CREATE FUNCTION decilog.spend_by(splits text[], since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, step interval DEFAULT NULL::interval, projects text[] DEFAULT NULL::text[], time_zone text DEFAULT 'UTC'::text) RETURNS TABLE(ts timestamp with time zone, names text[], calls bigint, unpriced_calls bigint, input_tokens bigint, output_tokens bigint, cost_usd double precision, unread_calls bigint)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET work_mem TO '64MB'
    SET "DateStyle" TO 'ISO'
    AS $_$
declare
  expressions text := (
    select string_agg(split_expression(split, time_zone), ', ' order by place) from unnest(splits) with ordinality s (split, place)
  );
begin
  return query execute format('
    select step_in_zone(ts, %2$L, %3$L), array[%1$s]::text[], count(*), count(*) - count(cost_usd), sum(input_tokens)::bigint,
      sum(output_tokens)::bigint, sum(cost_usd), count(unread)
    from requests where ts >= $1 and ts < $2 and ($3 is null or project = any ($3))
    group by %4$s order by 1, 7 desc nulls last, 2', expressions, step, time_zone, concat_ws(', ', 1, expressions))
  using coalesce(since, '-infinity'), coalesce(until, 'infinity'), projects;
end $_$;

COMMENT ON FUNCTION decilog.spend_by(splits text[], since timestamp with time zone, until timestamp with time zone, step interval, projects text[], time_zone text) IS 'Cost by several splits at once, read call by call. names has one entry for each split.';

CREATE FUNCTION decilog.spend(since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, split_by text DEFAULT 'model'::text, step interval DEFAULT NULL::interval, projects text[] DEFAULT NULL::text[], time_zone text DEFAULT 'UTC'::text) RETURNS TABLE(ts timestamp with time zone, name text, calls bigint, unpriced_calls bigint, input_tokens bigint, output_tokens bigint, cost_usd double precision, unread_calls bigint)
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT spend_by.ts,
     spend_by.names[1] AS names,
     spend_by.calls,
     spend_by.unpriced_calls,
     spend_by.input_tokens,
     spend_by.output_tokens,
     spend_by.cost_usd,
     spend_by.unread_calls
    FROM decilog.spend_by(ARRAY[spend.split_by], spend.since, spend.until, spend.step, spend.projects, spend.time_zone) spend_by(ts, names, calls, unpriced_calls, input_tokens, output_tokens, cost_usd, unread_calls);
END;

COMMENT ON FUNCTION decilog.spend(since timestamp with time zone, until timestamp with time zone, split_by text, step interval, projects text[], time_zone text) IS 'Cost by one split, read call by call. name is null for the untagged.';

CREATE FUNCTION decilog.split_expression(split text, time_zone text) RETURNS text
    LANGUAGE plpgsql IMMUTABLE
    AS $$
begin
  if split ~ '^tag:.+' then
    return format('coalesce(tags ->> %L, case when tags_erased then ''(erased)'' end)', substr(split, 5));
  elsif split in ('day', 'month') then
    return format('left((ts at time zone %L)::date::text, %s)', time_zone, case split when 'day' then 10 else 7 end);
  elsif split in ('model', 'key', 'project', 'upstream', 'kind') then
    return case split when 'model' then 'model_served' when 'key' then 'key_name' else split end;
  end if;
  raise invalid_parameter_value using message = 'split_by must be model, key, project, upstream, kind, day, month or tag:<name>';
end $$;

COMMENT ON FUNCTION decilog.split_expression(split text, time_zone text) IS 'The SQL, over requests, for the name that a call has in a split.';

CREATE FUNCTION decilog.spooled_calls(after uuid, max_calls integer, max_questions integer) RETURNS TABLE(request_id uuid, record text, question_ids text[])
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    AS $$
#variable_conflict use_column
begin
  return query
  -- The decisions bypass jsonb, which would respell the probabilities.
  select request_id, left(jsonb_strip_nulls(fields || jsonb_build_object(
      'state_hash', encode(state_hash, 'hex'), 'received_at', received_after_erasure(ts, project), 'actions', actions
    ))::text, -1) || ',"decisions":' || coalesce(entries::text, '[]') || '}',
    coalesce(question_ids, '{}')
  from (
    select request_id, ts, project, state_hash, fields, sum(question_count) over (order by request_id) - question_count as earlier
    from (
      select request_id, ts, project, state_hash, question_count, to_jsonb(r) as fields
      from request_rows r where request_id > after and ts >= ts_of(after) order by request_id limit max_calls
    ) page
  ) r
  cross join lateral (
    select array_agg(question_id) as question_ids,
      json_agg(json_build_array(place, question_id, question_name, type, probabilities::json, answer_index, probability)) as entries,
      jsonb_agg(jsonb_build_array(place, action)) filter (where action is not null) as actions
    from decision_rows d
    cross join lateral (select question_id, question_name, type from series s where s.series_id = d.series_id offset 0) s
    cross join lateral (select ('x' || right(decision_id::text, 4))::bit(16)::integer - 1 as place) p
    where d.ts = r.ts and decision_id between request_id and last_id_of(request_id)
  ) decisions
  where earlier < max_questions order by request_id;
end $$;

COMMENT ON FUNCTION decilog.spooled_calls(after uuid, max_calls integer, max_questions integer) IS 'The next stored calls, as records. It is for the embedded database.';

CREATE FUNCTION decilog.spooled_failure(failure jsonb) RETURNS jsonb
    LANGUAGE sql STABLE
    RETURN jsonb_strip_nulls((failure || jsonb_build_object('failure_reason', (failure -> 'reason'::text), 'failure_code', (failure -> 'code'::text), 'decisions', '[]'::jsonb, 'received_at', decilog.received_after_erasure(((failure ->> 'ts'::text))::timestamp with time zone, (failure ->> 'project'::text)))));

COMMENT ON FUNCTION decilog.spooled_failure(failure jsonb) IS 'A row of failure_rows as a record.';

CREATE FUNCTION decilog.step_in_zone(moment timestamp with time zone, step interval, time_zone text) RETURNS timestamp with time zone
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN (step < '1 day'::interval) THEN decilog.step_of(moment, step) ELSE ((decilog.step_of(((moment AT TIME ZONE time_zone) AT TIME ZONE 'UTC'::text), step) AT TIME ZONE 'UTC'::text) AT TIME ZONE time_zone) END;

COMMENT ON FUNCTION decilog.step_in_zone(moment timestamp with time zone, step interval, time_zone text) IS 'As step_of, but days, weeks and months start at midnight in a time zone.';

CREATE FUNCTION decilog.store_audits(calls decilog.spooled_call[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    AS $$
begin
  with audited as materialized (
    select decision_id_of(request_id, audits[i][1]::integer) as decision_id,
      audits[i][2]::float8 as own_threshold, audits[i][3]::float8 as all_threshold, audits[i][4] as gate
    from unnest(calls), generate_subscripts(audits, 1) i
  )
  insert into draws (
    decision_id, ts, series_id, probability, answer_index, is_audit, scope, own_threshold, all_threshold, asked_at
  )
  select decision_id, ts, series_id, probability, answer_index, true, gate, own_threshold, all_threshold, ts
  from audited join decisions_by_id(array(select decision_id from audited)) using (decision_id)
  where delivered and not refusal
  order by decision_id
  on conflict do nothing;
end $$;

COMMENT ON FUNCTION decilog.store_audits(calls decilog.spooled_call[]) IS 'Notes the audits of calls whose decisions have just been stored.';

CREATE FUNCTION decilog.store_calls(batch decilog.spooled_call[]) RETURNS decilog.spooled_call[]
    LANGUAGE plpgsql
    SET enable_nestloop TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
declare
  new_ids uuid[];
begin
  with inserted as (
    insert into request_rows (request_id, ts, project, upstream, format, kind, unread, shadow_of,
      model_requested, model_served, model_alias, key_name, question_count,
      input_tokens, cached_tokens, cache_write_tokens, cache_write_1h_tokens, output_tokens,
      billed_decisions, service_tier, extra_usage, reported_cost_usd, cost_usd, cost_source,
      latency_ms, delivered, tags, tags_erased, external_ref, upstream_request_id, state_hash)
    select request_id, ts_of(request_id), project, upstream, format, kind, unread, shadow_of,
      model_requested, model_served, model_alias, key_name, question_count,
      input_tokens, cached_tokens, cache_write_tokens, cache_write_1h_tokens, output_tokens,
      billed_decisions, service_tier, extra_usage, reported_cost_usd, cost_usd, cost_source,
      latency_ms, delivered, nullif(tags, '{}'), tags_erased, external_ref, upstream_request_id, decode(state_hash, 'hex')
    -- A failure has a kind only if the upstream had begun a reply that it may bill.
    from unnest(batch) where kind is not null or failure_reason is null
    on conflict do nothing
    returning request_id
  )
  select array(select request_id from inserted) into new_ids;
  if cardinality(new_ids) = cardinality(batch) then return batch; end if;
  return array(select c from unnest(batch) c where request_id in (select unnest(new_ids)) order by request_id);
end $$;

COMMENT ON FUNCTION decilog.store_calls(batch decilog.spooled_call[]) IS 'Stores the billed calls of a batch, and returns those that were not stored before.';

CREATE FUNCTION decilog.store_decisions(decisions decilog.decision_fact[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  insert into decision_rows (decision_id, ts, series_id, probability, answer_index, probabilities, action)
  select decision_id, ts, series_id, probability, answer_index, probabilities, action from unnest(decisions);
end $$;

COMMENT ON FUNCTION decilog.store_decisions(decisions decilog.decision_fact[]) IS 'Stores the decisions of calls that are new.';

CREATE FUNCTION decilog.store_failures(batch decilog.spooled_call[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  insert into failure_rows (request_id, ts, project, upstream, reason, code, model_requested, key_name, latency_ms,
    retry_after_s, tags, tags_erased, external_ref, upstream_request_id)
  select request_id, ts_of(request_id), project, upstream, failure_reason, failure_code, model_requested, key_name, latency_ms,
    retry_after_s, nullif(tags, '{}'), tags_erased, external_ref, upstream_request_id
  from unnest(batch) where failure_reason is not null and shadow_of is null
  on conflict do nothing;
end $$;

COMMENT ON FUNCTION decilog.store_failures(batch decilog.spooled_call[]) IS 'Stores the failed calls of a batch, but for the shadows.';

CREATE FUNCTION decilog.store_outcomes(of_project text, sent json, repeats_since timestamp with time zone DEFAULT NULL::timestamp with time zone) RETURNS TABLE(index integer, verdict text, definition jsonb)
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET work_mem TO '64MB'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_nestloop TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
#variable_conflict use_column
declare
  first_arrival bigint;
  incoming outcomes[];
  candidates labellable[];
  judged record;
begin
  perform lock_records(exclusive => false), lock_labels();
  -- Under the lock, the numbers are consecutive.
  first_arrival := (select min(nextval('outcomes_arrival_seq')) from generate_series(0, (sent -> -1 ->> 'index')::integer));
  incoming := outcomes_in(of_project, sent, first_arrival);
  if exists (select from erasures) then incoming := without_erased_outcomes(incoming); end if;
  candidates := candidates_for(incoming);
  incoming := with_reach(incoming, candidates);

  with verdicts as materialized (
    select outcome, verdict, question_id from judge_outcomes(incoming, candidates, repeats_since)
  ), inserted as (
    insert into outcomes as o (project, outcome_id, decision_id, external_ref, question, label, source, observed_at, arrival,
      content_hash, reached, borrowed)
    select project, case verdict when 'restored' then outcome_id || '_' || gen_random_uuid() else outcome_id end, decision_id,
      external_ref, question, label, source, observed_at, arrival, content_hash, reached, borrowed
    from verdicts, lateral unnest(array[outcome]) where verdict in ('stored', 'restored')
    returning o
  )
  select array(select o from inserted) as stored, array_agg((outcome).arrival - first_arrival) as indexes,
    array_agg(replace(verdict, 'restored', 'stored')) as verdicts, array_agg(question_id) as question_ids
  into judged from verdicts;

  perform offer_labels(judged.stored, candidates);
  perform settle_outcomes(array(select external_ref from unnest(judged.stored) where decision_id is null));
  return query
  select index::integer, verdict, (select definition from questions q where q.question_id = j.question_id and verdict = 'misfit')
  from unnest(judged.indexes, judged.verdicts, judged.question_ids) j (index, verdict, question_id);
end $$;

COMMENT ON FUNCTION decilog.store_outcomes(of_project text, sent json, repeats_since timestamp with time zone) IS 'Stores outcomes in order, and says of each that is not erased: stored, duplicate, clash or misfit.';

CREATE FUNCTION decilog.store_series(wanted decilog.wanted_series[], definitions json) RETURNS TABLE(series_id bigint, project text, question_id text, question_name text, type text, model_alias text, model_served text)
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    SET enable_nestloop TO 'on'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
#variable_conflict use_column
declare
  fingerprints uuid[] := array(
    select key_of(row(project, question_name, type, model_alias, model_served)::text) from unnest(wanted)
  );
  known_ids bigint[] := array(
    select (
      select s.series_id from series s where (s.question_id, s.fingerprint) = (w.question_id, w.fingerprint)
        and (select not q.definition ? 'hidden' from questions q where q.question_id = w.question_id)
    )
    from unnest(wanted, fingerprints) w (project, question_id, question_name, type, model_alias, model_served, place, ts, fingerprint)
  );
begin
  -- Nearly every batch asks only what is known, wordings included.
  if array_position(known_ids, null) is null then
    return query select series_id, project, question_id, question_name, type, model_alias, model_served
    from unnest(wanted, known_ids) w (project, question_id, question_name, type, model_alias, model_served, place, ts, series_id);
    return;
  end if;

  -- A wording that one project hides may come in clear from another.
  insert into questions as known (question_id, type, definition)
  select distinct on (question_id) question_id, definition ->> 'type', definition::jsonb
  from json_to_recordset(definitions) as d (question_id text, definition json)
  where question_id in (select question_id from unnest(wanted)) and (
    select case when q.definition ? 'hidden' then d.definition -> 'hidden' is not null else true end
    from questions q where q.question_id = d.question_id
  ) is not true
  order by question_id, definition -> 'hidden' is not null
  on conflict (question_id) do update set definition = excluded.definition where not excluded.definition ? 'hidden';

  -- Asking first keeps a conflict from using up an id.
  insert into series (fingerprint, project, question_id, question_name, type, model_alias, model_served, place, first_asked,
    pool_id, is_sorted)
  select fingerprint, project, question_id, question_name, type, model_alias, model_served, place, ts, pool_id, pool_id is not null
  from (
    select project, question_name, type, model_alias, model_served, fingerprint,
      array_agg(question_id) as question_ids, array_agg(ts) as moments, min(place) as place
    from unnest(wanted, fingerprints) w (project, question_id, question_name, type, model_alias, model_served, place, ts, fingerprint)
    where (select true from series s where (s.question_id, s.fingerprint) = (w.question_id, w.fingerprint)) is null
    group by 1, 2, 3, 4, 5, 6
  ) new, lasting_pool(project, question_name, type, model_alias, model_served) pool_id,
    unnest(question_ids, moments) wordings (question_id, ts)
  order by question_id, fingerprint
  on conflict do nothing;

  -- A new statement, so that it sees what another writer has just committed.
  return query
  select (select s.series_id from series s where (s.question_id, s.fingerprint) = (w.question_id, w.fingerprint)),
    project, question_id, question_name, type, model_alias, model_served
  from unnest(wanted, fingerprints) w (project, question_id, question_name, type, model_alias, model_served, place, ts, fingerprint);
end $$;

COMMENT ON FUNCTION decilog.store_series(wanted decilog.wanted_series[], definitions json) IS 'Gives these series their ids, storing the series and the definitions that are new.';

CREATE FUNCTION decilog.store_shadows(records json) RETURNS void
    LANGUAGE sql
    RETURN decilog.import_shadow_rows((SELECT json_agg(json_build_object('decision_id', decilog.decision_id_of(r.shadow_of, question.place), 'shadow_id', r.request_id, 'failed', (question.entry IS NULL), 'candidate', COALESCE(r.model_served, r.model_requested), 'candidate_requested', r.model_requested, 'probabilities', (question.entry ->> 4), 'answer_index', (question.entry -> 5), 'probability', (question.entry -> 6))) AS json_agg FROM (json_to_recordset(store_shadows.records) r(request_id uuid, shadow_of uuid, model_served text, model_requested text, asked integer[], decisions json) CROSS JOIN LATERAL (SELECT place.place, entry.value AS entry FROM (unnest(r.asked) place(place) LEFT JOIN json_array_elements(r.decisions) entry(value) ON ((((entry.value ->> 0))::integer = place.place)))) question) WHERE (r.shadow_of IS NOT NULL)));

COMMENT ON FUNCTION decilog.store_shadows(records json) IS 'Stores a row for each question that a shadow call asked, answered or not.';

CREATE FUNCTION decilog.summarize_calls(request_ids uuid[], times integer) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET work_mem TO '64MB'
    AS $$
declare
  facts call_fact[] := array(select f from span_of(request_ids) s, facts_of_calls(s.since, s.until, request_ids) f);
begin
  perform add_calls(facts, times);
  if times > 0 then return; end if;
  delete from request_hours where calls = 0 and ts = any (array(select distinct hour_of(ts) from unnest(facts)));
  -- With the whole key, each row is one probe however many tags its day has.
  delete from tag_days where ctid = any (array(
    select (select ctid from tag_days d where d.calls = 0
      and (d.tag_key, d.tag_value, d.ts, d.project, d.tags_erased) = (t.tag_key, t.tag_value, t.ts, t.project, t.tags_erased))
    from tally_tags(facts) t
  ));
end $$;

COMMENT ON FUNCTION decilog.summarize_calls(request_ids uuid[], times integer) IS 'Adds stored calls to their summaries, or with times = -1 takes them out.';

CREATE FUNCTION decilog.summarize_decisions(decision_ids uuid[], times integer) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET work_mem TO '64MB'
    SET enable_seqscan TO 'off'
    AS $$
begin
  perform add_decisions(array(select f from span_of(decision_ids) s, facts_of_decisions(s.since, s.until, ids => decision_ids) f), times);
end $$;

COMMENT ON FUNCTION decilog.summarize_decisions(decision_ids uuid[], times integer) IS 'Adds stored decisions to their summaries, or with times = -1 takes them out.';

CREATE FUNCTION decilog.surprise(observed double precision, expected double precision) RETURNS double precision
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN (observed > (0)::double precision) THEN (observed * ln((observed / expected))) ELSE (0)::double precision END;

COMMENT ON FUNCTION decilog.surprise(observed double precision, expected double precision) IS 'One term of a likelihood ratio.';

CREATE FUNCTION decilog.tag_hash(key text, value text) RETURNS bytea
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN decilog.text_hash(((key || '='::text) || value));

COMMENT ON FUNCTION decilog.tag_hash(key text, value text) IS 'How a tombstone names a tag.';

CREATE TABLE decilog.tag_days (
    ts timestamp with time zone NOT NULL,
    calls bigint NOT NULL,
    unpriced_calls bigint NOT NULL,
    unread_calls bigint NOT NULL,
    tags_erased boolean NOT NULL,
    project text NOT NULL COLLATE pg_catalog."C",
    tag_key text NOT NULL COLLATE pg_catalog."C",
    tag_value text NOT NULL COLLATE pg_catalog."C",
    cost_usd numeric NOT NULL
)
WITH (fillfactor='80');
ALTER TABLE ONLY decilog.tag_days ALTER COLUMN tag_key SET STATISTICS 0;
ALTER TABLE ONLY decilog.tag_days ALTER COLUMN tag_value SET STATISTICS 0;

COMMENT ON TABLE decilog.tag_days IS 'requests summed by the UTC day and tag. The empty tag_key counts every call.';

COMMENT ON COLUMN decilog.tag_days.cost_usd IS 'Exact, so that all calls less the tagged ones leave no rounding error.';

CREATE FUNCTION decilog.tag_names(since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, projects text[] DEFAULT NULL::text[]) RETURNS TABLE(name text, last_day timestamp with time zone)
    LANGUAGE sql STABLE
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    BEGIN ATOMIC
 WITH RECURSIVE names(name) AS (
          SELECT ('' COLLATE "C") AS "?column?"
         UNION ALL
          SELECT ( SELECT min(tag_days.tag_key) AS min
                    FROM decilog.tag_days
                   WHERE (tag_days.tag_key > names_1.name)) AS min
            FROM names names_1
           WHERE (names_1.name IS NOT NULL)
         )
  SELECT names.name,
     latest.last_day
    FROM (names
      CROSS JOIN LATERAL ( SELECT tag_days.ts AS last_day
            FROM decilog.tag_days
           WHERE ((tag_days.tag_key = names.name) AND (tag_days.ts >= decilog.step_of(COALESCE(tag_names.since, '-infinity'::timestamp with time zone), '1 day'::interval)) AND (tag_days.ts < COALESCE(tag_names.until, 'infinity'::timestamp with time zone)) AND ((tag_names.projects IS NULL) OR (tag_days.project = ANY (tag_names.projects))))
           ORDER BY tag_days.ts DESC
          LIMIT 1) latest)
   WHERE (names.name <> ''::text);
END;

COMMENT ON FUNCTION decilog.tag_names(since timestamp with time zone, until timestamp with time zone, projects text[]) IS 'The names of the tags that calls had on the days of a period.';

CREATE FUNCTION decilog.tag_tallies(tag text, since timestamp with time zone, until timestamp with time zone, projects text[]) RETURNS TABLE(value text, tags_erased boolean, calls bigint, unpriced_calls bigint, unread_calls bigint, cost_usd numeric)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_custom_plan'
    SET work_mem TO '64MB'
    AS $$
#variable_conflict use_column
declare
  days_since timestamptz;
  days_until timestamptz;
begin
  select p.since, p.until into since, until from period(tag_tallies.since, tag_tallies.until, null) p;
  days_since := least(step_of(since + '1 day -1 microsecond', '1 day'), until);
  days_until := greatest(step_of(until, '1 day'), days_since);
  -- A period that runs up to the present takes the last day whole.
  if days_until < until and not exists (select 1 from request_rows where ts >= until and ts < days_until + '24 hours') then
    days_until := days_until + '24 hours';
  end if;
  return query
  with tallies as materialized (
    select case when tag_key <> '' then tag_value end collate "default" as value, tags_erased, sum(calls) as calls,
      sum(unpriced_calls) as unpriced_calls, sum(unread_calls) as unread_calls, sum(cost_usd) as cost_usd
    from tag_days
    where tag_key in (tag, '') and ts >= days_since and ts < days_until and (projects is null or project = any (projects))
    group by tag_key, tag_value, tags_erased
  )
  select value, tags_erased, calls::bigint, unpriced_calls::bigint, unread_calls::bigint, cost_usd from tallies
  union all
  select null, tags_erased, -sum(calls)::bigint, -sum(unpriced_calls)::bigint, -sum(unread_calls)::bigint, -sum(cost_usd)
  from tallies where value is not null group by tags_erased;

  return query
  select tags ->> tag, coalesce(tags_erased, false), count(*), count(*) - count(cost_usd), count(unread), sum(cost_usd)::numeric
  from request_rows
  where (ts >= since and ts < days_since or ts >= days_until and ts < until) and (projects is null or project = any (projects))
  group by 1, 2;
end $$;

COMMENT ON FUNCTION decilog.tag_tallies(tag text, since timestamp with time zone, until timestamp with time zone, projects text[]) IS 'The rows to add up for each value of a tag, and with a null value for the calls without it.';

CREATE FUNCTION decilog.tag_totals(tag text, since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, projects text[] DEFAULT NULL::text[], max_rows integer DEFAULT 20) RETURNS TABLE(value text, part text, calls bigint, unpriced_calls bigint, unread_calls bigint, cost_usd double precision)
    LANGUAGE sql STABLE
    SET work_mem TO '64MB'
    BEGIN ATOMIC
 WITH totals AS (
          SELECT tag_tallies.value,
                 CASE
                     WHEN (tag_tallies.value IS NOT NULL) THEN 'tagged'::text
                     WHEN tag_tallies.tags_erased THEN 'erased'::text
                     ELSE 'untagged'::text
                 END AS part,
             sum(tag_tallies.calls) AS calls,
             sum(tag_tallies.unpriced_calls) AS unpriced_calls,
             sum(tag_tallies.unread_calls) AS unread_calls,
             sum(tag_tallies.cost_usd) AS cost_usd
            FROM decilog.tag_tallies(tag_totals.tag, tag_totals.since, tag_totals.until, tag_totals.projects) tag_tallies(value, tags_erased, calls, unpriced_calls, unread_calls, cost_usd)
           GROUP BY tag_tallies.value,
                 CASE
                     WHEN (tag_tallies.value IS NOT NULL) THEN 'tagged'::text
                     WHEN tag_tallies.tags_erased THEN 'erased'::text
                     ELSE 'untagged'::text
                 END
          HAVING (sum(tag_tallies.calls) > (0)::numeric)
         ), ranked AS (
          SELECT totals.value,
             totals.part,
             totals.calls,
             totals.unpriced_calls,
             totals.unread_calls,
             totals.cost_usd,
             ((totals.part = 'tagged'::text) AND (row_number() OVER (PARTITION BY totals.part ORDER BY totals.cost_usd DESC NULLS LAST, totals.calls DESC, totals.value) > tag_totals.max_rows)) AS is_minor
            FROM totals
         )
  SELECT
         CASE
             WHEN (NOT ranked.is_minor) THEN ranked.value
             ELSE NULL::text
         END AS "case",
         CASE
             WHEN ranked.is_minor THEN 'others'::text
             ELSE ranked.part
         END AS part,
     sum(ranked.calls) AS sum,
     sum(ranked.unpriced_calls) AS sum,
     sum(ranked.unread_calls) AS sum,
         CASE
             WHEN (sum(ranked.calls) > sum(ranked.unpriced_calls)) THEN sum(ranked.cost_usd)
             ELSE NULL::numeric
         END AS "case"
    FROM ranked
   GROUP BY
         CASE
             WHEN (NOT ranked.is_minor) THEN ranked.value
             ELSE NULL::text
         END,
         CASE
             WHEN ranked.is_minor THEN 'others'::text
             ELSE ranked.part
         END
   ORDER BY
         CASE
             WHEN (sum(ranked.calls) > sum(ranked.unpriced_calls)) THEN sum(ranked.cost_usd)
             ELSE NULL::numeric
         END DESC NULLS LAST, (sum(ranked.calls)) DESC,
         CASE
             WHEN (NOT ranked.is_minor) THEN ranked.value
             ELSE NULL::text
         END,
         CASE
             WHEN ranked.is_minor THEN 'others'::text
             ELSE ranked.part
         END;
END;

COMMENT ON FUNCTION decilog.tag_totals(tag text, since timestamp with time zone, until timestamp with time zone, projects text[], max_rows integer) IS 'Cost for the dearest values of a tag, for its other values together, and for the untagged and erased calls.';

CREATE FUNCTION decilog.tags_to_keep(project text, tags jsonb, kept_tags jsonb, condition_hash bytea) RETURNS text[]
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN ARRAY(SELECT jsonb_each_text.key FROM jsonb_each_text(tags_to_keep.tags) jsonb_each_text(key, value) WHERE (((tags_to_keep.kept_tags -> encode(decilog.text_hash(tags_to_keep.project), 'hex'::text)) ? jsonb_each_text.key) AND (decilog.tag_hash(jsonb_each_text.key, jsonb_each_text.value) IS DISTINCT FROM tags_to_keep.condition_hash)));

COMMENT ON FUNCTION decilog.tags_to_keep(project text, tags jsonb, kept_tags jsonb, condition_hash bytea) IS 'The keys of the tags that a tombstone leaves on a call.';

CREATE FUNCTION decilog.tally_calls(facts decilog.call_fact[], step interval) RETURNS SETOF decilog.request_hours
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT decilog.step_of(unnest.ts, tally_calls.step) AS step_of,
     unnest.project,
     unnest.upstream,
     unnest.model_served,
     unnest.key_name,
     count(*) AS count,
     (count(*) - count(unnest.cost_usd)),
     sum(unnest.question_count) AS sum,
     COALESCE(sum(unnest.input_tokens), (0)::numeric) AS "coalesce",
     COALESCE(sum(unnest.output_tokens), (0)::numeric) AS "coalesce",
     COALESCE(sum(unnest.cost_usd), (0)::double precision) AS "coalesce",
     COALESCE(sum(decilog.one_in(decilog.latency_bin(unnest.latency_ms))) FILTER (WHERE (unnest.shadow_of IS NULL)), (0)::numeric) AS "coalesce",
     count(unnest.unread) AS count
    FROM unnest(tally_calls.facts) unnest(ts, project, upstream, model_served, key_name, question_count, input_tokens, output_tokens, cost_usd, latency_ms, unread, shadow_of, tags, tags_erased)
   GROUP BY (decilog.step_of(unnest.ts, tally_calls.step)), unnest.project, unnest.upstream, unnest.model_served, unnest.key_name;
END;

COMMENT ON FUNCTION decilog.tally_calls(facts decilog.call_fact[], step interval) IS 'Sums calls for each step, project, upstream, served model and key.';

CREATE FUNCTION decilog.tally_decisions(facts decilog.decision_fact[], step interval) RETURNS SETOF decilog.decision_hours
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT decilog.step_of(unnest.ts, tally_decisions.step) AS step_of,
     unnest.series_id,
     count(*) AS count,
     count(*) FILTER (WHERE unnest.delivered) AS count,
     count(*) FILTER (WHERE (unnest.delivered AND (unnest.probability IS NULL))) AS count,
     (count(*) - count(unnest.cost_usd)),
     COALESCE(sum(unnest.cost_usd), (0)::double precision) AS "coalesce",
     COALESCE(sum((decilog.probability_ones())[(decilog.probability_bin(unnest.probability) + 1)]) FILTER (WHERE unnest.delivered), (0)::numeric) AS "coalesce",
     COALESCE(sum(decilog.one_answer(unnest.answer_index)) FILTER (WHERE (unnest.delivered AND (unnest.probability IS NOT NULL))), (0)::numeric) AS "coalesce",
     min(unnest.probability) AS min,
     max(unnest.probability) AS max
    FROM unnest(tally_decisions.facts) unnest(decision_id, ts, series_id, probability, answer_index, probabilities, action, delivered, cost_usd)
   GROUP BY (decilog.step_of(unnest.ts, tally_decisions.step)), unnest.series_id;
END;

COMMENT ON FUNCTION decilog.tally_decisions(facts decilog.decision_fact[], step interval) IS 'Sums decisions for each step and series.';

CREATE FUNCTION decilog.tally_pools(changes decilog.decision_hours[], times integer) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    AS $$
declare
  emptied record;
begin
  with tallied as (
    insert into pool_hours as h (ts, pool_id, decisions, delivered, refusals, unpriced, cost_usd, probabilities, answers)
    select hour_of(c.ts), s.pool_id, times * sum(decisions), times * sum(delivered), times * sum(refusals),
      times * sum(unpriced), times * sum(cost_usd), times * sum(probabilities), times * sum(answers)
    from unnest(changes) c
    cross join lateral (select pool_id from series where series_id = c.series_id offset 0) s
    where s.pool_id is not null group by 1, 2
    on conflict (pool_id, ts) do update set
      decisions = h.decisions + excluded.decisions,
      delivered = h.delivered + excluded.delivered,
      refusals = h.refusals + excluded.refusals,
      unpriced = h.unpriced + excluded.unpriced,
      cost_usd = h.cost_usd + excluded.cost_usd,
      probabilities = h.probabilities + excluded.probabilities,
      answers = h.answers + excluded.answers
    returning pool_id, ts, decisions
  )
  select array_agg(pool_id) as pool_ids, array_agg(ts) as hours into emptied from tallied where decisions = 0;
  if emptied.pool_ids is not null then
    delete from pool_hours where (pool_id, ts) in (select pool_id, ts from unnest(emptied.pool_ids, emptied.hours) e (pool_id, ts));
  end if;
end $$;

COMMENT ON FUNCTION decilog.tally_pools(changes decilog.decision_hours[], times integer) IS 'Adds summaries of series to the pools that those series are in, or with times = -1 takes them out.';

CREATE FUNCTION decilog.tally_tags(facts decilog.call_fact[]) RETURNS SETOF decilog.tag_days
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT calls.day,
     count(*) AS count,
     (count(*) - count(calls.cost_usd)),
     count(calls.unread) AS count,
     calls.tags_erased,
     calls.project,
     tag.key,
     tag.value,
     COALESCE(sum(calls.cost_usd), (0)::numeric) AS "coalesce"
    FROM (( SELECT decilog.step_of(unnest.ts, '1 day'::interval) AS day,
             COALESCE(unnest.tags_erased, false) AS tags_erased,
             unnest.project,
             unnest.tags,
             unnest.unread,
             (unnest.cost_usd)::numeric AS cost_usd
            FROM unnest(tally_tags.facts) unnest(ts, project, upstream, model_served, key_name, question_count, input_tokens, output_tokens, cost_usd, latency_ms, unread, shadow_of, tags, tags_erased)
          OFFSET 0) calls
      CROSS JOIN LATERAL ( SELECT ''::text AS key,
             ''::text AS value
         UNION ALL
          SELECT jsonb_each_text.key,
             jsonb_each_text.value
            FROM jsonb_each_text(calls.tags) jsonb_each_text(key, value)
           WHERE (calls.tags IS NOT NULL)) tag)
   GROUP BY calls.day, calls.tags_erased, calls.project, tag.key, tag.value;
END;

COMMENT ON FUNCTION decilog.tally_tags(facts decilog.call_fact[]) IS 'Sums calls for each day, project and tag.';

CREATE FUNCTION decilog.tally_threshold(sample decilog.tested_labels[], from_bin integer, max_error double precision, OUT labelled bigint, OUT errors bigint, OUT gaps bigint, OUT evidence double precision) RETURNS record
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    BEGIN ATOMIC
 SELECT COALESCE(sum((steps.labels - steps.gaps)), (0)::numeric) AS "coalesce",
     COALESCE(sum(steps.errors), (0)::numeric) AS "coalesce",
     COALESCE(sum(steps.gaps), (0)::numeric) AS "coalesce",
     COALESCE(max(decilog.evidence_within(steps.wrong, steps.seen, tally_threshold.max_error)) FILTER (WHERE (steps.is_peak AND (steps.wrong < (tally_threshold.max_error * steps.seen)))), (0)::double precision) AS "coalesce"
    FROM ( SELECT unnest.labels,
             unnest.errors,
             unnest.gaps,
             sum((unnest.labels)::double precision) OVER so_far AS seen,
             sum(((unnest.errors + unnest.gaps))::double precision) OVER so_far AS wrong,
             lead((((unnest.errors + unnest.gaps) > 0) OR (unnest.place IS NULL)), 1, true) OVER so_far AS is_peak
            FROM unnest(tally_threshold.sample) unnest(place, bin, floor, labels, errors, gaps)
           WHERE ((unnest.floor <= tally_threshold.from_bin) AND (unnest.bin >= tally_threshold.from_bin))
           WINDOW so_far AS (ORDER BY unnest.place)) steps;
END;

COMMENT ON FUNCTION decilog.tally_threshold(sample decilog.tested_labels[], from_bin integer, max_error double precision, OUT labelled bigint, OUT errors bigint, OUT gaps bigint, OUT evidence double precision) IS 'The random labels of one threshold, and their evidence for a limit, where a gap counts as an error.';

CREATE FUNCTION decilog.threshold_grid() RETURNS double precision[]
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN '{0,0.3,0.4,0.5,0.55,0.6,0.65,0.7,0.75,0.8,0.85,0.9,0.93,0.95,0.96,0.97,0.98,0.99,0.995,0.999}'::double precision[];

COMMENT ON FUNCTION decilog.threshold_grid() IS 'The thresholds to choose from. Each is one of probability_edges(), so its count is exact.';

CREATE FUNCTION decilog.threshold_stakes(volumes numeric) RETURNS TABLE(threshold double precision, automated bigint, stake double precision)
    LANGUAGE sql STABLE PARALLEL SAFE
    BEGIN ATOMIC
 WITH steps AS (
          SELECT max(threshold.threshold) AS threshold,
             automated.automated,
             lag(automated.automated, 1, (0)::bigint) OVER (ORDER BY automated.automated) AS above
            FROM unnest(decilog.threshold_grid()) threshold(threshold),
             LATERAL decilog.count_in_bins(threshold_stakes.volumes, decilog.probability_bin(threshold.threshold)) automated(automated)
           WHERE (automated.automated > 0)
           GROUP BY automated.automated
         )
  SELECT steps.threshold,
     steps.automated,
     COALESCE(sum(starts.stake) FILTER (WHERE (((starts.coverage * (total.total)::numeric) > (steps.above)::numeric) AND ((starts.coverage * (total.total)::numeric) <= (steps.automated)::numeric))), (0)::numeric) AS "coalesce"
    FROM steps,
     decilog.count_in_bins(threshold_stakes.volumes, 0) total(total),
     ( VALUES (0.05,0.02), (0.2,0.88), (0.7,0.1)) starts(coverage, stake)
   GROUP BY steps.threshold, steps.automated;
END;

COMMENT ON FUNCTION decilog.threshold_stakes(volumes numeric) IS 'The thresholds that differ in what they automate, and the part of alpha that each starts with.';

CREATE FUNCTION decilog.thresholds(question text, since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, projects text[] DEFAULT NULL::text[], model text DEFAULT NULL::text) RETURNS TABLE(project text, question_id text, model_served text, threshold double precision, automated bigint, automated_share double precision, labelled bigint, errors bigint, error_rate double precision, error_bound double precision, gaps bigint, question_name text, type text, section uuid)
    LANGUAGE sql STABLE
    SET jit TO 'off'
    BEGIN ATOMIC
 WITH samples AS (
          SELECT cells.section,
             array_agg(ROW(NULL::bigint, cells.bin, cells.floor_all, cells.labels, cells.errors, cells.gaps)::decilog.tested_labels) AS sample
            FROM ( SELECT random_labels.section,
                     decilog.probability_bin(random_labels.probability) AS bin,
                     random_labels.floor_all,
                     count(*) AS labels,
                     count(*) FILTER (WHERE (random_labels.answer_index <> random_labels.label_index)) AS errors,
                     (count(*) - count(random_labels.label_index)) AS gaps
                    FROM decilog.random_labels(thresholds.question, thresholds.since, thresholds.until, thresholds.projects, thresholds.model) random_labels(section, decision_id, place, probability, answer_index, label_index, brier, log_loss, floor_all, floor_own, uniform)
                   GROUP BY random_labels.section, (decilog.probability_bin(random_labels.probability)), random_labels.floor_all) cells
           GROUP BY cells.section
         )
  SELECT section_volumes.project,
     section_volumes.question_id,
     section_volumes.model_served,
     threshold.threshold,
     automated.automated,
     ((automated.automated)::double precision / (NULLIF(section_volumes.delivered, 0))::double precision),
     tally_threshold.labelled,
     tally_threshold.errors,
     ((tally_threshold.errors)::double precision / (NULLIF(tally_threshold.labelled, 0))::double precision),
     decilog.error_bound((tally_threshold.errors + tally_threshold.gaps), (tally_threshold.labelled + tally_threshold.gaps)) AS error_bound,
     tally_threshold.gaps,
     section_volumes.question_name,
     section_volumes.type,
     section_volumes.section
    FROM ((((decilog.section_volumes(thresholds.question, thresholds.since, thresholds.until, thresholds.projects, thresholds.model) section_volumes(section, project, question_name, question_id, type, model_served, decisions, delivered, answered, probabilities)
      LEFT JOIN samples USING (section))
      CROSS JOIN unnest(decilog.threshold_grid()) threshold(threshold))
      CROSS JOIN LATERAL decilog.count_in_bins(section_volumes.probabilities, decilog.probability_bin(threshold.threshold)) automated(automated))
      CROSS JOIN LATERAL decilog.tally_threshold(samples.sample, decilog.probability_bin(threshold.threshold), NULL::double precision) tally_threshold(labelled, errors, gaps, evidence))
   ORDER BY section_volumes.project, section_volumes.question_id, section_volumes.model_served, section_volumes.section, threshold.threshold;
END;

COMMENT ON FUNCTION decilog.thresholds(question text, since timestamp with time zone, until timestamp with time zone, projects text[], model text) IS 'For 20 fixed thresholds: the share of decisions at or above it, the errors among their random labels, and an upper bound.';

CREATE FUNCTION decilog.tombstones_reaching(call_ts timestamp with time zone, received_at timestamp with time zone, project text, external_ref text, tags jsonb, wording_hashes bytea[]) RETURNS TABLE(part text, tag_hash bytea, wording_hash bytea, kept_tags jsonb)
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT
         CASE
             WHEN (e.wording_hash IS NOT NULL) THEN 'decision'::text
             WHEN e.is_whole THEN 'all'::text
             ELSE 'item'::text
         END AS "case",
     e.tag_hash,
     e.wording_hash,
     e.kept_tags
    FROM ((( SELECT decilog.text_hash(tombstones_reaching.project) AS project_hash,
             decilog.text_hash(tombstones_reaching.external_ref) AS reference_hash,
             ARRAY( SELECT decilog.tag_hash(jsonb_each_text.key, jsonb_each_text.value) AS tag_hash
                    FROM jsonb_each_text(tombstones_reaching.tags) jsonb_each_text(key, value)) AS tag_hashes
          OFFSET 0) call
      CROSS JOIN LATERAL unnest(((ARRAY['\x'::bytea, call.project_hash, call.reference_hash] || call.tag_hashes) || tombstones_reaching.wording_hashes)) subject(subject))
      CROSS JOIN LATERAL ( SELECT erasures.erased_at,
             erasures.project_hash,
             erasures.reference_hash,
             erasures.tag_hash,
             erasures.wording_hash,
             erasures.kept_tags,
             (num_nonnulls(erasures.reference_hash, erasures.tag_hash, erasures.wording_hash) = 0) AS is_whole
            FROM decilog.erasures
           WHERE ((erasures.subject_hash = subject.subject) AND (erasures.before > tombstones_reaching.call_ts))
          OFFSET 0) e)
   WHERE (((e.project_hash IS NULL) OR (e.project_hash = call.project_hash)) AND ((e.reference_hash IS NULL) OR (e.reference_hash = call.reference_hash)) AND ((e.tag_hash IS NULL) OR (e.tag_hash = ANY (call.tag_hashes))) AND ((e.wording_hash IS NULL) OR (e.wording_hash = ANY (tombstones_reaching.wording_hashes))) AND ((NOT e.is_whole) OR (tombstones_reaching.received_at IS NULL) OR (tombstones_reaching.received_at < e.erased_at)));
END;

COMMENT ON FUNCTION decilog.tombstones_reaching(call_ts timestamp with time zone, received_at timestamp with time zone, project text, external_ref text, tags jsonb, wording_hashes bytea[]) IS 'The tombstones whose every condition a call meets, and the part of it that each erases.';

CREATE FUNCTION decilog.verdict_of(low double precision, high double precision, margin double precision) RETURNS text
    LANGUAGE sql IMMUTABLE
    RETURN CASE WHEN (low > (0)::double precision) THEN 'better'::text WHEN (high < (- margin)) THEN 'worse'::text WHEN (low >= (- margin)) THEN 'no_worse'::text ELSE 'needs_labels'::text END;

COMMENT ON FUNCTION decilog.verdict_of(low double precision, high double precision, margin double precision) IS 'What bounds on a difference in accuracy prove.';

CREATE FUNCTION decilog.version_key(project text, name text, family text, type text, template uuid) RETURNS uuid
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN decilog.key_of((ROW(project, (family IS NULL), COALESCE(family, name), type, template))::text);

COMMENT ON FUNCTION decilog.version_key(project text, name text, family text, type text, template uuid) IS 'What a pooled id is made of. A dynamic question has no template.';

CREATE FUNCTION decilog.wanted_series(project text, question_id text, question_name text, type text, model_alias text, model_served text, place integer, ts timestamp with time zone) RETURNS decilog.wanted_series
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ROW(project, question_id, question_name, type, model_alias, model_served, place, ts);

COMMENT ON FUNCTION decilog.wanted_series(project text, question_id text, question_name text, type text, model_alias text, model_served text, place integer, ts timestamp with time zone) IS 'A series that a batch has decisions of, with the position and the time of the first.';

CREATE FUNCTION decilog.watched_counts(type text, w decilog.drift_window) RETURNS TABLE(subject text, mark double precision, count double precision, size double precision)
    LANGUAGE sql STABLE
    BEGIN ATOMIC
 SELECT 'refusal'::text,
     0,
     ((watched_counts.w).delivered - (watched_counts.w).answered),
     (watched_counts.w).delivered AS delivered
 UNION ALL
  SELECT 'answer'::text,
     bins.bin,
     bins.count,
     (watched_counts.w).answered AS answered
    FROM decilog.bins((watched_counts.w).answers) bins(bin, count)
 UNION ALL
  SELECT 'level'::text,
     level.level,
     sum(bins.count) AS sum,
     (watched_counts.w).answered AS answered
    FROM decilog.bins((watched_counts.w).answers) bins(bin, count),
     LATERAL generate_series(1, bins.bin) level(level)
   WHERE (watched_counts.type = 'score'::text)
   GROUP BY level.level
 UNION ALL
  SELECT 'probability'::text,
     edge.edge,
     COALESCE(sum(bins.count) FILTER (WHERE (decilog.bin_floor(bins.bin) >= edge.edge)), (0)::numeric) AS "coalesce",
     (watched_counts.w).answered AS answered
    FROM unnest('{0.1,0.2,0.3,0.4,0.5,0.55,0.6,0.65,0.7,0.75,0.8,0.85,0.9,0.93,0.95,0.97,0.98,0.99}'::double precision[]) edge(edge),
     decilog.bins((watched_counts.w).probabilities) bins(bin, count)
   GROUP BY edge.edge;
END;

COMMENT ON FUNCTION decilog.watched_counts(type text, w decilog.drift_window) IS 'How many decisions of a window were refused, gave each answer, or reached each level and probability.';

CREATE FUNCTION decilog.with_reach(pending decilog.outcomes[], candidates decilog.labellable[]) RETURNS decilog.outcomes[]
    LANGUAGE plpgsql STABLE
    AS $$
begin
  if candidates = '{}' and not exists (select from unnest(pending) where reached <> '{}')
    or not exists (select from unnest(pending) where decision_id is null) then return pending; end if;
  return array(
    with sent as materialized (
      select place, pending_one as outcome, (pending_one).project, (pending_one).external_ref, (pending_one).question,
        (pending_one).observed_at, (pending_one).decision_id is null as by_reference
      from (select unnest(pending) as pending_one, generate_subscripts(pending, 1) as place) numbered
    ), decided as materialized (
      select row_number() over (order by decision_id) as turn, decision_id, ts, series_id, project, external_ref, state_hash,
        question_name, model_served
      from unnest(candidates) where delivered
    ), spelt as materialized (
      select series_id, question, version from (select distinct series_id from decided) s, spellings_of(series_id)
    ), named as materialized (
      select dense_rank() over (order by project, external_ref, question, question_name, version, model_served) as lane,
        project, external_ref, question, question_name, turn, ts
      from decided join spelt using (series_id)
      where (project, external_ref, question) in (select project, external_ref, question from sent where by_reference)
    ), timeline as (
      select lane, question_name, ts, turn, null::integer as place from named
      union all
      select lane, question_name, observed_at, null, place
      from sent join (select distinct lane, project, external_ref, question, question_name from named) lanes
        using (project, external_ref, question)
      where by_reference
    ), nearest as (
      select place, question_name, max(turn) over (partition by lane order by ts) as before, min(turn) over (partition by lane) as first
      from timeline
    ), chosen as (
      select place, decision_id, before is not null as is_before, state_hash is distinct from first_value(state_hash) over (
        partition by place, nearest.question_name order by before desc nulls last, first
      ) as is_borrowed
      from nearest join decided on turn = coalesce(before, first) where place is not null
    ), reach as (
      select place, array_agg(decision_id order by decision_id) as reached,
        array_agg(decision_id order by decision_id) filter (where is_borrowed) as borrowed
      from chosen where is_before or not is_borrowed group by place
    )
    select jsonb_populate_record(outcome, jsonb_build_object('reached', coalesce(reached, '{}'), 'borrowed', coalesce(borrowed, '{}')))
    from sent left join reach using (place) order by place
  );
end $$;

COMMENT ON FUNCTION decilog.with_reach(pending decilog.outcomes[], candidates decilog.labellable[]) IS 'The outcomes, each with the decisions that its reference leads to among the candidates.';

CREATE FUNCTION decilog.withdraw_outcome(of_project text, id text) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    AS $$
declare
  withdrawn outcomes;
begin
  perform lock_records(exclusive => false), lock_labels();
  delete from outcomes where (project, outcome_id) = (of_project, id)
  returning decision_id, external_ref into withdrawn.decision_id, withdrawn.external_ref;
  if not found then return false; end if;
  perform relabel(array[withdrawn.decision_id], array[withdrawn.external_ref]);
  return true;
end $$;

COMMENT ON FUNCTION decilog.withdraw_outcome(of_project text, id text) IS 'Removes an outcome as if it had never been sent, and says whether there was one.';

CREATE FUNCTION decilog.without_erased(records json, entries json) RETURNS json
    LANGUAGE plpgsql STABLE
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET enable_nestloop TO 'off'
    AS $$
declare
  decision_ids uuid[] := ids_in(entries, 'decision');
begin
  return (
    select coalesce(json_agg(case
      when call.part = 'item' then (
        spooled::jsonb - '{external_ref,state_hash,upstream_request_id,asked,actions,audits,questions}'::text[] || jsonb_build_object(
          'decisions', '[]'::jsonb, 'tags', only_tags(tags, call.kept_tags),
          'tags_erased', tags_erased or loses_tags(tags, call.kept_tags))
      )::json
      when thinned.ids is not null then (
        spooled::jsonb - 'questions' || jsonb_build_object('decisions', array(
          select entry from entries_in(json_populate_record(null::spooled_call, spooled)) where decision_id <> all (thinned.ids)
        ))
      )::json
      else spooled end), '[]')
    from json_array_elements(records) spooled
    cross join json_to_record(spooled) as (request_id uuid, tags jsonb, tags_erased boolean)
    left join json_to_recordset(entries) as call (id uuid, part text, kept_tags text[]) on call.id = request_id
    left join (select request_of(id) as call_id, array_agg(id) as ids from unnest(decision_ids) id group by 1) thinned
      on thinned.call_id = request_id
    where call.part is distinct from 'all'
  );
end $$;

COMMENT ON FUNCTION decilog.without_erased(records json, entries json) IS 'Spooled records as they would be, had they been stored before the erasure.';

CREATE FUNCTION decilog.without_erased_outcomes(incoming decilog.outcomes[]) RETURNS decilog.outcomes[]
    LANGUAGE sql STABLE
    RETURN ARRAY(SELECT CASE WHEN (part.part IS NULL) THEN o.* ELSE jsonb_populate_record(o.*, '{"external_ref": null}'::jsonb) END AS jsonb_populate_record FROM unnest(without_erased_outcomes.incoming) o(project, outcome_id, decision_id, external_ref, question, label, source, observed_at, received_at, arrival, content_hash, reached, borrowed, settled_at), LATERAL decilog.erased_part_of_outcome(o.project, o.decision_id, o.external_ref, o.observed_at, o.label) part(part) WHERE (part.part IS DISTINCT FROM 'all'::text));

COMMENT ON FUNCTION decilog.without_erased_outcomes(incoming decilog.outcomes[]) IS 'New outcomes without what has been erased since they were observed.';

CREATE FUNCTION decilog.write_batch(records json, definitions json) RETURNS integer
    LANGUAGE plpgsql
    SET search_path TO 'decilog'
    SET jit TO 'off'
    SET work_mem TO '64MB'
    AS $$
declare
  batch spooled_call[];
  remains json;
  has record;
  new_calls spooled_call[];
  decisions decision_fact[];
  request_ids uuid[];
  external_refs text[];
begin
  perform lock_records(exclusive => false);
  batch := read_batch(records);
  remains := obey_tombstones(records, definitions, (batch[1]).request_id);
  if remains is not null then
    records := remains;
    batch := read_batch(records);
  end if;
  select count(failure_reason) > 0 as failures, count(audits) > 0 as audits, count(shadow_of) > 0 as shadows
  into has from unnest(batch);

  if has.failures then perform store_failures(batch); end if;
  new_calls := store_calls(batch);
  decisions := decisions_in(new_calls, definitions);
  perform store_decisions(decisions);
  if has.audits then perform store_audits(new_calls); end if;
  if has.shadows then perform store_shadows(records); end if;

  -- Every writer wants the same few rows from here on, so these steps come last.
  perform note_models(new_calls);
  perform add_calls(array(select c from facts_of_spooled(new_calls) c), 1);
  perform add_decisions(decisions, 1);
  perform lock_labels();
  select array_agg(request_id order by request_id), array_remove(array_agg(external_ref), null) into request_ids, external_refs
  from unnest(new_calls) c where cardinality(c.decisions) > 0 and shadow_of is null;
  if request_ids is not null then
    perform meet_early_outcomes(request_ids, external_refs);
    perform note_arrival(request_ids);
  end if;
  return cardinality(decisions);
end $$;

COMMENT ON FUNCTION decilog.write_batch(records json, definitions json) IS 'Stores the records that are new, with their summaries, and returns how many decisions that was.';

CREATE VIEW decilog.answers AS
 SELECT decision_details.decision_id,
    decision_details.request_id,
    decision_details.ts,
    decision_details.project,
    decision_details.upstream,
    decision_details.format,
    decision_details.question_id,
    decision_details.question_name,
    decision_details.type,
    decision_details.model_requested,
    decision_details.model_served,
    decision_details.probabilities,
    decision_details.refusal,
    decision_details.latency_ms,
    decision_details.cost_usd,
    decision_details.tags,
    decision_details.external_ref,
    decision_details.state_hash,
    decision_details.answer,
    decision_details.probability,
    decision_details.outcome,
    decision_details.correct,
    decision_details.delivered,
    decision_details.answer_index,
    decision_details.outcome_index,
    decision_details.action
   FROM decilog.decision_details
  WHERE (decision_details.delivered IS NOT FALSE);

COMMENT ON VIEW decilog.answers IS 'The decisions that reached the app, each with its likeliest answer and its true label.';

COMMENT ON COLUMN decilog.answers.decision_id IS 'The request id with the question''s position, from 1, in its last 16 bits.';

COMMENT ON COLUMN decilog.answers.request_id IS 'A UUIDv7 whose last 16 bits are zero.';

COMMENT ON COLUMN decilog.answers.ts IS 'When the call arrived.';

COMMENT ON COLUMN decilog.answers.project IS 'The project of the key that made the call.';

COMMENT ON COLUMN decilog.answers.upstream IS 'The upstream''s name in the config, or in-process.';

COMMENT ON COLUMN decilog.answers.format IS 'The wire format the call was read in.';

COMMENT ON COLUMN decilog.answers.question_id IS 'The hash of the wording; see questions.';

COMMENT ON COLUMN decilog.answers.question_name IS 'The name the caller gave the question.';

COMMENT ON COLUMN decilog.answers.type IS 'noul, choice or score.';

COMMENT ON COLUMN decilog.answers.model_requested IS 'The model the call asked for.';

COMMENT ON COLUMN decilog.answers.model_served IS 'The model the reply named.';

COMMENT ON COLUMN decilog.answers.probabilities IS 'As received: {p} for a noul, else one for each option or level. Null for a refusal.';

COMMENT ON COLUMN decilog.answers.refusal IS 'The model declined to answer.';

COMMENT ON COLUMN decilog.answers.latency_ms IS 'From sending to the upstream until its last byte.';

COMMENT ON COLUMN decilog.answers.cost_usd IS 'The call''s cost split equally over the questions asked. For totals, use requests.';

COMMENT ON COLUMN decilog.answers.tags IS 'From X-Trimset-Tags; {} if none.';

COMMENT ON COLUMN decilog.answers.external_ref IS 'From X-Trimset-External-Ref.';

COMMENT ON COLUMN decilog.answers.state_hash IS 'A keyed hash of the state, equal for equal states within a project.';

COMMENT ON COLUMN decilog.answers.answer IS 'The likeliest option, true or false, or the level''s index. Null for a refusal.';

COMMENT ON COLUMN decilog.answers.probability IS 'The likeliest answer''s share after renormalising.';

COMMENT ON COLUMN decilog.answers.outcome IS 'The true label, in the same form as answer.';

COMMENT ON COLUMN decilog.answers.correct IS 'Whether answer and outcome are the same option. Null without both.';

COMMENT ON COLUMN decilog.answers.delivered IS 'False when the client left before the reply.';

COMMENT ON COLUMN decilog.answers.answer_index IS 'The likeliest option or level, from 0. For a noul, 0 is true.';

COMMENT ON COLUMN decilog.answers.outcome_index IS 'The true label, in the same form as answer_index.';

COMMENT ON COLUMN decilog.answers.action IS 'What the gate told the app: auto, audit or review. Null without a gate.';

CREATE TABLE decilog.arrivals (
    arrival bigint NOT NULL,
    written_at timestamp with time zone DEFAULT now() NOT NULL,
    request_ids uuid[] NOT NULL
);
ALTER TABLE ONLY decilog.arrivals ALTER COLUMN request_ids SET STORAGE EXTERNAL;

COMMENT ON TABLE decilog.arrivals IS 'The calls with decisions that each batch of the last minutes stored, in the order of their commits.';

ALTER TABLE decilog.arrivals ALTER COLUMN arrival ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME decilog.arrivals_arrival_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

ALTER TABLE decilog.draws ALTER COLUMN place ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME decilog.draws_place_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE decilog.erased_ids (
    id uuid NOT NULL,
    erased_at timestamp with time zone DEFAULT now() NOT NULL,
    part text NOT NULL,
    kept_tags text[],
    reference_hash bytea
);

COMMENT ON TABLE decilog.erased_ids IS 'The calls and decisions that were erased, so that a late outcome, a retry or a move cannot undo it.';

COMMENT ON COLUMN decilog.erased_ids.part IS 'all of a call, the item of a call (its amounts stay), or one decision.';

COMMENT ON COLUMN decilog.erased_ids.kept_tags IS 'The keys of the tags that stay on an item.';

COMMENT ON COLUMN decilog.erased_ids.reference_hash IS 'A hash of the project and the reference that the call had.';

CREATE TABLE decilog.migrations (
    name text NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL,
    compatible boolean DEFAULT false NOT NULL
);

COMMENT ON TABLE decilog.migrations IS 'The migrations applied to this schema.';

COMMENT ON COLUMN decilog.migrations.compatible IS 'A release that does not know this migration may still write.';

CREATE VIEW decilog.model_changes AS
 SELECT sightings.ts,
    sightings.project,
    sightings.upstream,
    sightings.model_requested,
    sightings.previous_model,
    sightings.model_served
   FROM ( SELECT model_sightings.first_seen AS ts,
            model_sightings.project,
            model_sightings.upstream,
            model_sightings.model_alias AS model_requested,
            lag(model_sightings.model_served) OVER (PARTITION BY model_sightings.project, model_sightings.upstream, model_sightings.model_alias ORDER BY model_sightings.first_seen, model_sightings.model_served) AS previous_model,
            model_sightings.model_served
           FROM decilog.model_sightings) sightings
  WHERE (sightings.previous_model IS NOT NULL);

COMMENT ON VIEW decilog.model_changes IS 'One row for each model after the first to answer a requested name.';

COMMENT ON COLUMN decilog.model_changes.ts IS 'When model_served first answered.';

COMMENT ON COLUMN decilog.model_changes.project IS 'The project of the key that made the call.';

COMMENT ON COLUMN decilog.model_changes.upstream IS 'The upstream''s name in the config, or in-process.';

COMMENT ON COLUMN decilog.model_changes.model_requested IS 'The name as sent: empty if absent, the part before @ if in-process.';

COMMENT ON COLUMN decilog.model_changes.previous_model IS 'The model first seen before this one.';

COMMENT ON COLUMN decilog.model_changes.model_served IS 'The model the reply named.';

ALTER TABLE decilog.outcomes ALTER COLUMN arrival ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME decilog.outcomes_arrival_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE decilog.pool_hours (
    ts timestamp with time zone NOT NULL,
    pool_id uuid NOT NULL,
    decisions bigint NOT NULL,
    delivered bigint NOT NULL,
    refusals bigint NOT NULL,
    unpriced bigint NOT NULL,
    cost_usd double precision NOT NULL,
    probabilities numeric NOT NULL,
    answers numeric NOT NULL
)
WITH (fillfactor='70');

COMMENT ON TABLE decilog.pool_hours IS 'decision_hours summed over each pool, so that reading costs the same however many wordings there are.';

CREATE TABLE decilog.routines (
    version text NOT NULL,
    hash text NOT NULL,
    names jsonb NOT NULL
);

COMMENT ON TABLE decilog.routines IS 'One row: the release whose views and functions are installed, and their names.';

ALTER TABLE decilog.series ALTER COLUMN series_id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME decilog.series_series_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE VIEW decilog.served_models AS
 SELECT model_sightings.project,
    model_sightings.upstream,
    model_sightings.model_alias AS model_requested,
    model_sightings.model_served,
    model_sightings.first_seen,
    model_sightings.last_seen,
    (row_number() OVER (PARTITION BY model_sightings.project, model_sightings.upstream, model_sightings.model_alias ORDER BY model_sightings.last_seen DESC, model_sightings.first_seen DESC) = 1) AS serves_now
   FROM decilog.model_sightings;

COMMENT ON VIEW decilog.served_models IS 'Each model that has answered a requested name.';

COMMENT ON COLUMN decilog.served_models.project IS 'The project of the key that made the call.';

COMMENT ON COLUMN decilog.served_models.upstream IS 'The upstream''s name in the config, or in-process.';

COMMENT ON COLUMN decilog.served_models.model_requested IS 'The name as sent: empty if absent, the part before @ if in-process.';

COMMENT ON COLUMN decilog.served_models.model_served IS 'The model the reply named.';

COMMENT ON COLUMN decilog.served_models.first_seen IS 'When it first answered that name.';

COMMENT ON COLUMN decilog.served_models.last_seen IS 'When it last answered that name.';

COMMENT ON COLUMN decilog.served_models.serves_now IS 'It gave the latest answer, as an older model does again after a rollback.';

CREATE TABLE decilog.set_aside (
    request_id uuid NOT NULL,
    set_aside_at timestamp with time zone DEFAULT now() NOT NULL,
    error text NOT NULL,
    record text NOT NULL,
    definitions text
);
ALTER TABLE ONLY decilog.set_aside ALTER COLUMN error SET STATISTICS 0;
ALTER TABLE ONLY decilog.set_aside ALTER COLUMN record SET STATISTICS 0;
ALTER TABLE ONLY decilog.set_aside ALTER COLUMN definitions SET STATISTICS 0;

COMMENT ON TABLE decilog.set_aside IS 'Records that Postgres refused, kept as spooled so that they can be replayed.';

CREATE TABLE decilog.settings (
    name text NOT NULL,
    value text NOT NULL
);

COMMENT ON TABLE decilog.settings IS 'What replicas must agree on, and when upkeep last ran.';

CREATE VIEW decilog.shadow_answers AS
 SELECT r.decision_id,
    r.shadow_id AS request_id,
    r.ts,
    s.project,
    s.question_name,
    r.candidate AS model_served,
    decilog.probabilities_of(r.probabilities) AS probabilities,
    (r.probabilities IS NULL) AS refusal,
    decilog.answer_text(s.type, q.definition, r.answer_index) AS answer,
    r.probability,
    (r.answer_index = l.label_index) AS correct
   FROM (((decilog.shadow_rows r
     JOIN decilog.series s USING (series_id))
     LEFT JOIN decilog.questions q USING (question_id))
     LEFT JOIN decilog.labels l USING (decision_id))
  WHERE (NOT r.failed);

COMMENT ON VIEW decilog.shadow_answers IS 'What candidates answered to the questions of the app''s decisions.';

COMMENT ON COLUMN decilog.shadow_answers.decision_id IS 'The app''s decision.';

COMMENT ON COLUMN decilog.shadow_answers.request_id IS 'The shadow call.';

COMMENT ON COLUMN decilog.shadow_answers.ts IS 'When the call arrived.';

COMMENT ON COLUMN decilog.shadow_answers.project IS 'The project of the key that made the call.';

COMMENT ON COLUMN decilog.shadow_answers.question_name IS 'The name the caller gave the question.';

COMMENT ON COLUMN decilog.shadow_answers.model_served IS 'The candidate, as its reply named it.';

COMMENT ON COLUMN decilog.shadow_answers.probabilities IS 'As received: {p} for a noul, else one for each option or level. Null for a refusal.';

COMMENT ON COLUMN decilog.shadow_answers.refusal IS 'The model declined to answer.';

COMMENT ON COLUMN decilog.shadow_answers.answer IS 'The likeliest option, true or false, or the level''s index. Null for a refusal.';

COMMENT ON COLUMN decilog.shadow_answers.probability IS 'The likeliest answer''s share after renormalising.';

COMMENT ON COLUMN decilog.shadow_answers.correct IS 'Whether the answer is the label of the app''s decision. Null without both.';

ALTER TABLE ONLY decilog.arrivals
    ADD CONSTRAINT arrivals_pkey PRIMARY KEY (arrival);

ALTER TABLE ONLY decilog.decision_hours
    ADD CONSTRAINT decision_hours_pkey PRIMARY KEY (series_id, ts);

ALTER TABLE ONLY decilog.draws
    ADD CONSTRAINT draws_decision_id_is_audit_scope_against_key UNIQUE NULLS NOT DISTINCT (decision_id, is_audit, scope, against);

ALTER TABLE ONLY decilog.draws
    ADD CONSTRAINT draws_pkey PRIMARY KEY (place);

ALTER TABLE ONLY decilog.erased_ids
    ADD CONSTRAINT erased_ids_pkey PRIMARY KEY (id);

ALTER TABLE ONLY decilog.erasures
    ADD CONSTRAINT erasures_pkey PRIMARY KEY (erasure_id);

ALTER TABLE ONLY decilog.error_counts
    ADD CONSTRAINT error_counts_pkey PRIMARY KEY (count_id);

ALTER TABLE ONLY decilog.failure_rows
    ADD CONSTRAINT failure_rows_pkey PRIMARY KEY (request_id);

ALTER TABLE ONLY decilog.labels
    ADD CONSTRAINT labels_pkey PRIMARY KEY (decision_id);

ALTER TABLE ONLY decilog.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (name);

ALTER TABLE ONLY decilog.model_sightings
    ADD CONSTRAINT model_sightings_pkey PRIMARY KEY (project, upstream, model_alias, model_served);

ALTER TABLE ONLY decilog.outcomes
    ADD CONSTRAINT outcomes_pkey PRIMARY KEY (project, outcome_id);

ALTER TABLE ONLY decilog.pool_hours
    ADD CONSTRAINT pool_hours_pkey PRIMARY KEY (pool_id, ts);

ALTER TABLE ONLY decilog.pools
    ADD CONSTRAINT pools_pkey PRIMARY KEY (pool_id);

ALTER TABLE ONLY decilog.question_names
    ADD CONSTRAINT question_names_pkey PRIMARY KEY (question_name, project);

ALTER TABLE ONLY decilog.questions
    ADD CONSTRAINT questions_pkey PRIMARY KEY (question_id);

ALTER TABLE ONLY decilog.request_hours
    ADD CONSTRAINT request_hours_ts_project_upstream_model_served_key_name_key UNIQUE NULLS NOT DISTINCT (ts, project, upstream, model_served, key_name);

ALTER TABLE ONLY decilog.request_rows
    ADD CONSTRAINT request_rows_pkey PRIMARY KEY (request_id, ts);

ALTER TABLE ONLY decilog.series
    ADD CONSTRAINT series_pkey PRIMARY KEY (series_id);

ALTER TABLE ONLY decilog.series
    ADD CONSTRAINT series_question_id_fingerprint_key UNIQUE (question_id, fingerprint);

ALTER TABLE ONLY decilog.set_aside
    ADD CONSTRAINT set_aside_pkey PRIMARY KEY (request_id);

ALTER TABLE ONLY decilog.settings
    ADD CONSTRAINT settings_pkey PRIMARY KEY (name);

ALTER TABLE ONLY decilog.shadow_budgets
    ADD CONSTRAINT shadow_budgets_pkey PRIMARY KEY (project, upstream, model);

ALTER TABLE ONLY decilog.shadow_rows
    ADD CONSTRAINT shadow_rows_pkey PRIMARY KEY (decision_id, shadow_id);

ALTER TABLE ONLY decilog.tag_days
    ADD CONSTRAINT tag_days_pkey PRIMARY KEY (tag_key, tag_value, ts, project, tags_erased);

CREATE INDEX decision_hours_ts_idx ON decilog.decision_hours USING btree (ts);

CREATE INDEX decision_rows_decision_id_idx ON ONLY decilog.decision_rows USING btree (decision_id);

CREATE INDEX decision_rows_series_id_ts_idx ON ONLY decilog.decision_rows USING btree (series_id, ts);

CREATE INDEX decision_rows_ts_idx ON ONLY decilog.decision_rows USING btree (ts);

CREATE INDEX draws_leased_until_idx ON decilog.draws USING btree (leased_until) WHERE (leased_until IS NOT NULL);

CREATE INDEX draws_series_id_ts_idx ON decilog.draws USING btree (series_id, ts);

CREATE INDEX erased_ids_reference_hash_idx ON decilog.erased_ids USING btree (reference_hash) WHERE (reference_hash IS NOT NULL);

CREATE INDEX erasures_before_idx ON decilog.erasures USING btree (before);

CREATE INDEX erasures_before_idx1 ON decilog.erasures USING btree (before) WHERE (wording_hash IS NOT NULL);

CREATE INDEX erasures_subject_hash_before_idx ON decilog.erasures USING btree (subject_hash, before);

CREATE INDEX error_counts_ts_idx ON decilog.error_counts USING btree (ts);

CREATE INDEX failure_rows_external_ref_idx ON decilog.failure_rows USING btree (external_ref) WHERE (external_ref IS NOT NULL);

CREATE INDEX failure_rows_tags_idx ON decilog.failure_rows USING gin (tags jsonb_path_ops) WITH (gin_pending_list_limit='512') WHERE (tags IS NOT NULL);

CREATE INDEX failure_rows_ts_idx ON decilog.failure_rows USING btree (ts);

CREATE INDEX labels_series_id_ts_idx ON decilog.labels USING btree (series_id, ts);

CREATE INDEX labels_series_id_ts_idx1 ON decilog.labels USING btree (series_id, ts) WHERE is_random;

CREATE INDEX outcomes_decision_id_idx ON decilog.outcomes USING btree (decision_id) WHERE (decision_id IS NOT NULL);

CREATE INDEX outcomes_external_ref_settled_at_idx ON decilog.outcomes USING btree (external_ref, settled_at) WHERE (external_ref IS NOT NULL);

CREATE INDEX outcomes_received_at_idx ON decilog.outcomes USING btree (received_at);

CREATE INDEX pool_hours_ts_idx ON decilog.pool_hours USING btree (ts);

CREATE INDEX pools_family_project_idx ON decilog.pools USING btree (family, project);

CREATE INDEX question_names_family_project_has_kin_first_asked_idx ON decilog.question_names USING btree (family, project, has_kin, first_asked) WHERE (family IS NOT NULL);

CREATE INDEX question_names_family_project_idx ON decilog.question_names USING btree (family, project) WHERE in_dynamic_family;

CREATE INDEX question_names_family_project_idx1 ON decilog.question_names USING btree (family, project) WHERE (is_dynamic OR (is_fleeting AND (wordings >= 3)));

CREATE INDEX question_names_question_name_idx ON decilog.question_names USING btree (question_name) WHERE (is_fleeting OR ((wordings > 20) AND (NOT is_dynamic)));

CREATE INDEX question_names_question_name_idx1 ON decilog.question_names USING btree (question_name) WHERE is_stale;

CREATE INDEX request_rows_external_ref_ts_idx ON ONLY decilog.request_rows USING btree (external_ref, ts) WHERE (external_ref IS NOT NULL);

CREATE INDEX request_rows_tags_idx ON ONLY decilog.request_rows USING gin (tags jsonb_path_ops) WITH (gin_pending_list_limit='512') WHERE (tags IS NOT NULL);

CREATE INDEX request_rows_ts_idx ON ONLY decilog.request_rows USING btree (ts);

CREATE INDEX series_pool_id_series_id_idx ON decilog.series USING btree (pool_id, series_id);

CREATE INDEX series_question_name_pool_id_idx ON decilog.series USING btree (question_name, pool_id);

CREATE INDEX series_series_id_idx ON decilog.series USING btree (series_id) WHERE (NOT is_sorted);

CREATE INDEX series_template_idx ON decilog.series USING btree (template) WHERE (template IS NOT NULL);

CREATE INDEX shadow_rows_series_id_ts_idx ON decilog.shadow_rows USING btree (series_id, ts);

CREATE INDEX tag_days_tag_key_ts_idx ON decilog.tag_days USING btree (tag_key, ts);

ALTER TABLE decilog.erased_ids ENABLE ROW LEVEL SECURITY;

ALTER TABLE decilog.erasures ENABLE ROW LEVEL SECURITY;

CREATE POLICY writers_only ON decilog.erased_ids USING (has_table_privilege('decilog.erased_ids'::text, 'insert'::text));

CREATE POLICY writers_only ON decilog.erasures USING (has_table_privilege('decilog.erasures'::text, 'insert'::text));
