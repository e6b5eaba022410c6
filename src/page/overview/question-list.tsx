import type { JSX } from "hono/jsx/jsx-runtime";
import type { StatisticRow } from "../../analysis/statistics.js";
import { count, counted, NOTHING, usd } from "../browser/format.js";
import { type Column, numberColumn, Table, textColumn } from "../parts/table.js";
import { modelName, questionTitle, textAmong } from "../parts/text.js";
import { Card, Gap, Meter } from "../parts/widgets.js";
import { type PageRequest, spansProjects } from "../view.js";

export const MAX_QUESTIONS = 100;
const MAX_MODELS = 3;

type Question = StatisticRow<"question_list">;
type Drift = StatisticRow<"drift">;

interface Props {
  request: PageRequest;
  questions: Question[];
  drift?: Drift[];
  /** Where each name leads, if not to the question's own page. */
  href?(question: Question): string;
}

export function QuestionList({ request, questions, drift, href }: Props): JSX.Element {
  const { links } = request;
  const { decisions: most = 1, all_questions: all = 0 } = questions[0] ?? {};
  const showModel = textAmong(questions.flatMap(({ models }) => models.slice(0, MAX_MODELS)));
  const columns: (Column<Question> | false)[] = [
    textColumn("Question", questions, ({ question }) => questionTitle(question), {
      href: href ?? ((row) => links.question(row)),
    }),
    spansProjects(request, questions) &&
      textColumn("Project", questions, ({ project }) => project, { href: ({ project }) => links.here({ project }) }),
    { title: "Wording", class: "line muted wide-only", cell: ({ wording }) => <bdi>{wording}</bdi> },
    { title: "Type", class: "muted wide-only", cell: kindOf },
    {
      title: "Served by",
      class: "text muted wide-only",
      cell: ({ models }) => (
        <div>
          {models.slice(0, MAX_MODELS).map((model) => (
            <div>{showModel(modelName(model))}</div>
          ))}
          {models.length > MAX_MODELS && `and ${count(models.length - MAX_MODELS)} more`}
        </div>
      ),
    },
    numberColumn("Decisions", ({ decisions }) => (
      <>
        {count(decisions)}
        <Meter value={decisions / most} class="after wide-only" />
      </>
    )),
    drift !== undefined && {
      title: "Drift",
      class: "wide-only",
      cell: (row) => <Shift drift={drift.filter((found) => isOf(found, row))} />,
    },
    numberColumn("Cost", ({ cost_usd }) => usd(cost_usd)),
    numberColumn("Unpriced", ({ unpriced_decisions }) => <Gap amount={unpriced_decisions} />),
  ];
  return (
    <Card
      title="Questions"
      note={all > questions.length ? `The busiest ${questions.length} of ${count(all)}` : "Busiest first"}
    >
      <Table label="Questions" class="opens" rows={questions} columns={columns} />
    </Card>
  );
}

function kindOf({ type, members, dynamic, wordings }: Question): string {
  const versions = dynamic ? "dynamic" : wordings > 1 && counted(wordings, "wording");
  return [type, members > 0 && `family of ${count(members)}`, versions].filter(Boolean).join(" · ");
}

function isOf(drift: Drift, { project, question }: Question): boolean {
  return drift.project === project && (drift.question_name ?? drift.question_id) === question;
}

function Shift({ drift }: { drift: Drift[] }): JSX.Element {
  if (drift.some(({ shifted }) => shifted)) return <b class="warn">shifted</b>;
  if (drift.some(({ shifted }) => shifted === false)) return <span class="muted">steady</span>;
  return (
    <span class="muted" title="Too few decisions to tell">
      {NOTHING}
    </span>
  );
}
