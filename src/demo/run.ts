import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stringify } from "yaml";
import { storeOutcomes } from "../analysis/outcomes/store-outcomes.js";
import { DEFAULT_FILE } from "../config/load.js";
import { resolveConfig } from "../config/resolve.js";
import type { Config } from "../config/types.js";
import { startMock } from "../mock/server.js";
import type { Database } from "../store/connection/database.js";
import { storeErrorCounts } from "../store/ingest/store-error-counts.js";
import { writeBatch } from "../store/ingest/write-batch.js";
import { markSynthetic } from "../store/synthetic.js";
import { demoBanner } from "./banner.js";
import { inventHistory } from "./history.js";
import { Inventor } from "./invent.js";
import { LiveTraffic } from "./live.js";
import { demoSettings } from "./settings.js";

const CALLS_A_BATCH = 1000;
/** Few enough that the page, which shares the embedded database's one session, stays quick. */
const OUTCOMES_A_BATCH = 100;

interface Service {
  proxyUrl: string;
  adminUrl: string;
  database: Database;
  stop(): Promise<unknown>;
}

/** Runs the demo until `signal` ends it, and leaves nothing behind. */
export async function runDemo(startService: (config: Config) => Promise<Service>, signal: AbortSignal): Promise<void> {
  console.log("Making up eight days of history…");
  const folder = mkdtempSync(join(tmpdir(), "decilog-demo-"));
  // On exit rather than in `finally`, which a crash or a closed pipe would skip.
  process.on("exit", () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));

  const mock = await startMock();
  const settings = await demoSettings(join(folder, "data"), mock.url);
  const configFile = join(folder, DEFAULT_FILE);
  writeFileSync(configFile, stringify(settings));
  const config = resolveConfig(settings);
  const service = await startService(config);
  const { database } = service;
  try {
    const inventor = new Inventor();
    const traffic = new LiveTraffic(mock, service, inventor);
    const { records, definitions, outcomes, errors } = inventHistory(config, inventor);
    await markSynthetic(database);
    await storeErrorCounts(database, errors);
    await inBatches(records, CALLS_A_BATCH, signal, (batch) => writeBatch(database, { records: batch, definitions }));
    if (signal.aborted) return;
    await traffic.burst();
    console.log(demoBanner(service.adminUrl, configFile, process.env));
    // The labels take as long again, and there is plenty to see without them.
    await Promise.all([
      inBatches(outcomes, OUTCOMES_A_BATCH, signal, (batch) =>
        storeOutcomes(database, config.defaultProject.name, batch),
      ),
      traffic.run(signal),
    ]);
  } finally {
    await service.stop();
    await mock.close();
  }
}

async function inBatches<T>(
  items: T[],
  size: number,
  signal: AbortSignal,
  store: (batch: T[]) => Promise<unknown>,
): Promise<void> {
  for (let start = 0; start < items.length && !signal.aborted; start += size)
    await store(items.slice(start, start + size));
}
