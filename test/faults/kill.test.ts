import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { spawnCli } from "../support/decilog.js";
import { createDatabase, hasPostgres } from "../support/postgres.js";
import { EMBEDDED_FAULTS, killProxy } from "./faults.js";
import { createRig, NOTHING_LOST } from "./rig.js";
import { until } from "./traffic.js";

/** `npm run soak -- --kills 50` is the long version. */
const KILLS = 4;

async function killUnderLoad(rig) {
  for (let kill = 0; kill < KILLS; kill++) {
    // Every other kill comes while the database is still being opened.
    if (kill % 2 === 0) await rig.databaseIs(true);
    await rig.traffic.more(20);
    await sleep(Math.random() * 300);
    await killProxy(rig);
  }
}

describe.concurrent("every id received is stored once", () => {
  test.skipIf(!hasPostgres)("through kill -9, on Postgres", async ({ onTestFinished }) => {
    const created = await createDatabase();
    const rig = await createRig({ created });
    onTestFinished(() => rig.close().then(created.drop));
    await rig.start();
    rig.startTraffic({ pauseMs: 5 });
    await killUnderLoad(rig);
    expect(await rig.settle()).toMatchObject(NOTHING_LOST);
  });

  test("through a dead thread, a stall and kill -9, on the embedded database", async ({ onTestFinished }) => {
    const rig = await createRig();
    onTestFinished(rig.close);
    // serve starts while another command runs the database, and takes it over when that command dies.
    const tail = spawnCli(["tail", "--data-dir", rig.dataDir]);
    onTestFinished(() => tail.child.kill("SIGKILL"));
    await until(() => tail.printed.stderr.includes("Waiting"), "tail to start");
    await rig.start();
    rig.startTraffic();
    await until(() => tail.printed.stdout.includes("urgency"), "tail to show a decision");
    tail.child.kill("SIGKILL");
    await tail.exited;
    await rig.traffic.more(20);
    expect(await rig.settle()).toMatchObject(NOTHING_LOST);

    rig.startTraffic();
    for (const fault of Object.values(EMBEDDED_FAULTS)) {
      await rig.databaseIs(true);
      await fault(rig);
      await rig.traffic.more(20);
      expect(await rig.settle()).toMatchObject(NOTHING_LOST);
      expect(rig.traffic.failures).toBe(0);
      rig.startTraffic();
    }
    await killUnderLoad(rig);
    expect(await rig.settle()).toMatchObject(NOTHING_LOST);
  });
});
