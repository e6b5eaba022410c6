import type { JSX } from "hono/jsx/jsx-runtime";
import type { StatisticRow } from "../../analysis/statistics.js";
import { count, counted, figure, share } from "../browser/format.js";
import { Matrix } from "../parts/matrix.js";
import { numberColumn } from "../parts/table.js";
import { Card, Estimate, Figure } from "../parts/widgets.js";
import type { Quality } from "./section.js";

export function Accuracy({ quality, review }: { quality: Quality; review: string }): JSX.Element {
  const { accuracy, accuracy_low, accuracy_high, random_labels, labelled, labelled_wrong, gaps } = quality;
  if (accuracy === null)
    return (
      <Card title="Accuracy is not known yet">
        <p>
          {random_labels + gaps > 0
            ? `The random labels do not yet stand for all decisions${gaps > 0 ? `: ${counted(gaps, "drawn decision")} went without one` : ""}.`
            : labelled === 0
              ? "None of these decisions has an outcome yet."
              : `These decisions have ${counted(labelled, "label")}, and ${count(labelled_wrong)} of them say that the answer was wrong. But people tend to label what is unsure or complained of, so that is no estimate.`}{" "}
          Accuracy and calibration need labels on a random sample of all the decisions, which decilog draws for you.
        </p>
        <p class="row">
          <span class="note">
            From a terminal, <code>decilog sample</code> gives the sample as a spreadsheet.
          </span>
          <a class="button main" href={review}>
            Review a random sample
          </a>
        </p>
      </Card>
    );
  return (
    <dl class="card figures">
      <Figure label="Accuracy" value={share(accuracy)}>
        {share(accuracy_low)} to {share(accuracy_high)}, with 95% confidence
      </Figure>
      <Figure label="Calibration error" value={figure(quality.ece)}>
        Stated against true probability; lower is better
      </Figure>
      <Figure label="Random labels" value={count(random_labels)}>
        {gaps > 0 && `${count(gaps)} more passed over · `}
        <a href={review}>Review more</a>
      </Figure>
      <Figure label="All labels received" value={count(labelled)}>
        {count(labelled_wrong)} say that the answer was wrong
      </Figure>
    </dl>
  );
}

interface ConfusionProps {
  cells: StatisticRow<"confusion">[];
  classes: StatisticRow<"class_quality">[];
  named(answer: string): string;
}

export function Confusion({ cells, classes, named }: ConfusionProps): JSX.Element {
  const byName = new Map(classes.map((row) => [named(row.class), row]));
  const measure = (title: string, name: "precision" | "recall") =>
    numberColumn<string>(title, (answer) => {
      const row = byName.get(answer);
      return <Estimate value={row?.[name]} low={row?.[`${name}_low`]} high={row?.[`${name}_high`]} />;
    });
  return (
    <Card title="Confusion matrix" note="Shares of all decisions, with no threshold. Columns are the model's answers.">
      <Matrix
        label="Confusion matrix"
        corner="True class"
        cells={cells.map((cell) => ({ row: named(cell.outcome), column: named(cell.answer), amount: cell.share }))}
        format={share}
        after={[measure("Precision", "precision"), measure("Recall", "recall")]}
      />
    </Card>
  );
}
