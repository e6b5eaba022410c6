import { readWording } from "../../analysis/browsing/definitions.js";
import { readComparisons } from "../../analysis/comparison/comparisons.js";
import type { DrawScope } from "../../analysis/samples/draw.js";
import { nextReview, type Progress } from "../../analysis/samples/review.js";
import type { Section } from "../../analysis/scope.js";
import { limitText } from "../../analysis/thresholds/goal.js";
import { textIn } from "../parameters.js";
import { modelName, questionTitle, Text } from "../parts/text.js";
import { Card, Problem } from "../parts/widgets.js";
import { LONGEST_PERIOD, periodIn, periodReaching } from "../period.js";
import { findQuestion } from "../question/find.js";
import { gateLimit, limitIn } from "../question/goal.js";
import type { PageRequest, View } from "../view.js";
import { Item } from "./item.js";
import { lastAnswer } from "./last-answer.js";
import { ProgressCard, type Standing } from "./progress.js";

const MAX_OPTIONS = 2000;

export async function reviewView(request: PageRequest, reviewer: string): Promise<View> {
  const { database, config, query, links } = request;
  const found = await findQuestion(request, "", {
    title: "Review",
    lead: "Choose a question. You will be shown its decisions one at a time, drawn at random, to say what the right answer was.",
    href(question) {
      const limit = limitIn(query) ?? gateLimit(config, question);
      return links.here({
        project: question.project,
        question: question.question,
        max_error: limit && limitText(limit),
      });
    },
  });
  if ("content" in found) return found;
  const { project, question, versions } = found;
  const named = textIn(query, "wording") ?? found.wording;
  const scope: DrawScope = {
    question:
      versions.length > 1 && versions.some(({ question_id }) => question_id === named) ? (named as string) : question,
    projects: [project],
    model: textIn(query, "model"),
    max_error: limitIn(query),
    against: textIn(query, "against"),
    // As `decilog sample` does, it draws from all of history unless told otherwise.
    since: query.get("period") ? periodIn(query).since : undefined,
  };
  const action = links.here({ last: null, unknown: null });
  const [{ section, item, progress }, last] = await Promise.all([
    nextReview(database, config, scope, reviewer),
    lastAnswer(request, action),
  ]);
  const [wording, standing] = await Promise.all([
    item && readWording(database, { question_id: item.question_id, first: MAX_OPTIONS }),
    standingOf(request, scope, section, progress),
  ]);
  const { first_seen } = versions.find(({ question_id }) => question_id === section.question_id) ?? versions[0];
  const period = query.get("period") || (periodReaching(new Date(first_seen))?.name ?? LONGEST_PERIOD);
  const result = scope.against
    ? links.compare(found, { period })
    : links.question(found, { period, wording: named, model: scope.model, max_error: query.get("max_error") });
  const unknown = textIn(query, "unknown");
  return {
    title: `Review ${questionTitle(question)}`,
    content: (
      <div class="review">
        <div class="row">
          <h1>
            Review <Text>{questionTitle(question)}</Text>
          </h1>
          <span class="note">
            <Text>{modelName(section.model_served)}</Text>
            {scope.against && [", where ", <Text>{scope.against}</Text>, " disagrees"]}
          </span>
        </div>
        {last}
        {unknown && (
          <Problem>
            Nothing was saved: <Text>{unknown}</Text> is not one of the options.
          </Problem>
        )}
        {item && wording ? (
          <Item item={item} wording={wording} action={action} />
        ) : (
          <Card title="Nothing more to review">
            <p class="muted">
              {progress.waiting > 0
                ? "The items that are left are with other reviewers."
                : "No decision is left whose label would help. New ones may come with new calls."}
            </p>
          </Card>
        )}
        <ProgressCard query={query} progress={progress} standing={standing} result={result} />
      </div>
    ),
  };
}

async function standingOf(
  { database }: PageRequest,
  { question, projects, since, against }: DrawScope,
  section: Section,
  { recommendation: advice }: Progress,
): Promise<Standing | undefined> {
  if (!against) return advice && { summary: advice.summary, more: advice.verdict === "found" ? 0 : advice.more_labels };
  const comparison = (await readComparisons(database, { question, projects, since, against })).find(
    ({ question_id, model }) => question_id === section.question_id && model === section.model_served,
  );
  return (
    comparison && {
      summary: comparison.summary,
      more: comparison.verdict === "needs_labels" ? comparison.labels_needed : 0,
    }
  );
}
