import type { SectionReport } from "../../analysis/report/report.js";
import { percent } from "../output/figures.js";
import { formatTable } from "../output/table.js";
import { terminalSafe } from "../output/text.js";
import { type Asked, sampleCommandFor } from "./sample-hint.js";
import { className } from "./tables.js";

type Advice = NonNullable<SectionReport["best_threshold"]>;

export function adviceText(section: SectionReport, advice: Advice, asked: Asked): string[] {
  const { verdict, summary, rule, classes, gate } = advice;
  const parts = [safeLines(summary)];
  if (verdict === "needs_sample" || verdict === "needs_labels") {
    parts.push(
      `Label at /review on the page, or fill in the CSV from:\n  ${terminalSafe(sampleCommandFor(section, asked))}`,
    );
  }
  if (rule.length === 0) return parts;
  parts.push(["The rule", ...rule.map((line) => `  ${terminalSafe(line)}`)].join("\n"));
  parts.push(
    classes.length > 0
      ? classFates(advice)
      : "What it does to each true class is unknown without random labels from all decisions.",
  );
  if (gate) parts.push(`To have the proxy apply it, add this to the config:\n\n${safeLines(gate)}`);
  return parts;
}

function safeLines(text: string): string {
  return text.split("\n").map(terminalSafe).join("\n");
}

function classFates({ classes }: Advice): string {
  return formatTable(
    classes.map((one) => ({
      "true class": className(one.class),
      share: percent(one.share),
      labels: one.labelled,
      "handled rightly": percent(one.right),
      "sent to a person": percent(one.to_person),
      "handled wrongly": percent(one.wrong),
      "at most": percent(one.wrong_high),
    })),
  );
}
