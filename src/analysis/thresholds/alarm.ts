import type { Config } from "../../config/types.js";
import type { Database } from "../../store/connection/database.js";
import { isInFamily } from "../questions/family.js";
import { statistic } from "../statistics.js";

/** The counts are of the stretch of labels that raised the alarm, or else of all that are watched. */
export interface GateAlarm {
  project: string;
  question: string;
  model: string;
  /** The answer that the counts are of, where each has its own limit. */
  answer: string | null;
  breached: boolean;
  labelled: number;
  errors: number;
  since: string | null;
}

const UNLABELLED = { answer: null, breached: false, labelled: 0, errors: 0, since: null };

/** One for each gate that has a `max_error`, or for those on a question, on its family and on its members. */
export async function readGateAlarms(
  database: Database,
  config: Config,
  projects?: readonly string[],
  about?: string,
): Promise<GateAlarm[]> {
  const alarms: GateAlarm[] = [];
  for (const { name: project, gates = [] } of config.projects.values()) {
    if (projects && !projects.includes(project)) continue;
    for (const [question, { model, question_id, threshold, max_error }] of gates) {
      if (max_error === undefined || (about && !isInFamily(about, question) && !isInFamily(question, about))) continue;
      const gate = { project, question, model, question_id, threshold, max_error };
      const limits = await database.transaction((tx) => statistic(tx, "gate_alarm", gate), { readOnly: true });
      alarms.push({ project, question, model, ...(limits.find((limit) => limit.breached) ?? limits[0] ?? UNLABELLED) });
    }
  }
  return alarms;
}
