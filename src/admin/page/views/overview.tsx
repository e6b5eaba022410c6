import type { JSX } from "hono/jsx/jsx-runtime";
import { measuredDrift, modelChangesSince } from "../../../store/queries/page/changes.js";
import { busiestQuestions } from "../../../store/queries/page/questions.js";
import { readStatistic } from "../../../store/queries/page/select.js";
import { count, counted, ms, NOTHING, usd } from "../browser/format.js";
import { PeriodSwitch } from "../parts/period-switch.js";
import { Signals } from "../parts/signals.js";
import { Table } from "../parts/table.js";
import { Figure, Unpriced } from "../parts/widgets.js";
import { periodIn } from "../period.js";
import { type UpstreamError, upstreamErrors } from "../upstream-errors.js";
import type { View, Visit } from "../view.js";
import { BaseUrls } from "./base-urls.js";
import { QuestionList } from "./question-list.js";
import { TrafficCharts } from "./traffic-charts.js";

const MAX_QUESTIONS = 100;

export async function overview(visit: Visit): Promise<View> {
  const { database, projects, query } = visit;
  const period = periodIn(query);
  const { since, step } = period;
  const [totals, latencies, [latency], questions, changes, drift, errors] = await Promise.all([
    readStatistic(database, "request_totals", { since, step, projects }),
    readStatistic(database, "request_latency", { since, step, projects }),
    readStatistic(database, "request_latency", { since, projects }),
    busiestQuestions(database, projects, since, MAX_QUESTIONS),
    modelChangesSince(database, projects, since),
    measuredDrift(database, projects),
    upstreamErrors(visit.registry, visit.config, visit.key),
  ]);
  const calls = sum(totals.map((row) => row.calls));
  const unpriced = sum(totals.map((row) => row.unpriced_calls));
  const tokens = sum(totals.map((row) => row.input_tokens ?? 0));
  const cost = calls > unpriced ? sum(totals.map((row) => row.cost_usd ?? 0)) : null;

  const traffic = (): JSX.Element => (
    <>
      <Signals changes={changes} drift={drift} />
      <dl class="card figures">
        <Figure label="Calls" value={count(calls)}>
          {tokens > 0 && counted(tokens, "input token")}
        </Figure>
        <Figure label="Decisions" value={count(questions[0]?.all_decisions ?? 0)}>
          on {counted(questions[0]?.all_questions ?? 0, "question")}
        </Figure>
        <Figure label="Cost" value={usd(cost)}>
          <Unpriced amount={unpriced} noun="call" />
        </Figure>
        <Figure label="Median latency" value={ms(latency?.p50_ms)}>
          p95 {ms(latency?.p95_ms)} · p99 {ms(latency?.p99_ms)}
        </Figure>
        <Figure label="Upstream errors" value={errors ? count(sum(errors.map((error) => error.calls))) : NOTHING}>
          {errors ? "since this process started" : "needs the metrics scope"}
        </Figure>
      </dl>
      <TrafficCharts period={period} totals={totals} latencies={latencies} changes={changes} />
      {questions.length > 0 && <QuestionList questions={questions} drift={drift} period={query.period} />}
    </>
  );
  return {
    title: "Overview",
    content: (
      <>
        <div class="row">
          <h1>Overview</h1>
          <PeriodSwitch path="/" query={query} period={period} />
        </div>
        {calls > 0 ? traffic() : <BaseUrls config={visit.config} proxyUrl={visit.proxyUrl} />}
        {errors && errors.length > 0 && <Errors errors={errors} />}
      </>
    ),
  };
}

function Errors({ errors }: { errors: UpstreamError[] }): JSX.Element {
  return (
    <section class="card">
      <div class="row">
        <h2>Upstream errors</h2>
        <span class="note">Counted by this process since it started, for all projects and whatever the period</span>
      </div>
      <Table
        label="Upstream errors"
        rows={errors}
        columns={[
          { title: "Upstream", cell: ({ upstream }) => upstream },
          { title: "Error", class: "fill", cell: ({ cause }) => <span class="bad">{cause}</span> },
          { title: "Calls", class: "number", cell: ({ calls }) => count(calls) },
        ]}
      />
    </section>
  );
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
