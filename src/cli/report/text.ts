import type { Report, SectionReport } from "../../analysis/report/report.js";
import { formatTable } from "../output/table.js";
import { terminalSafe } from "../output/text.js";
import { adviceText } from "./advice.js";
import type { Asked } from "./sample-hint.js";
import { summaryText } from "./summary.js";
import { classTable, confusionTable, reliabilityTable, thresholdTable } from "./tables.js";

export const ASSUMPTION =
  "Estimates and bounds come from random labels alone, with 95% confidence, and hold while new decisions resemble these.";

export function reportText({ models, drift }: Report, asked: Asked): string {
  return [...models.flatMap((section) => sectionText(section, asked)), driftText(drift), ASSUMPTION].join("\n\n");
}

function sectionText(section: SectionReport, asked: Asked): string[] {
  const { question_name, question_id, type, project, model_served } = section;
  const title = `${question_name ?? "(no name)"} on ${model_served ?? "(no model)"}: ${type} ${question_id}, project ${project}`;
  const parts = [`== ${terminalSafe(title)}`, summaryText(section, asked)];
  if (section.accuracy !== null) parts.push(reliabilityTable(section), confusionTable(section), classTable(section));
  if (section.best_threshold) parts.push(...adviceText(section, section.best_threshold, asked));
  else if (section.random_labels > 0) parts.push(thresholdTable(section));
  return parts;
}

function driftText(drift: Report["drift"]): string {
  const title = "== Drift: the last 24 hours against the 7 days before";
  if (drift.length === 0) return `${title}\n\nNo decisions in those days.`;
  const rows = drift.map((row) => ({
    project: row.project,
    question: row.question_id.slice(0, 10),
    "model requested": row.model_requested,
    before: row.baseline_decisions,
    "24 hours": row.recent_decisions,
    PSI: row.psi?.toFixed(3),
    finding: row.shifted === null ? "too few decisions" : row.shifted ? row.what : "steady",
  }));
  return `${title}\n\n${formatTable(rows)}`;
}
