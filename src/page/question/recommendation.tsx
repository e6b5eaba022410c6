import type { JSX } from "hono/jsx/jsx-runtime";
import { type Goal, limitText } from "../../analysis/thresholds/goal.js";
import type { Recommendation } from "../../analysis/thresholds/recommend.js";
import type { BadParameter } from "../parameters.js";
import { HiddenFields } from "../parts/filter-form.js";
import { Sentence } from "../parts/text.js";
import { Card } from "../parts/widgets.js";
import type { PageRequest } from "../view.js";
import { RuleAndClasses } from "./class-outcomes.js";

const VERDICTS: Record<Recommendation["verdict"], [words: string, tone: string]> = {
  found: ["Found", "good"],
  needs_labels: ["Needs more labels", "warn"],
  needs_sample: ["Needs a sample", "warn"],
  limit_too_loose: ["The limit is too loose", "bad"],
  out_of_reach: ["Out of reach", "bad"],
};

interface Props {
  request: PageRequest;
  goal: Goal | undefined;
  problem: BadParameter | undefined;
  recommendation: Recommendation | undefined;
  named(answer: string): string;
  review(changes: { max_error?: string }): string;
}

export function RecommendationCard({ request, goal, problem, recommendation, named, review }: Props): JSX.Element {
  const { query, links } = request;
  const max_error = goal && "max_error" in goal ? limitText(goal.max_error) : undefined;
  const field = (name: string, label: string, placeholder: string): JSX.Element => (
    <label>
      {label}
      <input
        name={name}
        value={query.get(name) ?? ""}
        placeholder={placeholder}
        aria-invalid={name === problem?.parameter ? "true" : undefined}
        autocapitalize="none"
      />
    </label>
  );
  const [words, tone] = recommendation ? VERDICTS[recommendation.verdict] : [];
  return (
    <Card
      title="Recommended threshold"
      note="From the decisions of this period"
      id="recommendation"
      aside={words && <span class={`badge ${tone}`}>{words}</span>}
    >
      <form class="filters" action={`${links.path}#recommendation`} autocomplete="off">
        <HiddenFields query={query} names={["project", "period", "question", "wording", "model"]} />
        {field("max_error", "Error limit, for all answers or for each", max_error ?? "false=0.005,true=0.2")}
        {field("cost", "Or the cost of each wrong answer, and of a review", "false=20,true=1,review=1")}
        <button type="submit">Recommend</button>
      </form>
      {problem && (
        <p class="bad" role="alert">
          {problem.message}
        </p>
      )}
      {recommendation && (
        <>
          <div class="row">
            <p class="lead">
              <Sentence>{recommendation.summary}</Sentence>
            </p>
            {recommendation.verdict.startsWith("needs_") && (
              <a class="button" href={review({ max_error })}>
                Review toward this goal
              </a>
            )}
          </div>
          <RuleAndClasses
            label="What happens to each true class"
            rule={recommendation.rule}
            classes={recommendation.classes}
            named={named}
          />
          {recommendation.gate && (
            <details>
              <summary>The gate to paste into the config</summary>
              <pre class="pasted">{recommendation.gate}</pre>
            </details>
          )}
        </>
      )}
    </Card>
  );
}
