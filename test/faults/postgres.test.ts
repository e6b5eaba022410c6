import { describe, expect, test } from "vitest";
import { createDatabase, hasPostgres, startPostgres } from "../support/postgres.js";
import { POSTGRES_FAULTS } from "./faults.js";
import { createRig, NOTHING_LOST } from "./rig.js";

async function rigFor({ onTestFinished }, { ownCluster = false } = {}) {
  const cluster = ownCluster ? await startPostgres() : undefined;
  const created = await (cluster?.createDatabase() ?? createDatabase());
  const rig = await createRig({ created, cluster });
  onTestFinished(async () => {
    await rig.close();
    await (cluster?.close() ?? created.drop());
  });
  return rig;
}

describe.skipIf(!hasPostgres).concurrent("every call is answered and stored once, with Postgres", () => {
  test.for(Object.keys(POSTGRES_FAULTS))("%s", async (name, context) => {
    const rig = await rigFor(context, { ownCluster: name.includes("crashed") });
    await rig.start();
    await rig.databaseIs(true);
    rig.startTraffic({ pauseMs: 100 });
    await rig.traffic.more(20);

    const mend = await POSTGRES_FAULTS[name](rig);
    if (mend) {
      await rig.databaseIs(false);
      await rig.traffic.more(20);
      expect((await fetch(`${rig.decilog.adminUrl}/readyz`)).status).toBe(200);
      expect(await rig.decilog.metric("spool_bytes")).toBeGreaterThan(0);
      await mend();
    }
    await rig.traffic.more(20);

    expect(await rig.settle()).toMatchObject({ ...NOTHING_LOST, stored: rig.mock.bill().decisions });
    expect(rig.traffic.failures).toBe(0);
    expect(rig.decilog.output()).toMatch(/records wait on disk.*takes writes again/s);
    expect(rig.decilog.output()).not.toContain(new URL(rig.created.url).password);
  });

  test("down at start-up", async (context) => {
    const rig = await rigFor(context, { ownCluster: true });
    await rig.cluster.stop();
    await rig.start({ databaseUrl: rig.created.url });
    rig.startTraffic();
    await rig.traffic.more(50);
    await context.expect.poll(rig.decilog.output).toContain("ECONNREFUSED");
    expect(await rig.decilog.metric("database_up")).toBe(0);
    await rig.cluster.start();
    expect(await rig.settle()).toMatchObject(NOTHING_LOST);
    expect(rig.traffic.failures).toBe(0);
    expect(rig.decilog.output().match(/ECONNREFUSED 127/g)).toHaveLength(1);
  });
});
