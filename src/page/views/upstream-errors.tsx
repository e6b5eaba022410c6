import { STATUS_CODES } from "node:http";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { StatisticRow } from "../../analysis/statistics.js";
import type { ChartSpec } from "../browser/chart-spec.js";
import { count } from "../browser/format.js";
import { Chart } from "../parts/chart.js";
import { Table } from "../parts/table.js";
import type { Period } from "../period.js";
import { groupForChart, seriesPerStep, timeAxis } from "../timeline.js";

type Failures = StatisticRow<"error_totals">;

interface Props {
  period: Period;
  byStep: Failures[];
  totals: Failures[];
}

export function UpstreamErrors({ period, byStep, totals }: Props): JSX.Element {
  const causes = groupForChart(byStep, causeOf, (row) => row.calls);
  const spec: ChartSpec = {
    ...timeAxis(period),
    kind: "bars",
    y: { unit: "count" },
    series: seriesPerStep(period, causes, (row) => row.calls),
  };
  const hasProjects = new Set(totals.map(({ project }) => project)).size > 1;
  return (
    <div class="columns">
      <Chart title="Upstream errors over time" spec={spec} />
      <section class="card">
        <h2>Upstream errors</h2>
        <Table
          label="Upstream errors"
          rows={totals.toSorted((a, b) => b.calls - a.calls)}
          columns={[
            {
              title: "Upstream",
              cell: ({ upstream, project }) => (hasProjects ? `${upstream} (${project})` : upstream),
            },
            { title: "Error", class: "fill", cell: (row) => <span class="bad">{causeOf(row)}</span> },
            { title: "Calls", class: "number", cell: ({ calls }) => count(calls) },
          ]}
        />
      </section>
    </div>
  );
}

function causeOf({ reason, code }: Failures): string {
  return reason === "status" ? `${code} ${STATUS_CODES[code] ?? ""}` : reason;
}
