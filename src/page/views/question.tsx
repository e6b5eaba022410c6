import type { JSX } from "hono/jsx/jsx-runtime";
import { measuredDrift } from "../../analysis/browsing/changes.js";
import { type QuestionWording, readQuestion } from "../../analysis/browsing/questions.js";
import { readStatistic } from "../../analysis/browsing/select.js";
import type { StatisticRow } from "../../analysis/statistics.js";
import { ApiError } from "../../api/errors.js";
import { count, figure, share, usd } from "../browser/format.js";
import { link, textIn } from "../parameters.js";
import { questionLink } from "../parts/links.js";
import { PeriodSwitch } from "../parts/period-switch.js";
import { Signals } from "../parts/signals.js";
import { type Column, Table } from "../parts/table.js";
import { Switch } from "../parts/widgets.js";
import { periodIn } from "../period.js";
import { instructionsOf, modelName, optionsOf, titleOf } from "../question-text.js";
import type { PageRequest, View } from "../view.js";
import { questionCharts } from "./question-charts.js";

export async function questionView({ database, query, ...request }: PageRequest, id: string): Promise<View> {
  const period = periodIn(query);
  const question = /^q_[0-9a-f]{32}$/.test(id) ? await readQuestion(database, request.projects, id) : undefined;
  if (!question) throw new ApiError(404, "not_found", "there is no question with this id");
  const { project } = question;
  const scope = { question: id, projects: [project] };
  const [models, drift, [latest]] = await Promise.all([
    readStatistic(database, "question_quality", { ...scope, since: period.since }),
    measuredDrift(database, scope.projects, id),
    readStatistic(database, "latest_decisions", { ...scope, max_rows: 1 }),
  ]);
  const wanted = textIn(query, "model") ?? (latest && modelName(latest));
  const chosen = models.find((row) => modelName(row) === wanted) ?? models[0];
  const choices = models.map((row) => ({
    label: modelName(row),
    href: questionLink(question, { period: query.period, model: modelName(row) }),
    chosen: row === chosen,
  }));

  return {
    title: titleOf(question),
    content: (
      <>
        <div class="row">
          <h1>{titleOf(question)}</h1>
          <PeriodSwitch path={`/questions/${id}`} query={query} period={period} />
        </div>
        <Signals drift={drift} />
        <Wording question={question} />
        {chosen ? (
          <>
            <section class="card">
              <Table label="Served models" rows={models} columns={MODEL_COLUMNS} />
            </section>
            <div class="row">
              <Switch label="Served model to plot" choices={choices} />
              <a href={link("/decisions", { project, question: id, model: chosen.model_served })}>See its decisions</a>
            </div>
            {await questionCharts(database, period, chosen)}
          </>
        ) : (
          <p class="card empty">No decisions in this period.</p>
        )}
      </>
    ),
  };
}

function Wording({ question }: { question: QuestionWording }): JSX.Element {
  const { definition, project, question_id, otherWordings } = question;
  const options = optionsOf(definition);
  return (
    <section class="card columns two" aria-label="Wording">
      <div class="stack top">
        <p class="wording">
          {instructionsOf(definition) || <span class="muted">Asked by name, with no wording.</span>}
        </p>
        <p class="note">
          {definition.type} · project {project} · <code class="pasted">{question_id}</code>
        </p>
        {otherWordings.length > 0 && (
          <p class="note">
            Other wordings of this name:
            {otherWordings.map((other) => (
              <>
                {" "}
                <a href={questionLink({ project, question_id: other })}>{titleOf({ question_id: other })}</a>
              </>
            ))}
          </p>
        )}
      </div>
      <dl class="facts options">
        {options.map(({ answer, description }) => (
          <>
            <dt>{answer}</dt>
            <dd>{description}</dd>
          </>
        ))}
      </dl>
    </section>
  );
}

const MODEL_COLUMNS: Column<StatisticRow<"question_quality">>[] = [
  { title: "Served model", class: "clip", cell: (row) => <b title={modelName(row)}>{modelName(row)}</b> },
  { title: "Decisions", class: "number", cell: (row) => count(row.decisions) },
  { title: "Refusals", class: "number", cell: (row) => count(row.refusals) },
  { title: "Cost", class: "number", cell: (row) => usd(row.cost_usd) },
  { title: "Unpriced", class: "number", cell: (row) => count(row.unpriced_decisions) },
  { title: "Labelled", class: "number", cell: (row) => count(row.labelled) },
  { title: "Coverage", class: "number", cell: (row) => share(row.label_coverage) },
  { title: "Accuracy", class: "number", cell: (row) => share(row.accuracy) },
  { title: "Brier", class: "number", cell: (row) => figure(row.brier) },
  { title: "Log loss", class: "number", cell: (row) => figure(row.log_loss) },
  { title: "Calibration error", class: "number", cell: (row) => figure(row.ece) },
];
