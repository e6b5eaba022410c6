// Grafana expands its macros after its variables, inside quotes too. So no variable holds text that a caller chose:
// a question goes by its id, a model by the hex of its name, and a tag's key has no $ in it.
const quoted = (variable: string): string => `\${${variable}:sqlstring}`;

const PROJECT = quoted("project");
const SINCE_UNTIL = "since => $__timeFrom(), until => $__timeTo()";
const PERIOD = `${SINCE_UNTIL}, projects => array[${PROJECT}]`;
const STEPS = `${PERIOD}, step => $__interval_ms * interval '1 millisecond'`;
const QUESTION = quoted("question");
const OF_MODEL = `${QUESTION}, ${PERIOD}, model => nullif(convert_from(decode(${quoted("model")}, 'hex'), 'UTF8'), '')`;

const MODEL = "coalesce(model_served, 'unknown')";
const MONEY = `sum(calls) as "Calls", sum(cost_usd) as "Cost", sum(unpriced_calls) as "Unpriced calls"`;
const BIN = "to_char(low, 'FM0.00') as \"Probability from\"";
const CHANGES = `decilog.model_changes where project = ${PROJECT} and ts >= $__timeFrom() and ts < $__timeTo()`;

export const VARIABLES = {
  project: `select distinct project from decilog.request_totals(${SINCE_UNTIL}) order by 1`,
  question: `select question_id as __value, concat_ws(' ', min(question_name), left(question_id, 8)) as __text
from decilog.question_totals(${PERIOD}) group by 1 order by sum(decisions) desc limit 500`,
  model: `select encode(convert_to(coalesce(model_served, ''), 'UTF8'), 'hex') as __value, ${MODEL} as __text
from decilog.question_totals(${QUESTION}, ${PERIOD}) order by decisions desc limit 100`,
  tag: `select distinct jsonb_object_keys(tags) from (
  select tags, project from decilog.requests where ts >= $__timeFrom() and ts < $__timeTo() order by ts desc limit 10000
) latest where project = ${PROJECT} order by 1`,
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

export const UNPRICED_OVER_TIME = `select ts as time, sum(unpriced_calls) as "Unpriced calls"
from decilog.request_totals(${STEPS}) group by 1 order by 1`;

export const BY_MODEL = `select ${MODEL} as "Model", ${MONEY}
from decilog.request_totals(${PERIOD}) group by 1 order by 3 desc nulls last, 2 desc`;

export const BY_QUESTION = `select coalesce(question_name, question_id) as "Question", sum(decisions) as "Decisions",
  sum(cost_usd) as "Cost", sum(unpriced_decisions) as "Unpriced decisions"
from decilog.question_totals(${PERIOD}) group by 1 order by 2 desc limit 100`;

export const BY_TAG = `select coalesce(name, '(untagged)') as "Value", ${MONEY}
from decilog.spend(${PERIOD}, split_by => 'tag:' || coalesce(nullif(${quoted("tag")}, ''), ' '))
group by name order by name is not null, 3 desc nulls last, 2 desc limit 100`;

export const MODEL_CHANGES = `select ts as "First seen", upstream as "Upstream", model_requested as "Requested",
  previous_model as "Was", model_served as "Now"
from ${CHANGES} order by ts desc limit 100`;

export const DRIFT = `select coalesce(question_name, question_id) as "Question", model_requested as "Requested", psi as "PSI",
  recent_decisions as "Last 24 hours", baseline_decisions as "7 days before"
from decilog.drift(until => $__timeTo(), projects => array[${PROJECT}]) order by psi desc nulls last limit 100`;

export const QUALITY = `select ${MODEL} as "Model", decisions as "Decisions", refusals as "Refusals", labelled as "Labelled",
  accuracy as "Accuracy", brier as "Brier score", log_loss as "Log loss", ece as "ECE"
from decilog.question_quality(${QUESTION}, ${PERIOD})`;

export const ANSWER_MIX = `with mix as (select * from decilog.answer_mix(${QUESTION}, ${STEPS})),
commonest as (select answer from mix group by 1 order by sum(decisions) desc limit 12)
select ts as time, coalesce(commonest.answer, '(other)') as metric, sum(decisions) as value
from mix left join commonest using (answer) group by 1, 2 order by 1`;

export const HISTOGRAM = `select ${BIN}, decisions as "Decisions"
from decilog.probability_histogram(${OF_MODEL}) order by low`;

export const CALIBRATION = `select ${BIN}, mean_probability as "Stated probability", accuracy as "Accuracy"
from decilog.reliability(${OF_MODEL}) order by low`;

export const THRESHOLDS = `select threshold as "Threshold", automated_share as "Automated", labelled as "Labelled",
  error_rate as "Error rate", error_bound as "Error bound"
from decilog.thresholds(${OF_MODEL}) order by threshold`;
