import type { JSX } from "hono/jsx/jsx-runtime";
import type { StatisticRow } from "../../analysis/statistics.js";
import type { ChartSpec } from "../browser/chart-spec.js";
import { Chart } from "../charts/chart.js";
import { perStep, stackedSeries, timeAxis } from "../charts/timeline.js";
import type { Period } from "../period.js";

const LAST_ANSWER_BIN = 1000;

interface Props {
  period: Period;
  mix: StatisticRow<"answer_mix">[];
  histogram: StatisticRow<"probability_histogram">[];
  named(answer: string): string;
}

export function AnswerCharts(props: Props): JSX.Element {
  return (
    <div class="columns two">
      <Chart title="Answer mix" note="How often each answer was given" spec={mixSpec(props)} />
      <Chart title="Probability" note="How sure the model was of its answer" spec={histogramSpec(props.histogram)} />
    </div>
  );
}

function mixSpec({ period, mix, named }: Props): ChartSpec {
  return {
    ...timeAxis(period),
    kind: "bars",
    y: { unit: "share", range: [0, 1] },
    series: stackedSeries(period, mix, {
      nameOf: ({ answer, answer_index }) => (answer === null ? unnamedOption(answer_index) : named(answer)),
      amountOf: (row) => row.share,
      placeOf: (row) => row.answer_index,
      keepsOrder: true,
    }),
    extraColumns: [{ label: "Decisions", unit: "count", values: perStep(period, mix, (row) => row.decisions) }],
  };
}

/** Where options differ from call to call, only their places can be counted. The last bin holds all later ones. */
function unnamedOption(index: number): string | undefined {
  return index < LAST_ANSWER_BIN ? `option #${index}` : undefined;
}

function histogramSpec(bins: StatisticRow<"probability_histogram">[]): ChartSpec {
  return {
    kind: "bars",
    x: { label: "Probability", unit: "probability", values: bins.map(({ low }) => low), range: [0, 1] },
    y: { unit: "count" },
    barWidth: 1 / 20,
    series: [{ label: "Decisions", colour: "var(--c0)", values: bins.map(({ decisions }) => decisions) }],
  };
}
