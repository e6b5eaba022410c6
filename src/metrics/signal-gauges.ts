import { DRIFT_GAUGES } from "../analysis/drift/gauge.js";
import { readSignals } from "../analysis/model-changes/latest.js";
import type { DatabaseGauge } from "./database-gauges.js";

const modelChangeGauge: DatabaseGauge = {
  name: "model_change_timestamp_seconds",
  help: "When a new model first answered a name.",
  labelNames: ["project", "upstream", "model_requested", "model_served"],
  everyMs: 4000,
  read: async (database) =>
    (await readSignals(database)).modelChanges.map(({ project, upstream, model_requested, model_served, ts }) => [
      { project, upstream, model_requested, model_served },
      ts.getTime() / 1000,
    ]),
};

export const SIGNAL_GAUGES = [modelChangeGauge, ...DRIFT_GAUGES];
