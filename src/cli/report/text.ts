import type { ModelReport, Report } from "../../analysis/report/report.js";
import { counted, dollars, percent } from "../output/figures.js";
import { formatTable } from "../output/table.js";
import { terminalSafe } from "../output/text.js";

export const ASSUMPTION =
  "Accuracy, calibration and error bounds assume that the labelled decisions resemble the rest. " +
  "The bounds hold with 95% confidence for all 20 thresholds at once.";

export function reportText({ models, drift }: Report, maxError?: number): string {
  const sections = models.flatMap((model) => modelSections(model, maxError));
  return [...sections, driftSection(drift), ASSUMPTION].join("\n\n");
}

function modelSections(model: ModelReport, maxError?: number): string[] {
  const { question_name, question_id, type, project, model_served } = model;
  const title = `${question_name ?? "(no name)"} on ${model_served ?? "(no model)"}: ${type} ${question_id}, project ${project}`;
  const sections = [`== ${terminalSafe(title)}`, summary(model)];
  if (model.labelled > 0) sections.push(`Reliability\n${reliabilityTable(model)}`);
  sections.push(`Thresholds\n${thresholdTable(model)}`);
  if (maxError !== undefined) sections.push(advice(model, maxError));
  return sections;
}

function summary(model: ModelReport): string {
  const { decisions, delivered, refusals, labelled, latency } = model;
  const lines = [
    ["Decisions", `${decisions} (${refusals} refused, ${decisions - delivered} not delivered)`],
    ["Cost", `${dollars(model.cost_usd) || "unknown"} (${counted(model.unpriced_decisions, "decision")} unpriced)`],
  ];
  if (latency?.latency_sample) {
    const [p50, p95, p99] = [latency.p50_ms, latency.p95_ms, latency.p99_ms].map((ms) => ms?.toFixed(1));
    const sample = latency.latency_sample < decisions ? ` (of the latest ${latency.latency_sample})` : "";
    lines.push(["Latency", `p50 ${p50} ms, p95 ${p95} ms, p99 ${p99} ms${sample}`]);
  }
  if (labelled === 0) {
    lines.push(["Labels", 'none; send some with "decilog outcomes import" or POST /v1/outcomes']);
  } else {
    const [brier, logLoss, ece] = [model.brier, model.log_loss, model.ece].map((score) => score?.toFixed(4));
    lines.push(
      ["Labels", `${labelled} (${percent(model.label_coverage)} of the answers)`],
      ["Accuracy", percent(model.accuracy)],
      ["Scores", `Brier ${brier}, log loss ${logLoss}, ECE ${ece}`],
    );
  }
  return lines.map(([name, value]) => `${name?.padEnd(11)}${value}`).join("\n");
}

function reliabilityTable({ reliability }: ModelReport): string {
  return formatTable(
    reliability.map((bin) => ({
      probability: `${bin.low.toFixed(1)} to ${bin.high.toFixed(1)}`,
      labels: bin.labelled,
      stated: percent(bin.mean_probability),
      accuracy: percent(bin.accuracy),
    })),
  );
}

function thresholdTable({ thresholds, labelled }: ModelReport): string {
  const rows = thresholds.map((row) => ({
    threshold: row.threshold.toFixed(3),
    automated: percent(row.automated_share),
    labels: row.labelled,
    errors: row.errors,
    "error rate": percent(row.error_rate),
    "at most": row.labelled > 0 ? percent(row.error_bound) : "",
  }));
  return formatTable(rows, labelled > 0 ? undefined : ["threshold", "automated"]);
}

function advice({ best_threshold: best, labelled }: ModelReport, maxError: number): string {
  const goal = `an error rate of at most ${percent(maxError)}`;
  if (!best || best.verdict === "out_of_reach") {
    return `Out of reach: on the labels so far, no threshold can show ${goal}.`;
  }
  const choice = `${best.threshold}, which automates ${percent(best.automated_share)} of the decisions`;
  if (best.verdict === "found") {
    return `For ${goal}, use the threshold ${choice} with an error rate of at most ${percent(best.error_bound)}.`;
  }
  const proviso = labelled > 0 ? "if the error rate stays as it is" : "if none shows an error";
  return `Showing ${goal} needs about ${counted(best.more_labels, "more label")}, ${proviso}. The threshold would be ${choice}.`;
}

function driftSection(drift: Report["drift"]): string {
  const title = "== Drift: the last 24 hours against the 7 days before";
  if (drift.length === 0) return `${title}\n\nNo decisions in those days.`;
  const table = formatTable(
    drift.map((row) => ({
      project: row.project,
      question: row.question_id,
      "model requested": row.model_requested,
      before: row.baseline_decisions,
      "24 hours": row.recent_decisions,
      PSI: row.psi?.toFixed(3) ?? "needs 500 in each",
    })),
  );
  return `${title} (a PSI over 0.2 is a shift)\n\n${table}`;
}
