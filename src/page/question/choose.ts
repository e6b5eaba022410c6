import type { Version } from "../../analysis/browsing/questions.js";
import type { Section } from "../../analysis/scope.js";
import { modelName } from "../parts/text.js";
import type { FoundQuestion } from "./find.js";
import type { Quality } from "./section.js";

interface Wishes {
  wording: string | undefined;
  model: string | undefined;
  /** Of the question's latest decision, which decides whatever the address leaves open. */
  latest: Pick<Section, "question_id" | "model_served"> | undefined;
}

/** The wording to show first, and the section to show in detail: none if the address names one without decisions. */
export function choose(
  { versions }: FoundQuestion,
  sections: Quality[],
  { wording, model, latest }: Wishes,
): { version: Version; chosen: Quality | undefined } {
  const ofModel = sections.filter((row) => model === undefined || modelName(row.model_served) === model);
  const amongst = (rows: Quality[]): Version[] =>
    versions.filter(({ question_id }) => rows.some((row) => row.question_id === question_id));
  // A wording that is pooled is no version of its own, and then its pool is shown.
  const version =
    versions.find(({ question_id }) => question_id === wording) ??
    amongst(ofModel).find(({ question_id }) => question_id === latest?.question_id) ??
    amongst(ofModel)[0] ??
    amongst(sections)[0] ??
    versions[0];
  const own = ofModel.filter(({ question_id }) => question_id === version.question_id);
  return { version, chosen: own.find(({ model_served }) => model_served === latest?.model_served) ?? own[0] };
}
