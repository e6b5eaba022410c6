import type { JSX } from "hono/jsx/jsx-runtime";
import { answerName, readWording } from "../../analysis/browsing/definitions.js";
import { type Comparison, readComparisons } from "../../analysis/comparison/comparisons.js";
import { count, counted, NOTHING, share, usd } from "../browser/format.js";
import { timeColumn } from "../decisions/table.js";
import { probabilityIn } from "../parameters.js";
import { Heading } from "../parts/heading.js";
import { Matrix } from "../parts/matrix.js";
import { Table, textColumn } from "../parts/table.js";
import { modelName, QuestionLink, questionTitle, textAmong } from "../parts/text.js";
import { Card, Figure } from "../parts/widgets.js";
import { type FoundQuestion, findQuestion } from "../question/find.js";
import { itemLink, type PageRequest, type View } from "../view.js";
import { SideBySide } from "./side-by-side.js";

const MAX_COMPARISONS = 8;

const VERDICTS: Record<Comparison["verdict"], [words: string, tone: string]> = {
  better: ["Better", "good"],
  no_worse: ["No worse", "good"],
  worse: ["Worse", "bad"],
  needs_labels: ["Not yet known", "warn"],
};

export async function compareView(request: PageRequest, inPath: string): Promise<View> {
  const { database, query, period, links } = request;
  const settings = { margin: probabilityIn(query, "margin"), max_error: probabilityIn(query, "max_error") };
  const found = await findQuestion(request, inPath, {
    title: "Compare",
    lead: "Choose a question to set two models side by side, on the same states.",
    href: (question) => links.compare(question, settings),
  });
  if ("content" in found) return found;
  const { project, question } = found;
  const comparisons = await readComparisons(database, {
    question,
    projects: [project],
    since: period.since,
    latest_only: true,
    ...settings,
  });
  return {
    title: `Models compared on ${questionTitle(question)}`,
    content: (
      <>
        <Heading
          request={request}
          title={["Models compared on ", <QuestionLink href={links.question(found)} question={question} />]}
        />
        {comparisons.length === 0 && (
          <Card title="No two models answered the same state in this period">
            <p class="muted">
              To try a candidate on a share of your own traffic, add it under the project's <code>shadows</code> in the
              config. The app never sees its answers.
            </p>
          </Card>
        )}
        {await Promise.all(comparisons.slice(0, MAX_COMPARISONS).map((one) => comparison(request, found, one)))}
        {comparisons.length > MAX_COMPARISONS && (
          <p class="note">
            Not shown: {counted(comparisons.length - MAX_COMPARISONS, "older comparison")}. <code>decilog compare</code>{" "}
            has them all.
          </p>
        )}
        <p class="note">
          Shadows are all counted. For equal states, this page searches only the latest 8,000 decisions of a model that
          has over 25,000 in the period. <code>decilog compare</code> searches them all.
        </p>
      </>
    ),
  };
}

async function comparison(request: PageRequest, question: FoundQuestion, found: Comparison): Promise<JSX.Element> {
  const { database, links } = request;
  const { candidate, verdict, answers, disagreements, monthly_difference_usd: monthly } = found;
  const model = modelName(found.model);
  const version =
    question.versions.find(({ question_id }) => question_id === found.question_id) ?? question.versions[0];
  const wording = await readWording(database, { question_id: version.example_id });
  const named = (answer: string | null): string => (answer === null ? NOTHING : answerName(wording, answer));
  const show = textAmong([model, candidate], 40);
  const isItself = model === candidate;
  const [words, tone] = VERDICTS[verdict];
  return (
    <section class="stack comparison" aria-label={`${candidate} against ${model}`}>
      <div class="card">
        <p class="lead">{found.summary}</p>
        <div class="row">
          <span class="note">
            {show(candidate)} against {show(model)}
            {question.versions.length > 1 &&
              `, on wording ${question.versions.length - question.versions.indexOf(version)}`}
          </span>
          {verdict === "needs_labels" && !isItself && found.unlabelled_disagreements > 0 && (
            <a
              class="button main"
              href={links.review(question, {
                period: request.period.name,
                wording: found.question_id,
                model: found.model,
                against: candidate,
              })}
            >
              Review the disagreements
            </a>
          )}
        </div>
      </div>
      <dl class="card figures">
        <Figure label="Agreement" value={share(found.agreement)}>
          on {counted(found.pairs, "pair")}
        </Figure>
        {!isItself && (
          <>
            <Figure label="The candidate's accuracy" value={<span class={tone}>{words}</span>}>
              {points(found.difference_low)} to {points(found.difference_high)} points, against a margin of{" "}
              {points(-found.margin)}
            </Figure>
            <Figure label="Disagreements labelled" value={count(found.labels)}>
              The candidate was right in {count(found.candidate_right)}, the model in {count(found.model_right)}
              {found.gaps > 0 && `; ${count(found.gaps)} passed over`}
            </Figure>
            <Figure
              label="Monthly difference"
              value={monthly === null ? "Unknown" : `${monthly > 0 ? "+" : ""}${usd(monthly)}`}
            >
              {monthly === null ? "A model has no price" : `at ${count(found.decisions_a_day)} decisions a day`}
            </Figure>
          </>
        )}
      </dl>
      <div class="columns two top">
        <SideBySide comparison={found} show={show} />
        <Card title="Who said what" note={["Rows: ", show(model), ". Columns: ", show(candidate), "."]}>
          <Matrix
            label="Who said what"
            corner="Model's answer"
            cells={answers.map((cell) => ({
              row: named(cell.model_answer),
              column: named(cell.candidate_answer),
              amount: cell.pairs,
            }))}
            format={count}
          />
        </Card>
      </div>
      {disagreements.length > 0 && (
        <Card title="Disagreements" class="short" note={`The latest ${disagreements.length}`}>
          <Table
            label="Disagreements"
            class="opens"
            rows={disagreements}
            columns={[
              timeColumn(links),
              textColumn("Reference", disagreements, (row) => row.external_ref, {
                href: (row) => itemLink(request, { ...row, project: found.project }),
              }),
              textColumn(show(model), disagreements, (row) => named(row.model_answer)),
              textColumn(show(candidate), disagreements, (row) => named(row.candidate_answer)),
              textColumn("True label", disagreements, (row) => named(row.label), { class: "strong" }),
            ]}
          />
        </Card>
      )}
    </section>
  );
}

function points(difference: number): string {
  return (difference * 100).toLocaleString("en-US", { maximumFractionDigits: 1, signDisplay: "exceptZero" });
}
