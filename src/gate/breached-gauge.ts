import type { Config } from "../config/types.js";
import type { DatabaseGauge } from "../metrics/database-gauges.js";

export function gateBreachedGauge(currentConfig: () => Config): DatabaseGauge {
  return {
    name: "gate_breached",
    help: "1 while random labels show a gate's automatic answers to be wrong more often than its max_error.",
    labelNames: ["project", "question"],
    everyMs: 10_000,
    async read(database) {
      // Loaded late, so that the proxy need not wait for it to start.
      const { readGateAlarms } = await import("../analysis/thresholds/alarm.js");
      const alarms = await readGateAlarms(database, currentConfig());
      return alarms.map(({ project, question, breached }) => [{ project, question }, Number(breached)]);
    },
  };
}
