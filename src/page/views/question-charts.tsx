import type { JSX } from "hono/jsx/jsx-runtime";
import { readStatistic } from "../../analysis/browsing/select.js";
import type { Section } from "../../analysis/scope.js";
import type { StatisticRow } from "../../analysis/statistics.js";
import type { Database } from "../../store/connection/database.js";
import type { ChartSpec } from "../browser/chart-spec.js";
import { Chart } from "../parts/chart.js";
import type { Period } from "../period.js";
import { COLOURS, groupForChart, perStep, seriesPerStep, timeAxis } from "../timeline.js";
import { Reliability, Thresholds } from "./label-charts.js";

/** The plots of one wording as one model answered it. */
export async function questionCharts(database: Database, period: Period, wording: Section): Promise<JSX.Element> {
  const { project, question_id: question, model_served } = wording;
  const scope = { question, projects: [project], model: model_served ?? undefined, since: period.since };
  // The functions cannot be asked for the model that has no name.
  const ofModel = <Row extends Section>(rows: Row[]): Row[] => rows.filter((row) => row.model_served === model_served);
  const [mix, histogram, reliability, thresholds] = await Promise.all([
    readStatistic(database, "answer_mix", { ...scope, step: period.step }).then(ofModel),
    readStatistic(database, "probability_histogram", scope).then(ofModel),
    readStatistic(database, "reliability", scope).then(ofModel),
    readStatistic(database, "thresholds", scope).then(ofModel),
  ]);
  return (
    <>
      <div class="columns two">
        <Chart title="Answer mix" note="How often each answer was the likeliest" spec={mixSpec(period, mix)} />
        <Chart title="Probability" note="How sure the model was of its answer" spec={histogramSpec(histogram)} />
      </div>
      {reliability.length > 0 ? (
        <div class="columns two">
          <Reliability bins={reliability} />
          <Thresholds rows={thresholds} />
        </div>
      ) : (
        <p class="card empty">
          None of these decisions has an outcome yet. Send true labels to <code>POST /v1/outcomes</code>, or run{" "}
          <code>decilog outcomes import</code>, to see reliability and error rates.
        </p>
      )}
    </>
  );
}

function mixSpec(period: Period, mix: StatisticRow<"answer_mix">[]): ChartSpec {
  const answers = groupForChart(
    mix,
    (row) => row.answer ?? "later options",
    (row) => row.decisions,
  );
  // Where there are colours enough, an answer keeps its place and colour from model to model and period to period.
  if (mix.every((row) => row.answer_index < COLOURS)) {
    for (const layer of answers) layer.colour = `c${layer.rows[0]?.answer_index}`;
    answers.sort((a, b) => a.colour.localeCompare(b.colour));
  }
  return {
    ...timeAxis(period),
    kind: "bars",
    y: { unit: "share", range: [0, 1] },
    series: seriesPerStep(period, answers, (row) => row.share),
    extraColumn: { label: "Decisions", unit: "count", values: perStep(period, mix, (row) => row.decisions) },
  };
}

function histogramSpec(bins: StatisticRow<"probability_histogram">[]): ChartSpec {
  return {
    kind: "bars",
    x: { label: "Probability", unit: "probability", values: bins.map(({ low }) => low), range: [0, 1] },
    y: { unit: "count" },
    barWidth: 1 / 20,
    series: [{ label: "Decisions", colour: "c0", values: bins.map(({ decisions }) => decisions) }],
  };
}
