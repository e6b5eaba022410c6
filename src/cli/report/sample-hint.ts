import type { SectionReport } from "../../analysis/report/report.js";
import { type Goal, limitText } from "../../analysis/thresholds/goal.js";
import { shellWord } from "../../shell.js";

/** The options of the report that a sample for it must repeat. */
export interface Asked {
  goal?: Goal;
  from?: string;
}

/** The command that draws labels for exactly this section. */
export function sampleCommandFor(section: SectionReport, { goal, from }: Asked): string {
  const { question_name, question_id, project, model_served, version } = section;
  // A name alone draws from the wording that was asked last, which need not be this one.
  const question = question_name && (question_id.startsWith("p_") || version?.is_only) ? question_name : question_id;
  const limit = goal && "max_error" in goal ? limitText(goal.max_error) : undefined;
  // A draw for a limit takes no more than it needs.
  const options = { size: limit ? "500" : "200", "max-error": limit, model: model_served, project, from };
  return sampleCommandLine(question, options);
}

export function sampleCommandLine(question: string, options: Record<string, string | null | undefined>): string {
  const flags = Object.entries(options).flatMap(([name, value]) => (value ? `--${name} ${shellWord(value)}` : []));
  const words = question.startsWith("-") ? [...flags, "--", shellWord(question)] : [shellWord(question), ...flags];
  return `decilog sample ${words.join(" ")}`;
}
