import type { JSX } from "hono/jsx/jsx-runtime";
import { measuredDrift, modelChangesSince } from "../../analysis/browsing/changes.js";
import { busiestQuestions } from "../../analysis/browsing/questions.js";
import { readStatistic } from "../../analysis/browsing/select.js";
import { count, counted, ms, usd } from "../browser/format.js";
import { PeriodSwitch } from "../parts/period-switch.js";
import { Signals } from "../parts/signals.js";
import { Figure, Unpriced } from "../parts/widgets.js";
import { periodIn } from "../period.js";
import type { PageRequest, View } from "../view.js";
import { BaseUrls } from "./base-urls.js";
import { QuestionList } from "./question-list.js";
import { TrafficCharts } from "./traffic-charts.js";
import { UpstreamErrors } from "./upstream-errors.js";

const MAX_QUESTIONS = 100;

export async function overview(request: PageRequest): Promise<View> {
  const { database, projects, query } = request;
  const period = periodIn(query);
  const { since, step } = period;
  const [totals, latencies, [latency], questions, changes, drift, errorsByStep, errors] = await Promise.all([
    readStatistic(database, "request_totals", { since, step, projects }),
    readStatistic(database, "request_latency", { since, step, projects }),
    readStatistic(database, "request_latency", { since, projects }),
    busiestQuestions(database, projects, since, MAX_QUESTIONS),
    modelChangesSince(database, projects, since),
    measuredDrift(database, projects),
    readStatistic(database, "error_totals", { since, step, projects }),
    readStatistic(database, "error_totals", { since, projects }),
  ]);
  const calls = sum(totals.map((row) => row.calls));
  const failed = sum(errors.map((row) => row.calls));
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
        <Figure label="Upstream errors" value={count(failed)}>
          {failed > 0 && "not among the calls"}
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
        {calls > 0 ? traffic() : <BaseUrls config={request.config} proxyUrl={request.proxyUrl} />}
        {failed > 0 && <UpstreamErrors period={period} byStep={errorsByStep} totals={errors} />}
      </>
    ),
  };
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
