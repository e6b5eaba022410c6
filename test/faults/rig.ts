import { rmSync } from "node:fs";
import { startMock } from "../../src/mock/server.js";
import { openDatabase } from "../../src/store/connection/open.js";
import { freePort } from "../support/cluster.js";
import { startDecilog, tempFolder } from "../support/decilog.js";
import { startFaultRelay } from "../support/fault-relay.js";
import { startTraffic, until } from "./traffic.js";

/**
 * The real binary between the mock and a database, with clients calling it. Given `created` (see createDatabase) it
 * reaches that through a fault relay; without, it runs the embedded one. `start` may be called again after a stop.
 */
export async function createRig({ created, cluster, config = {}, mockOptions } = {}) {
  const mock = await startMock(mockOptions);
  const relay = created && (await startFaultRelay(created.url));
  const dataDir = tempFolder();
  // The clients go on calling a killed proxy, so its port must not pass to another test.
  const listen = `127.0.0.1:${await freePort()}`;
  const rig = {
    mock,
    relay,
    created,
    cluster,
    dataDir,
    decilog: undefined,
    traffic: undefined,
    async start(options) {
      const settings = { listen, upstreams: { mock: { url: mock.url, format: "systemone" } }, ...config };
      rig.decilog = await startDecilog({ config: settings, dataDir, databaseUrl: relay?.url, ...options });
    },
    startTraffic(options) {
      rig.traffic = startTraffic(() => rig.decilog.url, options);
    },
    databaseIs: (up) =>
      until(async () => (await rig.decilog.metric("database_up")) === Number(up), `database_up to be ${Number(up)}`),
    drained: (timeoutMs) =>
      until(async () => (await rig.decilog.metric("spool_bytes")) === 0, "the spool to empty", timeoutMs),
    compare: (ids) => compare({ databaseUrl: created?.url, dataDir }, ids),
    /** Ends the traffic, waits for the spool to drain, and compares the ids received with those stored. */
    async settle(timeoutMs) {
      await rig.traffic.stop();
      await rig.databaseIs(true);
      await rig.drained(timeoutMs);
      return rig.compare(rig.traffic.ids);
    },
    async close() {
      await rig.traffic?.stop();
      await rig.decilog?.stop("SIGKILL");
      relay?.close();
      await mock.close();
      rmSync(dataDir, { recursive: true, force: true });
    },
  };
  return rig;
}

export const NOTHING_LOST = { missing: 0, doubled: 0, miscounted: 0 };

/** `miscounted` is how far the hourly summaries are from the rows. */
export async function compare(config, received) {
  const database = openDatabase(config);
  const read = (query) => database.transaction((tx) => tx.execute(query), { timeoutMs: 0 });
  try {
    const rows = await read("select decision_id from decisions");
    const [{ summed }] = await read("select coalesce(sum(decisions), 0) as summed from decision_hours");
    const stored = new Set(rows.map((row) => row.decision_id));
    return {
      received: received.length,
      stored: rows.length,
      missing: received.filter((id) => !stored.has(id)).length,
      doubled: rows.length - stored.size,
      miscounted: Number(summed) - rows.length,
    };
  } finally {
    await database.close();
  }
}
