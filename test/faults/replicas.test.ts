import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { startMock } from "../../src/mock/server.js";
import { freePort } from "../support/cluster.js";
import { startDecilog, tempFolder } from "../support/decilog.js";
import { clearOfMidnight } from "../support/midnight.js";
import { createDatabase, hasPostgres } from "../support/postgres.js";
import { hasFrontEnds, startNginx, startPgBouncer } from "./front-ends.js";
import { compare, NOTHING_LOST } from "./rig.js";
import { decide, startTraffic, until } from "./traffic.js";

test.skipIf(!hasPostgres || !hasFrontEnds)(
  "two replicas behind nginx and PgBouncer start together, and lose nothing when one is killed",
  async ({ onTestFinished }) => {
    const created = await createDatabase();
    onTestFinished(created.drop);
    const bouncer = await startPgBouncer(created.url);
    onTestFinished(bouncer.close);
    const mock = await startMock();
    onTestFinished(mock.close);
    const places = [];
    for (const dataDir of [tempFolder(), tempFolder()]) {
      places.push({ dataDir, port: await freePort() });
      onTestFinished(() => rmSync(dataDir, { recursive: true }));
    }
    const nginx = await startNginx(places.map(({ port }) => port));
    onTestFinished(nginx.close);
    const start = async ({ dataDir, port }) => {
      const upstreams = { mock: { url: mock.url, format: "systemone" } };
      const config = { listen: `127.0.0.1:${port}`, log_level: "debug", upstreams };
      const replica = await startDecilog({
        config,
        dataDir,
        databaseUrl: bouncer.url,
        env: { DECILOG_SECRET: "s".repeat(32) },
      });
      onTestFinished(() => replica.stop("SIGKILL"));
      return replica;
    };

    await clearOfMidnight();
    const [steady, killed] = await Promise.all(places.map(start));
    await until(() => [steady, killed].every((replica) => replica.output().includes("upkeep")), "each to try upkeep");
    expect((steady.output() + killed.output()).match(/did the upkeep/g)).toHaveLength(1);

    const traffic = startTraffic(() => nginx.url, { pauseMs: 10 });
    onTestFinished(traffic.stop);
    for (const replica of [steady, killed]) {
      await until(async () => (await replica.metric("records_stored_total")) > 100, "each to store");
    }
    await killed.stop("SIGKILL");
    await traffic.more(50);
    const restarted = await start(places[1]);
    await until(async () => (await restarted.metric("requests_total")) > 20, "nginx to use it again");
    await traffic.stop();
    const questions = Object.fromEntries(
      Array.from({ length: 400 }, (_, n) => [`q${n}`, { type: "noul", instructions: `${n}?` }]),
    );
    const manyIds = await decide(nginx.url, { questions });
    await Promise.all([steady.stop(), restarted.stop()]);

    expect(manyIds).toHaveLength(400);
    expect(await compare({ databaseUrl: created.url }, [...traffic.ids, ...manyIds])).toMatchObject(NOTHING_LOST);
    const logs = [steady, killed, restarted].map((replica) => replica.output()).join("");
    expect(logs.match(/migrated the database/g)).toHaveLength(1);
    expect(logs).not.toMatch(/"level":"(warn|error)"/);
  },
);
