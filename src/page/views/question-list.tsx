import type { JSX } from "hono/jsx/jsx-runtime";
import type { Drift } from "../../analysis/browsing/changes.js";
import type { BusyQuestion } from "../../analysis/browsing/questions.js";
import { count, figure, NOTHING, usd } from "../browser/format.js";
import { link } from "../parameters.js";
import { questionLink } from "../parts/links.js";
import { hasDrifted } from "../parts/signals.js";
import { type Column, Table } from "../parts/table.js";
import { Meter } from "../parts/widgets.js";
import { titleOf } from "../question-text.js";

interface Props {
  questions: BusyQuestion[];
  /** Highest first. */
  drift: Drift[];
  period?: string;
}

export function QuestionList({ questions, drift, period }: Props): JSX.Element {
  const { decisions: most = 1, all_questions: all = 0, project: firstProject } = questions[0] ?? {};
  const projectColumn: Column<BusyQuestion>[] = questions.some(({ project }) => project !== firstProject)
    ? [
        {
          title: "Project",
          cell: ({ project }) => (
            <a class="quiet" href={link("/", { project, period })}>
              {project}
            </a>
          ),
        },
      ]
    : [];
  const columns: Column<BusyQuestion>[] = [
    { title: "Question", class: "clip", cell: (row) => <a href={questionLink(row, { period })}>{titleOf(row)}</a> },
    ...projectColumn,
    {
      title: "Wording",
      class: "fill muted wide-only",
      cell: ({ wording }) => wording,
    },
    { title: "Type", class: "muted wide-only", cell: ({ type }) => type },
    { title: "Served by", class: "clip muted wide-only", cell: ({ models }) => models.join(", ") },
    {
      title: "Decisions",
      class: "number",
      cell: ({ decisions }) => (
        <>
          {count(decisions)}
          <Meter value={decisions / most} class="c0 after wide-only" />
        </>
      ),
    },
    {
      title: "Drift (PSI)",
      class: "number wide-only",
      cell: (row) => <Psi drift={drift.find((found) => isOf(found, row))} />,
    },
    { title: "Cost", class: "number", cell: ({ cost_usd }) => usd(cost_usd) },
    { title: "Unpriced", class: "number muted", cell: ({ unpriced_decisions }) => count(unpriced_decisions) },
  ];
  return (
    <section class="card">
      <div class="row">
        <h2>Questions</h2>
        <span class="note">
          {all > questions.length ? `The busiest ${questions.length} of ${count(all)}` : "Busiest first"}
        </span>
      </div>
      <Table label="Questions" rows={questions} columns={columns} />
    </section>
  );
}

function isOf(drift: Drift, { project, question_id }: BusyQuestion): boolean {
  return drift.project === project && drift.question_id === question_id;
}

function Psi({ drift }: { drift?: Drift }): JSX.Element {
  if (!drift)
    return (
      <span class="muted" title="Too few decisions to tell">
        {NOTHING}
      </span>
    );
  return hasDrifted(drift) ? <b class="warn">{figure(drift.psi)}</b> : <span class="muted">{figure(drift.psi)}</span>;
}
