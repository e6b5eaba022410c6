import type { JSX } from "hono/jsx/jsx-runtime";
import { answerName, type Wording } from "../../analysis/browsing/definitions.js";
import { read, readStatistic } from "../../analysis/browsing/select.js";
import type { StatisticRow } from "../../analysis/statistics.js";
import { thresholdCurve } from "../../analysis/thresholds/curve.js";
import { recommend } from "../../analysis/thresholds/recommend.js";
import type { Question } from "../links.js";
import { orProblem } from "../parameters.js";
import type { PageRequest } from "../view.js";
import { Accuracy, Confusion } from "./accuracy.js";
import { AnswerCharts } from "./answer-charts.js";
import { goalIn } from "./goal.js";
import { Reliability, Thresholds } from "./label-charts.js";
import { RecommendationCard } from "./recommendation.js";
import { ThresholdSlider } from "./threshold-slider.js";

export type Quality = StatisticRow<"question_quality">;

/** The figures of one wording of a question, as one model answered it. */
export async function sectionFigures(
  request: PageRequest,
  question: Question,
  quality: Quality,
  wording: Wording | undefined,
): Promise<JSX.Element> {
  const { database, period } = request;
  const { project, question_id, model_served } = quality;
  const scope = {
    // A pooled id stands for the whole family, of which the address may name one member.
    question: question_id.startsWith("q_") ? question_id : question.question,
    projects: [project],
    model: model_served ?? undefined,
    since: period.since,
  };
  // The scope also takes in another name with this wording, and every model where this one has no name.
  const own = <Row extends { section: string }>(rows: Row[]): Row[] =>
    rows.filter((row) => row.section === quality.section);
  const hasLabels = quality.random_labels > 0;
  const [goal, problem] = orProblem(() => goalIn(request, question));
  const [mix, histogram, [recommendation], reliability, confusion, classes, curve] = await Promise.all([
    readStatistic(database, "answer_mix", { ...scope, step: period.step }).then(own),
    readStatistic(database, "probability_histogram", scope).then(own),
    goal ? read(database, (tx) => recommend(tx, scope, goal)).then(own) : [],
    hasLabels ? readStatistic(database, "reliability", scope).then(own) : [],
    hasLabels ? readStatistic(database, "confusion", scope).then(own) : [],
    hasLabels ? readStatistic(database, "class_quality", scope).then(own) : [],
    hasLabels ? read(database, (tx) => thresholdCurve(tx, scope)).then(own) : [],
  ]);
  const named = (answer: string): string => answerName(wording, answer);
  const review = (changes = {}): string =>
    request.links.review(question, { period: period.name, wording: question_id, model: model_served, ...changes });
  return (
    <>
      <AnswerCharts period={period} mix={mix} histogram={histogram} named={named} />
      <Accuracy quality={quality} review={review()} />
      <RecommendationCard
        request={request}
        goal={goal}
        problem={problem}
        recommendation={recommendation}
        named={named}
        review={review}
      />
      {curve.length > 0 && (
        <ThresholdSlider request={request} points={curve} recommended={recommendation?.threshold} named={named} />
      )}
      {curve.length > 0 && (
        <div class="columns two">
          {reliability.length > 0 && <Reliability bins={reliability} />}
          <Thresholds rows={curve} links={request.links} />
        </div>
      )}
      {confusion.length > 0 && <Confusion cells={confusion} classes={classes} named={named} />}
    </>
  );
}
