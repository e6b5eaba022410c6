import { readGateAlarms } from "../analysis/thresholds/alarm.js";
import type { Config } from "../config/types.js";
import type { DatabaseGauge } from "../metrics/database-gauges.js";

export function gateBreachedGauge(currentConfig: () => Config): DatabaseGauge {
  return {
    name: "gate_breached",
    help: "1 while random labels show a gate's automatic answers to be wrong more often than its max_error.",
    labelNames: ["project", "question"],
    everyMs: 10_000,
    read: async (database) =>
      (await readGateAlarms(database, currentConfig())).map(({ project, question, breached }) => [
        { project, question },
        Number(breached),
      ]),
  };
}
