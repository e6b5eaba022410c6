import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import {
  type DecisionDetail,
  type ReceivedOutcome,
  readDecision,
  readOutcomes,
} from "../../analysis/browsing/decision.js";
import { ApiError } from "../../api/errors.js";
import { ms, NOTHING, probability, usd } from "../browser/format.js";
import { isUuid, link } from "../parameters.js";
import { questionLink, Tags } from "../parts/links.js";
import { Table } from "../parts/table.js";
import { Figure, Meter, Time } from "../parts/widgets.js";
import { asText, instructionsOf, type Option, optionsOf, titleOf } from "../question-text.js";
import type { PageRequest, View } from "../view.js";

const MAX_OUTCOMES = 20;

export async function decisionView({ database, projects }: PageRequest, id: string): Promise<View> {
  // Another project's decision gets the same reply as one that does not exist.
  const decision = isUuid(id) ? await readDecision(database, projects, id) : undefined;
  if (!decision) throw new ApiError(404, "not_found", "there is no decision with this id");
  const outcomes = await readOutcomes(database, decision, MAX_OUTCOMES);
  const { definition, correct } = decision;
  const options = definition ? optionsOf(definition) : [];
  return {
    title: `A decision on ${titleOf(decision)}`,
    content: (
      <>
        <h1>
          A decision on <a href={questionLink(decision)}>{titleOf(decision)}</a>
        </h1>
        <dl class="card figures">
          <Figure label="Answer" value={decision.refusal ? "Refused" : decision.answer}>
            {!decision.delivered && <span class="warn">The client left before the reply</span>}
          </Figure>
          <Figure label="Probability" value={probability(decision.probability)} />
          <Figure label="Outcome" value={decision.outcome ?? NOTHING}>
            {correct !== null && (
              <span class={correct ? "good" : "bad"}>The answer was {correct ? "right" : "wrong"}</span>
            )}
          </Figure>
          <Figure label="Latency" value={ms(decision.latency_ms)} />
          <Figure
            label="Share of the call's cost"
            value={decision.cost_usd === null ? "Unpriced" : usd(decision.cost_usd)}
          />
        </dl>
        <section class="card">
          <h2>Distribution</h2>
          {definition && <p class="wording">{instructionsOf(definition)}</p>}
          <Distribution decision={decision} options={options} />
        </section>
        <div class="columns two">
          <Facts decision={decision} />
          <Outcomes outcomes={outcomes} />
        </div>
      </>
    ),
  };
}

function Distribution({ decision, options }: { decision: DecisionDetail; options: Option[] }): JSX.Element {
  const { definition, answer_index, outcome_index } = decision;
  const received = decision.probabilities ?? [];
  const shares = definition?.type === "noul" ? received.flatMap((p) => [p, 1 - p]) : received;
  return (
    <Table
      label="Distribution"
      rows={options.map((option, index) => ({ ...option, index }))}
      columns={[
        { title: "Answer", class: "clip", cell: ({ answer }) => <b title={answer}>{answer}</b> },
        {
          title: "Probability",
          cell: ({ index }) => (
            <>
              <Meter value={shares[index] ?? 0} class={index === answer_index ? "long c0" : "long rest"} />
              <span class="number">{probability(shares[index])}</span>
            </>
          ),
        },
        { title: "Outcome", cell: ({ index }) => index === outcome_index && <span class="badge">True label</span> },
        { title: "Description", class: "fill wrap muted wide-only", cell: ({ description }) => description },
      ]}
    />
  );
}

function Facts({ decision }: { decision: DecisionDetail }): JSX.Element {
  const { external_ref: ref, model_served: model, state_hash, tags } = decision;
  const facts: Record<string, Child> = {
    Time: <Time at={new Date(decision.ts)} format={(moment) => moment.toISOString().replace("T", " ").slice(0, -1)} />,
    Project: decision.project,
    Upstream: decision.upstream,
    "Model requested": decision.model_requested,
    "Model served": model && <a href={link("/decisions", { model })}>{model}</a>,
    Reference: ref && <a href={link("/decisions", { ref })}>{ref}</a>,
    Tags: Object.keys(tags).length > 0 && <Tags tags={tags} />,
    "Decision id": <code>{decision.decision_id}</code>,
    "Request id": <code>{decision.request_id}</code>,
    "State hash": state_hash && <code>{state_hash}</code>,
  };
  return (
    <section class="card">
      <h2>The call</h2>
      <dl class="facts">
        {Object.entries(facts).map(([name, value]) => (
          <>
            <dt>{name}</dt>
            <dd>{value || NOTHING}</dd>
          </>
        ))}
      </dl>
    </section>
  );
}

function Outcomes({ outcomes }: { outcomes: ReceivedOutcome[] }): JSX.Element {
  return (
    <section class="card">
      <h2>Outcomes received</h2>
      {outcomes.length === 0 ? (
        <p class="muted">
          None yet. Send the true label to <code>POST /v1/outcomes</code> with this decision's id or reference.
        </p>
      ) : (
        <Table
          label="Outcomes received"
          rows={outcomes}
          columns={[
            { title: "Observed", cell: ({ observed_at }) => observed(observed_at) },
            { title: "Label", class: "clip", cell: ({ label }) => asText(label) },
            { title: "Source", class: "clip", cell: ({ source }) => source ?? NOTHING },
            { title: "Sent with", cell: ({ by_reference }) => (by_reference ? "reference" : "decision id") },
          ]}
        />
      )}
    </section>
  );
}

/** An offset can take the first or last day that an app may send into a year that `Date` cannot read. */
function observed(time: string): Child {
  return Number.isNaN(Date.parse(time)) ? time : <Time at={new Date(time)} />;
}
