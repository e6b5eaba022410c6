import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { ErrorCounts } from "../../src/metrics/error-counts.js";
import { startMock } from "../../src/mock/server.js";
import { erase } from "../../src/store/erasure/erase.js";
import { storeErrorCounts } from "../../src/store/ingest/store-error-counts.js";
import { runUpkeep } from "../../src/store/upkeep/chores.js";
import { runCli, startDecilog, tempFolder } from "../support/decilog.js";
import { copyEmptyDatabase } from "../support/embedded-template.js";
import { DAY, errorCount, HOUR } from "./calls.js";
import { onBothDatabases } from "./databases.js";

const LIMITED = { project: "shop", upstream: "mock", reason: "status", code: 429 };
const NOON = Date.UTC(2026, 5, 1, 12);

onBothDatabases((db) => {
  const store = (counts) => storeErrorCounts(db, counts);
  const calls = async (args?) => (await db.statistic("error_totals", args)).map((row) => row.calls);

  test("failures are counted once, by the hour, through lost commits and across replicas", async () => {
    const [one, other] = [new ErrorCounts(), new ErrorCounts()];
    one.add(LIMITED, NOON);
    const unheard = (counts) => store(counts).then(() => Promise.reject(new Error("cut after the commit")));
    await expect(one.save(unheard)).rejects.toThrow("cut");
    await one.save(async (counts) => {
      one.add(LIMITED, NOON + 1000);
      await store(counts);
    });
    one.add(LIMITED, NOON + HOUR);
    other.add(LIMITED, NOON + 2000);
    other.add({ ...LIMITED, project: "bank" }, NOON);
    await Promise.all([one.save(store), other.save(store)]);

    expect(await calls({ step: "1 minute", projects: ["shop"] })).toEqual([3, 1]);
    expect(await calls({ since: new Date(NOON + 1.5 * HOUR) })).toEqual([1]);
    expect(await calls({ until: new Date(NOON + HOUR) })).toEqual([1, 3]);
    await one.save(() => expect.unreachable("nothing has changed"));
  });

  test("erasing a project takes its counts for good, and erasing an item takes none", async () => {
    const [theirs, ours] = [errorCount({ at: NOON, project: "bank" }), errorCount({ at: NOON, calls: 5 })];
    await store([theirs, ours]);
    await erase(db, { externalRef: "rf-1001" });
    expect(await calls()).toEqual([1, 5]);
    await erase(db, { project: "bank" });
    await store([{ ...theirs, calls: 2 }]);
    expect(await calls()).toEqual([5]);
  });

  test("retention drops the counts of its weeks", async () => {
    await store([errorCount({ at: Date.now() - 38 * DAY }), errorCount({ at: Date.now() - 29 * DAY, calls: 5 })]);
    await runUpkeep(db, { retentionDays: 30 });
    expect(await calls()).toEqual([5]);
  });
});

test("a stop stores the last failures", async ({ onTestFinished }) => {
  const [mock, dataDir] = [await startMock({ errorRate: 1, errorStatus: 503 }), tempFolder()];
  copyEmptyDatabase(dataDir);
  onTestFinished(() => mock.close().then(() => rmSync(dataDir, { recursive: true })));
  const decilog = await startDecilog({
    dataDir,
    config: { upstreams: { mock: { url: mock.url, format: "systemone" } } },
  });
  await expect.poll(() => decilog.metric("database_up")).toBe(1);
  const body = JSON.stringify({ model: "m", state: "", questions: { q: { type: "noul" } } });
  await (await fetch(`${decilog.url}/v1/systemone`, { method: "POST", body })).text();
  await decilog.stop();
  const query = "select project, upstream, reason, code, calls from error_totals()";
  const { stdout } = await runCli(["sql", query, "--csv", "--data-dir", dataDir]);
  expect(stdout).toBe("project,upstream,reason,code,calls\ndefault,mock,status,503,1\n");
});
