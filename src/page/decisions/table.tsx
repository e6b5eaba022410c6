import type { JSX } from "hono/jsx/jsx-runtime";
import { answerName, readWordings } from "../../analysis/browsing/definitions.js";
import type { StatisticRow } from "../../analysis/statistics.js";
import { NOTHING, probability } from "../browser/format.js";
import type { Links } from "../links.js";
import { type Column, detailColumn, Table, textColumn } from "../parts/table.js";
import { tagsColumn } from "../parts/tags.js";
import { questionTitle, textAmong } from "../parts/text.js";
import { Meter, Time } from "../parts/widgets.js";
import { type PageRequest, spansProjects } from "../view.js";

export const UNSURE = 0.7;

type Decision = StatisticRow<"latest_decisions">;

export function questionOf({ project, question_name, question_id }: Decision): { project: string; question: string } {
  return { project, question: question_name || question_id };
}

/** Its link is the one that a click on the row follows. */
export function timeColumn(links: Links): Column<{ decision_id: string; ts: string }> {
  return {
    title: "Time",
    class: "when",
    cell: ({ decision_id, ts }) => (
      <a href={links.decision(decision_id)}>
        <Time at={ts} />
      </a>
    ),
  };
}

export async function decisionTable(request: PageRequest, rows: Decision[]): Promise<JSX.Element> {
  const { database, links } = request;
  const scores = await readWordings(
    database,
    rows.filter(({ type }) => type === "score").map(({ question_id }) => ({ question_id })),
  );
  const named = (row: Decision, answer: string | null): string | null =>
    answer && answerName(scores.get(row.question_id), answer);
  const showAnswer = textAmong(rows.flatMap((row) => [named(row, row.answer), named(row, row.outcome)]));
  return (
    <Table
      label="Decisions, newest first"
      class="opens"
      rows={rows}
      rowAttributes={({ decision_id }) => ({ id: `d${decision_id}` })}
      columns={[
        timeColumn(links),
        spansProjects(request, rows) && detailColumn("Project", rows, ({ project }) => project),
        textColumn("Question", rows, (row) => questionTitle(questionOf(row).question)),
        {
          title: "Answer",
          class: "text",
          cell: (row) => (
            <>
              {row.refusal ? (
                <span class="muted">refused</span>
              ) : (
                <b>{showAnswer(named(row, row.answer) ?? NOTHING)}</b>
              )}
              {!row.delivered && (
                <span class="badge warn" title="The client left before the reply">
                  undelivered
                </span>
              )}
            </>
          ),
        },
        {
          title: "Probability",
          cell: ({ probability: value }) =>
            value !== null && (
              <>
                <Meter value={value} class={value <= UNSURE ? "unsure wide-only" : "wide-only"} />
                <span class="number">{probability(value)}</span>
              </>
            ),
        },
        detailColumn("Action", rows, ({ action }) => action),
        {
          title: "Outcome",
          class: "text",
          cell(row) {
            const outcome = showAnswer(named(row, row.outcome) ?? NOTHING);
            if (row.correct === null) return <span class="muted">{outcome}</span>;
            return row.correct ? <span class="good">right</span> : <span class="bad">wrong: {outcome}</span>;
          },
        },
        detailColumn("Served model", rows, ({ model_served }) => model_served),
        detailColumn("Reference", rows, ({ external_ref }) => external_ref),
        tagsColumn(rows, links),
      ]}
    />
  );
}
