// Grafana expands its macros after its variables, inside quotes too. So no variable holds text that a caller chose:
// a question and a model go by the hex of their names, and a tag's key has no $ in it.
const quoted = (variable: string): string => `\${${variable}:sqlstring}`;
const inHex = (column: string): string => `encode(convert_to(coalesce(${column}, ''), 'UTF8'), 'hex')`;
const fromHex = (variable: string): string => `convert_from(decode(${quoted(variable)}, 'hex'), 'UTF8')`;

const PROJECT = quoted("project");
const SINCE_UNTIL = "since => $__timeFrom(), until => $__timeTo()";
const PERIOD = `${SINCE_UNTIL}, projects => array[${PROJECT}]`;
const STEPS = `${PERIOD}, step => $__interval_ms * interval '1 millisecond'`;
const QUESTION = fromHex("question");
const OF_MODEL = `${QUESTION}, ${PERIOD}, model => nullif(${fromHex("model")}, '')`;
const OF_WORDING = `question_id = ${quoted("wording")}`;
const COMPARISONS = `decilog.compare(${QUESTION}, ${PERIOD}, latest_only => true)`;

const MODEL = "coalesce(model_served, 'unknown')";
const GAPS = `sum(unpriced_calls) as "Unpriced calls", sum(unread_calls) as "Unread calls"`;
const MONEY = `sum(calls) as "Calls", sum(cost_usd) as "Cost", ${GAPS}`;
const BIN = "to_char(low, 'FM0.00') as \"Probability from\"";
const CHANGES = `decilog.model_changes where project = ${PROJECT} and ts >= $__timeFrom() and ts < $__timeTo()`;

export const VARIABLES = {
  project: `select project from decilog.request_totals(${SINCE_UNTIL})
union select project from decilog.error_totals(${SINCE_UNTIL}) order by 1`,
  question: `select ${inHex("question")} as __value, question as __text from decilog.question_list(${PERIOD}, max_rows => 500)`,
  wording: `select question_id as __value,
  concat_ws(' ', to_char(first_seen, 'YYYY-MM-DD'), case when dynamic then 'pooled' else left(wording, 60) end) as __text
from decilog.question_wordings(${QUESTION}, array[${PROJECT}]) order by last_seen desc limit 100`,
  model: `select ${inHex("model_served")} as __value, ${MODEL} as __text
from decilog.question_totals(${QUESTION}, ${PERIOD}) where ${OF_WORDING} order by decisions desc limit 100`,
  tag: `select name from decilog.tag_names(${PERIOD}) order by 1`,
};

// Grafana reads an annotation's text as HTML.
export const MODEL_CHANGE_NOTES = `select ts as time,
  replace(replace(format('%s: %s to %s', model_requested, previous_model, model_served), '&', '&amp;'), '<', '&lt;') as text
from ${CHANGES} order by ts desc limit 100`;

export const TOTALS = `select ${MONEY} from decilog.request_totals(${PERIOD})`;

export const DECISION_COUNT = `select sum(decisions) as "Decisions" from decilog.question_totals(${PERIOD})`;

export const CALLS_OVER_TIME = `select ts as time, ${MODEL} as metric, sum(calls) as value
from decilog.request_totals(${STEPS}) group by 1, 2 order by 1`;

export const COST_OVER_TIME = `select ts as time, ${MODEL} as metric, sum(cost_usd) as value
from decilog.request_totals(${STEPS}) where cost_usd is not null group by 1, 2 order by 1`;

export const UNPRICED_OVER_TIME = `select ts as time, ${GAPS}
from decilog.request_totals(${STEPS}) group by 1 order by 1`;

export const BY_MODEL = `select ${MODEL} as "Model", ${MONEY}
from decilog.request_totals(${PERIOD}) group by 1 order by 3 desc nulls last, 2 desc`;

export const BY_QUESTION = `select question as "Question", wordings as "Wordings", decisions as "Decisions",
  cost_usd as "Cost", unpriced_decisions as "Unpriced decisions"
from decilog.question_list(${PERIOD}, max_rows => 100)`;

export const BY_TAG = `select coalesce(value, '(' || part || ')') as "Value", ${MONEY}
from decilog.tag_totals(${quoted("tag")}, ${PERIOD}, max_rows => 100)
group by value, part order by value is not null, 3 desc nulls last, 2 desc`;

export const FAILURES_OVER_TIME = `select ts as time, concat_ws(' ', upstream, reason, nullif(code, 0)) as metric, sum(calls) as value
from decilog.error_totals(${STEPS}) group by 1, 2 order by 1`;

export const FAILURES_BY_CODE = `select upstream as "Upstream", reason as "Reason", nullif(code, 0) as "Code", sum(calls) as "Calls"
from decilog.error_totals(${PERIOD}) group by 1, 2, 3 order by 4 desc limit 100`;

export const FAILURES_BY_TAG = `select name as "Tag", value as "Value", calls as "Calls"
from decilog.failure_tags(${PERIOD}, max_rows => 100)`;

export const MODEL_CHANGES = `select ts as "First seen", upstream as "Upstream", model_requested as "Requested",
  previous_model as "Was", model_served as "Now"
from ${CHANGES} order by ts desc limit 100`;

export const DRIFT = `select coalesce(question_name, question_id) as "Question", model_requested as "Requested",
  shifted as "Shifted", what as "What moved", recent_decisions as "Last 24 hours", baseline_decisions as "7 days before"
from decilog.drift(until => $__timeTo(), projects => array[${PROJECT}])
order by shifted desc nulls last, recent_decisions desc limit 100`;

export const QUALITY = `select left(question_id, 10) as "Wording", ${MODEL} as "Model", decisions as "Decisions",
  refusals as "Refusals", labelled as "Labels", random_labels as "Random labels", accuracy as "Accuracy",
  accuracy_low as "Accuracy at least", accuracy_high as "Accuracy at most", brier as "Brier score", log_loss as "Log loss", ece as "ECE"
from decilog.question_quality(${QUESTION}, ${PERIOD})`;

export const ANSWER_MIX = `with mix as (select * from decilog.answer_mix(${QUESTION}, ${STEPS})),
commonest as (select answer from mix group by 1 order by sum(decisions) desc limit 12)
select ts as time, coalesce(commonest.answer, '(other)') as metric, sum(decisions) as value
from mix left join commonest using (answer) group by 1, 2 order by 1`;

export const HISTOGRAM = `select ${BIN}, decisions as "Decisions"
from decilog.probability_histogram(${OF_MODEL}) where ${OF_WORDING} order by low`;

export const CALIBRATION = `select ${BIN}, mean_probability as "Stated probability", accuracy as "Accuracy"
from decilog.reliability(${OF_MODEL}) where ${OF_WORDING} order by low`;

export const THRESHOLDS = `select threshold as "Threshold", automated_share as "Automated", labelled as "Random labels",
  error_rate as "Error rate", error_bound as "Error bound"
from decilog.thresholds(${OF_MODEL}) where ${OF_WORDING} order by threshold`;

export const VERDICTS = `select summary as "Advice", verdict as "Verdict", pairs as "Pairs", agreement as "Agreement",
  monthly_difference_usd as "Monthly difference"
from ${COMPARISONS}`;

export const SIDES = `select concat(candidate, ' against ', model) as "Comparison", side.name as "Model",
  cost_per_thousand_usd as "Cost of 1,000", unpriced_share as "Unpriced", latency_p50_ms as "Median ms",
  latency_p95_ms as "p95 ms", refusals as "Refusals", failures as "Failures", accuracy as "Accuracy",
  accuracy_low as "Accuracy at least", accuracy_high as "Accuracy at most", automated_share as "Automated within 5% errors"
from ${COMPARISONS},
  lateral (values (model, sides -> 'model'), (candidate, sides -> 'candidate')) as side (name, figures),
  jsonb_to_record(side.figures) as (cost_per_thousand_usd float8, unpriced_share float8, latency_p50_ms float8,
    latency_p95_ms float8, refusals bigint, failures bigint, accuracy float8, accuracy_low float8, accuracy_high float8,
    automated_share float8)`;

export const WHO_SAID_WHAT = `select model as "Model", model_answer as "Its answer", candidate as "Candidate",
  candidate_answer as "Candidate's answer", cell.pairs as "Pairs"
from ${COMPARISONS}, jsonb_to_recordset(answers) as cell (model_answer text, candidate_answer text, pairs bigint)`;

export const DISAGREEMENTS = `select decision_id as "Decision", external_ref as "Reference", model_answer as "Model's answer",
  candidate as "Candidate", candidate_answer as "Candidate's answer", label as "Label"
from ${COMPARISONS},
  jsonb_to_recordset(disagreements) as (decision_id text, external_ref text, model_answer text, candidate_answer text, label text)`;
