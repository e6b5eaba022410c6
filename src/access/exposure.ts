import { isLoopback } from "../config/loopback.js";
import type { Config } from "../config/types.js";
import { UserError } from "../errors.js";

/** Refuses to serve a network without keys, unless the config says that is meant. */
export function checkExposure({ listen, adminListen, keys, openToAll }: Config): void {
  if (keys.size > 0 || openToAll) return;
  for (const [setting, { host }] of [
    ["listen", listen],
    ["admin_listen", adminListen],
  ] as const) {
    if (isLoopback(host)) continue;
    throw new UserError(
      `${setting}: ${host} is beyond loopback, and there are no keys. Add one (decilog keys new), or set \`auth: none\``,
    );
  }
}
