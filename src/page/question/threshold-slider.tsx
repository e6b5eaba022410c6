import type { JSX } from "hono/jsx/jsx-runtime";
import type { CurvePoint } from "../../analysis/thresholds/curve.js";
import type { ByAnswer } from "../../config/types.js";
import { counted, probability, share } from "../browser/format.js";
import { probabilityIn } from "../parameters.js";
import { Matrix } from "../parts/matrix.js";
import { numberColumn } from "../parts/table.js";
import { Card } from "../parts/widgets.js";
import type { PageRequest } from "../view.js";
import { RuleAndClasses } from "./class-outcomes.js";

const USUAL_THRESHOLD = 0.9;

interface Props {
  request: PageRequest;
  /** Ascending. */
  points: CurvePoint[];
  recommended: ByAnswer | null | undefined;
  named(answer: string): string;
}

/** Every step is on the page, so that the slider needs no request. */
export function ThresholdSlider({ request, points, recommended, named }: Props): JSX.Element {
  const wanted =
    probabilityIn(request.query, "threshold") ?? (typeof recommended === "number" ? recommended : USUAL_THRESHOLD);
  const start = points.find(({ threshold }) => threshold >= wanted) ?? points.at(-1);
  return (
    <Card title="Try a threshold" id="threshold" note="Estimates from the random labels, not proofs">
      <label class="slider" hidden>
        <span>
          Threshold <output />
        </span>
        <input
          type="range"
          min="0"
          max={points.length - 1}
          value={start ? points.indexOf(start) : 0}
          autocomplete="off"
        />
      </label>
      {points.map((point) => (
        <div data-threshold={probability(point.threshold)} hidden={point !== start}>
          <AtThreshold point={point} named={named} />
        </div>
      ))}
    </Card>
  );
}

function AtThreshold({ point, named }: { point: CurvePoint } & Pick<Props, "named">): JSX.Element {
  const { automated_share, labelled, error_rate, rule, classes, cells } = point;
  const threshold = probability(point.threshold);
  const byName = new Map(classes.map((row) => [named(row.class), row]));
  return (
    <>
      <p class="lead">
        At {threshold}, <b>{share(automated_share)}</b> of decisions are automatic
        {labelled > 0
          ? [
              ", and ",
              <b>{share(error_rate)}</b>,
              ` of those are wrong, going by ${counted(labelled, "random label")}.`,
            ]
          : ". None of those has a random label."}
      </p>
      <div class="columns two top">
        <div class="stack top">
          <RuleAndClasses label={`True classes at ${threshold}`} rule={rule} classes={classes} named={named} />
        </div>
        {cells.length > 0 && (
          <div class="stack top">
            <p class="note">The automatic answers, as shares of all decisions. Columns are the model's answers.</p>
            <Matrix
              label={`Confusion matrix at ${threshold}`}
              corner="True class"
              order={[...byName.keys()]}
              cells={cells.map((cell) => ({
                row: named(cell.outcome),
                column: named(cell.answer),
                amount: cell.share,
              }))}
              format={share}
              after={[
                numberColumn("Precision", (name) => share(byName.get(name)?.precision)),
                numberColumn("Recall", (name) => share(byName.get(name)?.right)),
              ]}
            />
          </div>
        )}
      </div>
    </>
  );
}
