import { isDeepStrictEqual } from "node:util";
import { checkExposure } from "../access/exposure.js";
import type { Config } from "../config/types.js";
import { UserError } from "../errors.js";

const FIXED_AT_START = {
  listen: "listen",
  adminListen: "admin_listen",
  dataDir: "data_dir",
  databaseUrl: "database_url",
  logLevel: "log_level",
  retentionDays: "retention_days",
  spoolMaxBytes: "spool_max_mb",
  copyMaxBytes: "copy_max_mb",
} satisfies Partial<Record<keyof Config, string>>;

/** Throws unless `next` may replace the running config. Gives the changed settings that only a restart applies. */
export function checkReload(atStart: Config, running: Config, next: Config): string[] {
  // The defaults let anyone on loopback in, and call the vendors themselves.
  if (running.fileHasSettings && !next.fileHasSettings) {
    throw new UserError(`${running.file} is empty or gone; to serve with the defaults, restart`);
  }
  checkExposure(next);
  // The ports stay where they are, so the new keys must do for them too.
  checkExposure({ ...next, listen: atStart.listen, adminListen: atStart.adminListen });
  return Object.entries(FIXED_AT_START)
    .filter(([field]) => !isDeepStrictEqual(atStart[field as keyof Config], next[field as keyof Config]))
    .map(([, setting]) => setting);
}
