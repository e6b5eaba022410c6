import { setFlagsFromString } from "node:v8";
import type { Config } from "../config/types.js";
import { messageOf } from "../errors.js";
import { createLog } from "../log.js";
import { banner } from "./banner.js";
import { startService } from "./service.js";

/** A call's garbage dies young, and is collected sooner than other threads wake to help. ADR 12 has the figures. */
const COLLECTOR_FLAGS = [
  "--no-allocation-site-pretenuring",
  "--no-parallel-scavenge",
  "--no-concurrent-array-buffer-sweeping",
];

/** Serves until a signal, or the database's refusal of the first contact, ends it. */
export async function runServe(loadConfig: () => Promise<Config>): Promise<void> {
  for (const flag of COLLECTOR_FLAGS) setFlagsFromString(flag);
  const config = await loadConfig();
  const log = await createLog(config.logLevel);
  // Every step of stopping has a deadline, and npm and terminals send one signal twice, so repeats are ignored.
  const signalled = new Promise<undefined>((resolve) => {
    for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => resolve(undefined));
  });
  // A log reader that has gone must not take the calls with it.
  process.stderr.on("error", () => {});

  const starting = startService(config, log);
  let reloads: Promise<unknown> = starting.catch(() => {});
  process.on("SIGHUP", () => {
    reloads = reloads.then(async () => {
      try {
        (await starting).reload(await loadConfig());
        log.info("Reloaded the config.");
      } catch (error) {
        log.error(`The config was not reloaded, and the running one stays: ${messageOf(error)}`);
      }
    });
  });
  const service = await starting;
  console.log(banner(config, service.proxyUrl, service.adminUrl));

  const rejection = await Promise.race([signalled, service.rejected]);
  if (rejection) {
    await service.stop({ ...config.shutdown, delayMs: 0, drainMs: 0 });
    throw rejection;
  }
  log.info("Stopping.");
  const records = await service.stop();
  const rest = records > 0 ? `; the next start on ${config.dataDir} delivers them` : "";
  log.info({ records }, `Stopped. ${records} records stay on disk${rest}.`);
  process.exit(0);
}
