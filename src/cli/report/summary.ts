import type { SectionReport } from "../../analysis/report/report.js";
import { clipped } from "../../record/text.js";
import { counted, dollars, percent } from "../output/figures.js";
import { terminalSafe } from "../output/text.js";
import { type Asked, sampleCommandFor } from "./sample-hint.js";

type Line = [name: string, value: string];

const MAX_TEXT = 200;
const SHOWN_THRESHOLDS = [0.8, 0.9, 0.95, 0.99];

export function summaryText(section: SectionReport, asked: Asked): string {
  const lines = [...wordingLines(section), ...volumeLines(section), ...labelLines(section, asked)];
  return lines.map(([name, value]) => `${name.padEnd(11)}${terminalSafe(value)}`).join("\n");
}

function wordingLines({ version }: SectionReport): Line[] {
  if (!version) return [];
  const { wording, wordings, members, first_seen, last_seen, changes } = version;
  const lines: Line[] = [];
  if (wordings > 1 || members > 0) {
    lines.push(["Pooled", `${counted(wordings, "wording")}${members > 0 ? ` under ${counted(members, "name")}` : ""}`]);
  }
  if (wording) lines.push([wordings > 1 ? "Example" : "Wording", shortened(wording)]);
  if (changes) lines.push(["Changed", shortened(changes)]);
  return [...lines, ["Asked", `from ${first_seen.slice(0, 10)} to ${last_seen.slice(0, 10)} (UTC), of any model`]];
}

function shortened(text: string): string {
  const start = clipped(text, MAX_TEXT);
  return start === text ? text : `${start}…`;
}

function volumeLines(section: SectionReport): Line[] {
  const { decisions, delivered, refusals, latency, thresholds } = section;
  const lines: Line[] = [
    ["Decisions", `${decisions} (${refusals} refused, ${decisions - delivered} not delivered)`],
    ["Cost", `${dollars(section.cost_usd) || "unknown"} (${counted(section.unpriced_decisions, "decision")} unpriced)`],
  ];
  if (latency?.latency_sample) {
    const [p50, p95, p99] = [latency.p50_ms, latency.p95_ms, latency.p99_ms].map((ms) => ms?.toFixed(1));
    const sample = latency.latency_sample < decisions ? ` (of the latest ${latency.latency_sample})` : "";
    lines.push(["Latency", `p50 ${p50} ms, p95 ${p95} ms, p99 ${p99} ms${sample}`]);
  }
  const shown = thresholds.filter((row) => SHOWN_THRESHOLDS.includes(row.threshold) && row.automated_share !== null);
  if (shown.length > 0) {
    lines.push(["Automated", shown.map((row) => `${percent(row.automated_share)} at ${row.threshold}`).join(", ")]);
  }
  return lines;
}

function labelLines(section: SectionReport, asked: Asked): Line[] {
  const { labelled, labelled_wrong, random_labels, gaps, accuracy, accuracy_low, accuracy_high } = section;
  const received = `${labelled} received, ${labelled_wrong} of them against the model; ${random_labels || "none"} random`;
  const passedOver = gaps > 0 ? `; ${counted(gaps, "drawn decision")} left without one` : "";
  const lines: Line[] = [["Labels", (labelled > 0 ? received : "none") + passedOver]];
  const interval = `${percent(accuracy_low)} to ${percent(accuracy_high)}`;
  if (accuracy !== null) {
    const [brier, logLoss, ece] = [section.brier, section.log_loss, section.ece].map((score) => score?.toFixed(4));
    return [
      ...lines,
      ["Accuracy", `${percent(accuracy)} (${interval})`],
      ["Scores", `Brier ${brier}, log loss ${logLoss}, ECE ${ece}`],
    ];
  }
  const known =
    gaps > 0 && accuracy_low !== null
      ? `only known to be ${interval}`
      : "unknown without random labels from all decisions";
  lines.push(["Accuracy", known]);
  if (!asked.goal) lines.push(["Get labels", `at /review on the page, or with: ${sampleCommandFor(section, asked)}`]);
  return lines;
}
