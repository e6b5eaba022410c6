import { readDrift } from "../analysis/drift/gauge.js";
import { readModelChanges } from "../analysis/model-changes/latest.js";
import type { Database } from "../store/connection/database.js";
import type { DatabaseGauge } from "./database-gauges.js";

const modelChangeGauge: DatabaseGauge = {
  name: "model_change_timestamp_seconds",
  help: "When a new model first answered a name.",
  labelNames: ["project", "upstream", "model_requested", "model_served"],
  everyMs: 4000,
  read: async (database) =>
    (await readModelChanges(database)).map(({ project, upstream, model_requested, model_served, ts }) => [
      { project, upstream, model_requested, model_served },
      ts.getTime() / 1000,
    ]),
};

/** The two gauges ask at the same moments, and share the read that is under way. */
const reading = new WeakMap<Database, ReturnType<typeof readDrift>>();

function driftGauge(figure: "psi" | "shifted", help: string): DatabaseGauge {
  return {
    name: `drift_${figure}`,
    help,
    labelNames: ["project", "question", "model_requested"],
    everyMs: 30_000,
    async read(database) {
      const rows = reading.get(database) ?? readDrift(database).finally(() => reading.delete(database));
      reading.set(database, rows);
      return (await rows).flatMap(({ project, question, model_requested, [figure]: value }) =>
        value === null ? [] : [[{ project, question, model_requested }, Number(value)]],
      );
    },
  };
}

export const SIGNAL_GAUGES = [
  modelChangeGauge,
  driftGauge("psi", "The last 24 hours of a question against the 7 days before."),
  driftGauge("shifted", "1 while a question's last 24 hours differ markedly from the 7 days before."),
];
