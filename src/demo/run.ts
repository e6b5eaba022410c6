import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stringify } from "yaml";
import { DEFAULT_FILE } from "../config/load.js";
import { resolveConfig } from "../config/resolve.js";
import type { Config } from "../config/types.js";
import { startMock } from "../mock/server.js";
import type { Database } from "../store/database.js";
import { markSynthetic } from "../store/queries/page/synthetic.js";
import { demoBanner } from "./banner.js";
import { writeHistory } from "./history.js";
import { Inventor } from "./invent.js";
import { LiveTraffic } from "./live.js";
import { demoSettings } from "./settings.js";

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
  try {
    const inventor = new Inventor();
    const traffic = new LiveTraffic(mock, service, inventor);
    await Promise.all([markSynthetic(service.database), writeHistory(service.database, config, inventor, signal)]);
    if (signal.aborted) return;
    await traffic.burst();
    console.log(demoBanner(service.adminUrl, configFile, process.env));
    await traffic.run(signal);
  } finally {
    await service.stop();
    await mock.close();
  }
}
