import type { JSX } from "hono/jsx/jsx-runtime";
import type { ShadowAnswer } from "../../analysis/browsing/decision.js";
import type { StatisticRow } from "../../analysis/statistics.js";
import { NOTHING, probability } from "../browser/format.js";
import type { Links } from "../links.js";
import { numberColumn, Table, textColumn } from "../parts/table.js";
import { modelName } from "../parts/text.js";
import { Card, Time } from "../parts/widgets.js";

type Show = (answer: string) => JSX.Element;

interface OutcomesProps {
  outcomes: StatisticRow<"decision_outcomes">[];
  isCut: boolean;
  show: Show;
  links: Links;
}

export function Outcomes({ outcomes, isCut, show, links }: OutcomesProps): JSX.Element {
  if (outcomes.length === 0)
    return (
      <Card title="Outcomes received">
        <p class="muted">
          None yet. Send the true label to <code>POST /v1/outcomes</code> with this decision's id or reference.
        </p>
      </Card>
    );
  return (
    <Card title="Outcomes received" note={isCut && `The first ${outcomes.length}`}>
      <Table
        label="Outcomes received"
        rows={outcomes}
        rowAttributes={({ counts }) => ({ class: counts ? "chosen" : undefined })}
        columns={[
          {
            title: "Label",
            class: "text strong",
            cell: ({ label }) => show(typeof label === "string" ? label : JSON.stringify(label)),
          },
          {
            title: "Does it count?",
            class: "fill",
            cell: ({ counts, reason, other_decision_id: other }) =>
              counts ? (
                <span class="badge good">Counts</span>
              ) : (
                <span class="muted">
                  No: {reason}. {other && <a href={links.decision(other)}>See that decision</a>}
                </span>
              ),
          },
          { title: "Observed", cell: ({ observed_at }) => <Time at={observed_at} /> },
          textColumn("Source", outcomes, ({ source }) => source),
          { title: "Sent with", cell: ({ by_reference }) => (by_reference ? "reference" : "decision id") },
        ]}
      />
    </Card>
  );
}

type ShadowProps = { shadows: ShadowAnswer[]; show: Show; compare: string };

export function ShadowAnswers({ shadows, show, compare }: ShadowProps): JSX.Element {
  return (
    <Card title="Shadow answers" note={["The app never saw these. ", <a href={compare}>Compare the models</a>]}>
      <Table
        label="Shadow answers"
        rows={shadows}
        columns={[
          textColumn("Candidate", shadows, ({ model_served }) => modelName(model_served)),
          {
            title: "Answer",
            class: "text strong",
            cell: ({ refusal, answer }) => (refusal ? "refused" : show(answer ?? NOTHING)),
          },
          numberColumn<ShadowAnswer>("Probability", (row) => probability(row.probability)),
          {
            title: "Outcome",
            class: "fill",
            cell: ({ correct }) =>
              correct === null ? NOTHING : <span class={correct ? "good" : "bad"}>{correct ? "right" : "wrong"}</span>,
          },
        ]}
      />
    </Card>
  );
}
