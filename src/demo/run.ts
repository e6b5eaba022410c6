import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stringify } from "yaml";
import { storeOutcomes } from "../analysis/outcomes/store-outcomes.js";
import { recommend } from "../analysis/thresholds/recommend.js";
import { DEFAULT_FILE } from "../config/load.js";
import { resolveConfig } from "../config/resolve.js";
import type { Config, Gate } from "../config/types.js";
import { startMock } from "../mock/server.js";
import type { Database } from "../store/connection/database.js";
import { writeBatch } from "../store/ingest/write-batch.js";
import { markSynthetic } from "../store/synthetic.js";
import { demoBanner } from "./banner.js";
import { History } from "./history.js";
import { Inventor } from "./invent.js";
import { startItemPages } from "./items.js";
import { LiveTraffic } from "./live.js";
import { type DemoPorts, demoSettings } from "./settings.js";
import { GATE_AGE_MS, GATED, HISTORY_MS } from "./shop.js";

const BATCH = 1000;

interface Service {
  proxyUrl: string;
  adminUrl: string;
  database: Database;
  reload(config: Config): void;
  stop(): Promise<unknown>;
}

/** Runs the demo until `signal` ends it, and leaves nothing behind. */
export async function runDemo(
  startService: (config: Config) => Promise<Service>,
  ports: DemoPorts,
  signal: AbortSignal,
): Promise<void> {
  console.log("Making up eight days of history…");
  const folder = mkdtempSync(join(tmpdir(), "decilog-demo-"));
  // On exit rather than in `finally`, which a crash or a closed pipe would skip.
  process.on("exit", () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));

  const inventor = new Inventor();
  const [mock, candidate, items] = await Promise.all([startMock(), startMock(), startItemPages(inventor)]);
  const urls = { mock: mock.url, candidate: candidate.url, items: items.url };
  const settings = await demoSettings(join(folder, "data"), urls, ports);
  const ungated = resolveConfig(settings());
  const service = await startService(ungated);
  const { database } = service;
  try {
    const now = Date.now();
    await markSynthetic(database);
    await store(new History(ungated, inventor, now).invent(HISTORY_MS, GATE_AGE_MS), ungated, database, signal);
    const gated = settings(await provenGates(database));
    const config = resolveConfig(gated);
    await store(new History(config, inventor, now).invent(GATE_AGE_MS, 0), config, database, signal);
    if (signal.aborted) return;
    service.reload(config);

    const configFile = join(folder, DEFAULT_FILE);
    writeFileSync(configFile, stringify(gated));
    const traffic = new LiveTraffic(mock, candidate, service, inventor);
    await traffic.burst();
    console.log(demoBanner(service.adminUrl, configFile, process.env));
    await traffic.run(signal);
  } finally {
    await service.stop();
    await Promise.all([mock, candidate, items].map((server) => server.close()));
  }
}

async function store(history: History, config: Config, database: Database, signal: AbortSignal): Promise<void> {
  const { records, labels } = history;
  const definitions = [...history.definitions];
  for (let start = 0; start < records.length && !signal.aborted; start += BATCH) {
    await writeBatch(database, { records: records.slice(start, start + BATCH), definitions });
  }
  for (let start = 0; start < labels.length && !signal.aborted; start += BATCH) {
    await storeOutcomes(database, config.defaultProject.name, labels.slice(start, start + BATCH));
  }
}

/** What the shop would have pasted from `decilog report`. */
async function provenGates(database: Database): Promise<Record<string, Gate>> {
  const { question, maxError: max_error, audit } = GATED;
  const [found] = await database.transaction((tx) => recommend(tx, { question }, { max_error }));
  if (!found?.threshold || !found.model_served) return {};
  return { [question]: { model: found.model_served, threshold: found.threshold, max_error, audit } };
}
