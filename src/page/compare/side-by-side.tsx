import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { Comparison } from "../../analysis/comparison/comparisons.js";
import type { Side } from "../../analysis/comparison/statistics.js";
import { count, counted, limit, ms, probability, share, usd } from "../browser/format.js";
import { numberColumn, Table } from "../parts/table.js";
import { modelName } from "../parts/text.js";
import { Card, Estimate } from "../parts/widgets.js";

type Measure = [name: string, show: (side: Side) => Child];

const TRAFFIC: Measure[] = [
  ["Cost per 1,000 decisions", costOf],
  ["Median latency", (side) => ms(side.latency_p50_ms)],
  ["p95 latency", (side) => ms(side.latency_p95_ms)],
  ["Refusals", (side) => count(side.refusals)],
  ["Failures", (side) => count(side.failures)],
];

type Props = { comparison: Comparison; show(model: string): JSX.Element };

export function SideBySide({ comparison, show }: Props): JSX.Element {
  const { model, candidate, sides, random_labels, max_error } = comparison;
  const quality: Measure[] = [
    ["Accuracy", (side) => <Estimate value={side.accuracy} low={side.accuracy_low} high={side.accuracy_high} />],
    [`Automated at ${limit(max_error)} error`, automatedBy],
  ];
  return (
    <Card title="Side by side" note="On the paired decisions only">
      <Table
        label="Side by side"
        rows={random_labels > 0 ? [...TRAFFIC, ...quality] : TRAFFIC}
        columns={[
          { title: "", class: "fill muted", cell: ([name]) => name },
          numberColumn<Measure>(show(modelName(model)), ([, figure]) => figure(sides.model)),
          numberColumn<Measure>(show(candidate), ([, figure]) => figure(sides.candidate)),
        ]}
      />
      <p class="note">
        {random_labels > 0
          ? `Accuracy comes from ${counted(random_labels, "random label")}, with its 95% interval.`
          : "Each model's own accuracy, and what it could automate, need random labels of all decisions, not only of the disagreements."}
      </p>
    </Card>
  );
}

function costOf({ cost_per_thousand_usd: cost, unpriced_share: unpriced }: Side): Child {
  if (cost === null) return <span class="warn">unpriced</span>;
  return [usd(cost), Boolean(unpriced) && <span class="interval warn"> ({share(unpriced)} unpriced)</span>];
}

function automatedBy({ threshold_verdict: verdict, threshold, automated_share }: Side): Child {
  if (verdict !== "found") return <span class="muted">{verdict?.replaceAll("_", " ")}</span>;
  return [share(automated_share), <span class="interval"> (from {probability(threshold)})</span>];
}
