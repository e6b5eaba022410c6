import type { JSX } from "hono/jsx/jsx-runtime";
import { modelsByAge, successionsSince } from "../../analysis/browsing/models.js";
import { readStatistic } from "../../analysis/browsing/select.js";
import { errorBursts } from "../../analysis/browsing/traffic.js";
import { readGateAlarms } from "../../analysis/thresholds/alarm.js";
import { count, counted, ms, usd } from "../browser/format.js";
import { FailureSummary } from "../failures/summary.js";
import { Heading } from "../parts/heading.js";
import { Figure, Gap } from "../parts/widgets.js";
import { alarmSignals, burstSignals, driftSignals, modelSignals, Signals } from "../signals.js";
import { sum } from "../sums.js";
import type { PageRequest, View } from "../view.js";
import { addedUp, CostByModel, costByTag } from "./cost.js";
import { noCalls } from "./no-calls.js";
import { MAX_QUESTIONS, QuestionList } from "./question-list.js";
import { TrafficCharts } from "./traffic-charts.js";

export async function overview(request: PageRequest): Promise<View> {
  const { database, config, projects, allowedProjects, period, links } = request;
  const { since, step } = period;
  const [totals, latencies, [latency], questions, errors, byTag, models, successions, drift, bursts, alarms] =
    await Promise.all([
      readStatistic(database, "request_totals", { since, step, projects }),
      readStatistic(database, "request_latency", { since, step, projects }),
      readStatistic(database, "request_latency", { since, projects }),
      readStatistic(database, "question_list", { since, projects, max_rows: MAX_QUESTIONS }),
      readStatistic(database, "error_totals", { since, step, projects }),
      costByTag(request),
      modelsByAge(database, allowedProjects),
      successionsSince(database, projects, since),
      readStatistic(database, "drift", { projects }),
      errorBursts(database, projects, since),
      readGateAlarms(database, config, projects),
    ]);
  const total = addedUp(totals);
  const failed = sum(errors, ({ calls }) => calls);
  const tokens = sum(totals, ({ input_tokens }) => input_tokens);

  const traffic = (): JSX.Element => (
    <>
      <dl class="card figures">
        <Figure label="Calls" value={count(total.calls)}>
          {tokens > 0 && counted(tokens, "input token")}
        </Figure>
        <Figure label="Decisions" value={count(questions[0]?.all_decisions ?? 0)}>
          on {counted(questions[0]?.all_questions ?? 0, "question")}
        </Figure>
        <Figure label="Cost" value={total.cost_usd === null ? "Unknown" : usd(total.cost_usd)}>
          <Gap amount={total.unpriced_calls} noun="unpriced call" /> ·{" "}
          <Gap amount={total.unread_calls} noun="unread call" />
        </Figure>
        <Figure label="Median latency" value={ms(latency?.p50_ms)}>
          p95 {ms(latency?.p95_ms)} · p99 {ms(latency?.p99_ms)}
        </Figure>
        <Figure label="Upstream errors" value={count(failed)}>
          {failed > 0 && <a href={links.to("/failures")}>See the failed calls</a>}
        </Figure>
      </dl>
      <TrafficCharts period={period} totals={totals} latencies={latencies} models={models} successions={successions} />
      <div class="columns two top">
        <CostByModel totals={totals} />
        {byTag}
      </div>
      {questions.length > 0 && <QuestionList request={request} questions={questions} drift={drift} />}
    </>
  );
  return {
    title: "Overview",
    content: (
      <>
        <Heading request={request} title="Overview" />
        <Signals
          kinds={[
            alarmSignals(request, alarms),
            modelSignals(request, successions),
            driftSignals(request, drift),
            burstSignals(request, bursts),
          ]}
        />
        {total.calls > 0 ? traffic() : await noCalls(request, failed)}
        {failed > 0 && <FailureSummary request={request} byStep={errors} narrow={(to) => links.to("/failures", to)} />}
      </>
    ),
  };
}
