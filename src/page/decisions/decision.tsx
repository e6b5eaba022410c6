import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { type DecisionDetail, readDecision, readShadowAnswers } from "../../analysis/browsing/decision.js";
import { answerName, readWording } from "../../analysis/browsing/definitions.js";
import { read } from "../../analysis/browsing/select.js";
import { statistic } from "../../analysis/statistics.js";
import { ApiError } from "../../api/errors.js";
import { ms, NOTHING, probability, usd } from "../browser/format.js";
import { isUuid } from "../parameters.js";
import { Tags } from "../parts/tags.js";
import { modelName, QuestionLink, questionTitle, textAmong } from "../parts/text.js";
import { Card, Figure, ItemLink, Time } from "../parts/widgets.js";
import { Instructions } from "../parts/wording.js";
import { LONGEST_PERIOD, periodReaching } from "../period.js";
import { itemLink, type PageRequest, type View } from "../view.js";
import { Distribution, likeliestFirst } from "./distribution.js";
import { Outcomes, ShadowAnswers } from "./outcomes.js";
import { questionOf } from "./table.js";

const MAX_OUTCOMES = 50;

const ACTIONS: Record<string, string> = {
  auto: "The app could act on it",
  audit: "Drawn at random for a person",
  review: "Sent to a person",
};

export async function decisionView(request: PageRequest, id: string): Promise<View> {
  const { database, allowedProjects, links } = request;
  // Another project's decision gets the same reply as one that does not exist.
  const decision = isUuid(id) ? await readDecision(database, allowedProjects, id) : undefined;
  if (!decision) throw new ApiError(404, "not_found", "there is no decision with this id");
  const { question_id, answer, outcome, correct, action, refusal } = decision;
  const shown = likeliestFirst(decision);
  const [wording, outcomes, shadows] = await Promise.all([
    readWording(database, { question_id, indexes: shown.map(({ index }) => index) }),
    read(database, (tx) => statistic(tx, "decision_outcomes", { decision_id: id, max_rows: MAX_OUTCOMES })),
    readShadowAnswers(database, decision),
  ]);
  const question = questionOf(decision);
  // The question's page must reach back to this decision, or it may not know the model.
  const made = new Date(decision.ts);
  const period = made < request.period.since && { period: periodReaching(made)?.name ?? LONGEST_PERIOD };
  const section = { ...period, wording: question_id, model: modelName(decision.model_served) };
  const names = textAmong(wording?.options.map(({ name }) => name) ?? []);
  const show = (text: string): JSX.Element => names(answerName(wording, text));
  return {
    title: `A decision on ${questionTitle(question.question)}`,
    content: (
      <>
        <h1>
          A decision on <QuestionLink question={question.question} href={links.question(question, section)} />
        </h1>
        <dl class="card figures">
          <Figure label="Answer" value={refusal ? "Refused" : show(answer ?? NOTHING)}>
            {!decision.delivered && <span class="warn">Undelivered: the client left before the reply</span>}
          </Figure>
          <Figure label="Probability" value={probability(decision.probability)} />
          {action && (
            <Figure label="Gate's action" value={action}>
              {ACTIONS[action]}
            </Figure>
          )}
          <Figure label="Outcome" value={show(outcome ?? NOTHING)}>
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
        <Card title="Distribution">
          {wording && <Instructions wording={wording} />}
          {refusal ? (
            <p class="muted">The model gave no probabilities.</p>
          ) : (
            <Distribution decision={decision} shown={shown} wording={wording} />
          )}
        </Card>
        {shadows.length > 0 && <ShadowAnswers shadows={shadows} show={show} compare={links.compare(question)} />}
        <Outcomes outcomes={outcomes} show={show} links={links} isCut={outcomes.length === MAX_OUTCOMES} />
        <Facts request={request} decision={decision} />
      </>
    ),
  };
}

function Facts({ request, decision }: { request: PageRequest; decision: DecisionDetail }): JSX.Element {
  const { project, external_ref: ref, model_served: model, model_requested, state_hash, tags } = decision;
  const list = (filter: Record<string, string>): string => request.links.to("/decisions", filter);
  const item = itemLink(request, decision);
  const facts: Record<string, Child> = {
    Time: <Time at={decision.ts} format={(moment) => moment.toISOString().replace("T", " ").slice(0, -1)} />,
    Project: project,
    Upstream: decision.upstream,
    "Model requested": model_requested && <bdi>{model_requested}</bdi>,
    "Model served": model && (
      <a href={list({ model })}>
        <bdi>{model}</bdi>
      </a>
    ),
    Reference: ref && (
      <>
        <a href={list({ ref })}>
          <bdi>{ref}</bdi>
        </a>
        {item && [" · ", <ItemLink href={item}>Open the item</ItemLink>]}
      </>
    ),
    Tags: Object.keys(tags).length > 0 && <Tags tags={tags} href={(tag) => list({ tag })} />,
    "Decision id": <code>{decision.decision_id}</code>,
    "Request id": <code>{decision.request_id}</code>,
    "State hash": state_hash && <code>{state_hash}</code>,
  };
  return (
    <Card title="The call">
      <dl class="facts">
        {Object.entries(facts).map(([name, value]) => (
          <>
            <dt>{name}</dt>
            <dd>{value || NOTHING}</dd>
          </>
        ))}
      </dl>
    </Card>
  );
}
