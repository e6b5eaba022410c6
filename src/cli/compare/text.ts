import type { Comparison } from "../../analysis/comparison/comparisons.js";
import type { Side } from "../../analysis/comparison/statistics.js";
import { counted, dollars, percent } from "../output/figures.js";
import { formatTable } from "../output/table.js";
import { terminalSafe } from "../output/text.js";
import { sampleCommandLine } from "../report/sample-hint.js";

const MAX_ANSWER_ROWS = 12;
const MAX_DISAGREEMENTS = 10;

export function comparisonText(comparison: Comparison): string {
  const { project, question_name, question_id, model, candidate, summary } = comparison;
  const subject = `${question_name ?? "unnamed"} (${question_id}) in ${project}: ${candidate} against ${model ?? "unknown"}`;
  const heading = [summary, "", subject, ...verdictLines(comparison)].map(terminalSafe).join("\n");
  const sections = [heading, sidesTable(comparison)];
  if (comparison.answers.length > 0) {
    const title =
      comparison.answers.length > MAX_ANSWER_ROWS ? `Who said what, the ${MAX_ANSWER_ROWS} commonest` : "Who said what";
    sections.push(
      `${title}\n${formatTable(comparison.answers.slice(0, MAX_ANSWER_ROWS), ["model_answer", "candidate_answer", "pairs"])}`,
    );
  }
  if (comparison.disagreements.length > 0) {
    const columns = ["decision_id", "external_ref", "model_answer", "candidate_answer", "label", "link"];
    sections.push(
      `Latest disagreements\n${formatTable(comparison.disagreements.slice(0, MAX_DISAGREEMENTS), columns)}`,
    );
  }
  return sections.join("\n\n");
}

function verdictLines(comparison: Comparison): string[] {
  const { pairs, agreement, verdict, labels, candidate_right, model_right, gaps, labels_needed } = comparison;
  if (agreement === null) return [`Verdict: ${verdict}. There are no pairs.`];
  const points = (share: number): string => `${share > 0 ? "+" : ""}${(100 * share).toFixed(1)}`;
  const lines = [`They agree on ${percent(agreement)} of ${counted(pairs, "pair")}.`];
  if (comparison.model === comparison.candidate) return [...lines, `Verdict: ${verdict}. It is one model.`];
  if (labels + gaps > 0) {
    const unlabelled = gaps > 0 ? ` Drawn and left without a label: ${gaps}.` : "";
    lines.push(
      `In ${counted(labels, "random label")} of disagreements, the candidate was right ${counted(candidate_right, "time")} ` +
        `and the model ${counted(model_right, "time")}.${unlabelled}`,
    );
  }
  lines.push(
    `Verdict: ${verdict}. The candidate's accuracy differs by ${points(comparison.difference_low)} to ` +
      `${points(comparison.difference_high)} points.`,
  );
  if (labels_needed !== null && comparison.unlabelled_disagreements > 0) {
    const { question_name, question_id, candidate: against, model, project } = comparison;
    const options = { size: String(labels_needed), against, model, project };
    lines.push(`To draw them: ${sampleCommandLine(question_name ?? question_id, options)}`);
  }
  return lines;
}

function sidesTable({ sides, max_error, random_labels }: Comparison): string {
  const milliseconds = (ms: number | null): string => (ms === null ? "" : `${Math.round(ms)} ms`);
  const rows: [string, (side: Side) => string][] = [
    ["cost of 1,000 decisions", costText],
    ["median latency", (side) => milliseconds(side.latency_p50_ms)],
    ["95th percentile", (side) => milliseconds(side.latency_p95_ms)],
    ["refusals", (side) => String(side.refusals)],
    ["failures", (side) => String(side.failures ?? "")],
  ];
  if (random_labels > 0) {
    rows.push(
      [`accuracy, from ${counted(random_labels, "random label")}`, accuracyText],
      [`automated within ${percent(max_error)} errors`, reachText],
    );
  }
  return formatTable(rows.map(([name, of]) => ({ "": name, model: of(sides.model), candidate: of(sides.candidate) })));
}

function costText({ cost_per_thousand_usd: usd, unpriced_share: unpriced }: Side): string {
  if (usd === null) return unpriced === null ? "" : "unpriced";
  return unpriced ? `${dollars(usd)} (${percent(unpriced)} unpriced)` : dollars(usd);
}

function accuracyText({ accuracy = null, accuracy_low = 0, accuracy_high = 0 }: Side): string {
  return `${percent(accuracy)} (${percent(accuracy_low)} to ${percent(accuracy_high)})`.trim();
}

function reachText({ threshold_verdict, threshold, automated_share = null }: Side): string {
  return threshold_verdict === "found" ? `${percent(automated_share)} at ${threshold}` : (threshold_verdict ?? "");
}
