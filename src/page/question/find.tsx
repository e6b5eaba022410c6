import { readVersions, type Version } from "../../analysis/browsing/questions.js";
import { readStatistic } from "../../analysis/browsing/select.js";
import { ApiError } from "../../api/errors.js";
import type { Question } from "../links.js";
import { MAX_QUESTIONS, QuestionList } from "../overview/question-list.js";
import { checkedText, textIn } from "../parameters.js";
import { Heading } from "../parts/heading.js";
import { Table, textColumn } from "../parts/table.js";
import { isQuestionId, questionTitle, Text } from "../parts/text.js";
import { Card } from "../parts/widgets.js";
import { grouped } from "../sums.js";
import type { PageRequest, View } from "../view.js";

export interface FoundQuestion extends Question {
  /** Newest first. */
  versions: [Version, ...Version[]];
  /** The wording that the address named, if it gave an id in place of a name. */
  wording?: string;
}

interface Purpose {
  title: string;
  /** What choosing a question here leads to. */
  lead: string;
  href(question: Question, wording?: string): string;
}

/** The one question that an address names, or else a view that lets the reader choose it. */
export async function findQuestion(
  request: PageRequest,
  inPath: string,
  purpose: Purpose,
): Promise<FoundQuestion | View> {
  const { database, projects, query } = request;
  const asked = inPath || textIn(query, "question");
  if (!asked) return busiestQuestions(request, purpose);
  const versions = asked.includes("\0") ? [] : await readVersions(database, projects, checkedText("question", asked));
  const matches = grouped(versions, (version) => [version.project, nameOf(version)]);
  const [own, another] = matches;
  if (!own) throw new ApiError(404, "not_found", "there is no question with this name or id");
  const wording = isQuestionId(asked) ? asked : undefined;
  if (another)
    return severalQuestions(
      asked,
      matches.map(([one]) => ({ project: one.project, question: nameOf(one) })),
      (question) => purpose.href(question, wording),
    );
  const { project } = own[0];
  const question = wording ? nameOf(own[0]) : asked;
  if (question === asked) return { project, question, versions: own };
  const [newest = own[0], ...older] = await readVersions(database, [project], question);
  return { project, question, versions: [newest, ...older], wording };
}

function nameOf({ question_name, question_id }: Version): string {
  return question_name || question_id;
}

async function busiestQuestions(request: PageRequest, { title, lead, href }: Purpose): Promise<View> {
  const { database, projects, period } = request;
  const questions = await readStatistic(database, "question_list", {
    since: period.since,
    projects,
    max_rows: MAX_QUESTIONS,
  });
  return {
    title,
    content: (
      <>
        <Heading request={request} title={title} />
        <p class="muted">{lead}</p>
        {questions.length > 0 ? (
          <QuestionList request={request} questions={questions} href={(question) => href(question)} />
        ) : (
          <p class="card empty">No question was asked in this period.</p>
        )}
      </>
    ),
  };
}

function severalQuestions(asked: string, questions: Question[], href: (question: Question) => string): View {
  return {
    title: questionTitle(asked),
    content: (
      <>
        <h1>
          <Text>{questionTitle(asked)}</Text>
        </h1>
        <Card title="Which question do you mean?" note="Each has figures of its own">
          <Table
            label="Questions"
            class="opens"
            rows={questions}
            columns={[
              textColumn("Question", questions, ({ question }) => questionTitle(question), { href }),
              { title: "Project", class: "fill", cell: ({ project }) => project },
            ]}
          />
        </Card>
      </>
    ),
  };
}
