import { stringify } from "yaml";
import type { ByAnswer } from "../../config/types.js";
import type { Section } from "../scope.js";

const AUDIT_SHARE = 0.02;

/** The YAML to paste into the config. A gate needs a question and a served model that have names. */
export function gateBlock(section: Section, threshold: ByAnswer, max_error?: ByAnswer): string | null {
  const { project, question_name, question_id, model_served } = section;
  if (!question_name || model_served === null) return null;
  const gate = {
    model: model_served,
    question_id: question_id.startsWith("q_") ? question_id : undefined,
    threshold,
    max_error,
    audit: AUDIT_SHARE,
  };
  return stringify({ projects: { [project]: { gates: { [question_name]: gate } } } }, { lineWidth: 0 }).trimEnd();
}
