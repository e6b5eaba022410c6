import type { Section } from "../scope.js";

/** Gives the function that finds a section's rows. */
export function bySection<Row extends { section: string }>(rows: Row[]): (of: { section: string }) => Row[] {
  const groups = new Map<string, Row[]>();
  for (const row of rows) {
    const group = groups.get(row.section) ?? [];
    groups.set(row.section, group);
    group.push(row);
  }
  return ({ section }) => groups.get(section) ?? [];
}

export function sectionOf({ section, project, question_name, question_id, model_served }: Section): Section {
  return { section, project, question_name, question_id, model_served };
}
