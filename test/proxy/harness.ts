import { afterAll, beforeAll } from "vitest";
import { NO_DATABASE, startDecilog } from "../support/decilog.js";
import { recordOf, spooled, startScriptedUpstream } from "../support/wire.js";

/** The real binary in front of a scripted upstream, for a whole file. With no database, records stay in the spool. */
export function useProxy(configFor, options = {}) {
  const rig = {
    record: (id) => recordOf(rig.proxy.dataDir, id),
    byReference: (reference) => spooled(rig.proxy.dataDir).find((record) => record.external_ref === reference),
  };
  beforeAll(async () => {
    rig.upstream = await startScriptedUpstream();
    rig.proxy = await startDecilog({ databaseUrl: NO_DATABASE, config: configFor(rig.upstream.url), ...options });
    rig.url = rig.proxy.url;
    rig.on = rig.upstream.on;
  });
  afterAll(async () => {
    rig.upstream.close();
    await rig.proxy.stop();
  });
  return rig;
}
