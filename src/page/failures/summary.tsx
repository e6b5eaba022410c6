import { STATUS_CODES } from "node:http";
import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { ChartSpec } from "../browser/chart-spec.js";
import { count } from "../browser/format.js";
import { Chart } from "../charts/chart.js";
import { stackedSeries, timeAxis } from "../charts/timeline.js";
import { numberColumn, Table, textColumn } from "../parts/table.js";
import { Card } from "../parts/widgets.js";
import { grouped, sum } from "../sums.js";
import { type PageRequest, spansProjects } from "../view.js";

const MAX_KINDS = 100;

interface Cause {
  reason: string;
  code: number | null;
}

type Total = Cause & { ts: string | null; project: string; upstream: string; calls: number };

interface Props {
  request: PageRequest;
  byStep: Total[];
  /** The address of the failed calls of one kind. */
  narrow(filters: Record<string, string | number | null>): string;
  /** A third card. */
  children?: Child;
}

const REASONS: Record<string, string> = {
  timeout: "timeout",
  connect: "could not connect",
  reset: "connection reset",
  in_body: "error inside the reply",
};

/** The code that the upstream gave. For its silence, the status is decilog's own. */
function codeOf({ reason, code }: Cause): number | null {
  return reason === "status" || (reason === "in_body" && code !== 200) ? code : null;
}

export function causeOf(cause: Cause): string {
  const code = codeOf(cause);
  return [code, REASONS[cause.reason] ?? STATUS_CODES[code ?? 0]].filter(Boolean).join(" ");
}

/** Failures over time, and by upstream and cause. */
export function FailureSummary({ request, byStep, narrow, children }: Props): JSX.Element {
  const { period } = request;
  const spec: ChartSpec = {
    ...timeAxis(period),
    kind: "bars",
    y: { unit: "count" },
    series: stackedSeries<Total>(period, byStep, { nameOf: causeOf, amountOf: (row) => row.calls }),
  };
  const kinds = grouped(byStep, (row) => [row.project, row.upstream, causeOf(row)])
    .map((rows) => ({ ...rows[0], calls: sum(rows, ({ calls }) => calls) }))
    .sort((a, b) => b.calls - a.calls)
    .slice(0, MAX_KINDS);
  const named = spansProjects(request, kinds);
  return (
    <div class="columns">
      <Chart title="Upstream errors over time" spec={spec} />
      <Card title="Upstream errors" class="short">
        <Table
          label="Upstream errors"
          class="opens"
          rows={kinds}
          columns={[
            textColumn("Upstream", kinds, ({ upstream }) => upstream),
            named && textColumn("Project", kinds, ({ project }) => project),
            {
              title: "Error",
              class: "fill",
              cell: ({ project, upstream, reason, code }) => (
                <a href={narrow({ upstream, reason, code: codeOf({ reason, code }), ...(named && { project }) })}>
                  {causeOf({ reason, code })}
                </a>
              ),
            },
            numberColumn<Total>("Calls", ({ calls }) => count(calls)),
          ]}
        />
      </Card>
      {children}
    </div>
  );
}
