import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
// The built service, since its threads run built files.
import { runDemo } from "../../dist/demo/run.js";
import { createLog } from "../../dist/log.js";
import { startService } from "../../dist/service/service.js";
import { tempFolder } from "../support/decilog.js";
import { PATIENCE_MS } from "../support/patience.js";
import { createDatabase, hasPostgres } from "../support/postgres.js";
import { findProgram } from "../support/programs.js";

const GUIDES = "docs/guides";
/** The one that erases the others' data goes last. */
const guides = readdirSync(GUIDES).sort((a, b) => Number(a === "erase.md") - Number(b === "erase.md"));

describe.runIf(hasPostgres && findProgram("python3") && findProgram("curl"))("against the demo on Postgres", () => {
  const folder = tempFolder();
  const stopping = new AbortController();
  let database, service, demo, env;

  beforeAll(async () => {
    database = await createDatabase();
    const log = await createLog("error");
    const printed = vi.spyOn(console, "log").mockImplementation(() => {});
    const start = async (config) => (service = await startService({ ...config, databaseUrl: database.url }, log));
    demo = runDemo(start, { listen: "127.0.0.1:0", adminListen: "127.0.0.1:0" }, stopping.signal);
    const configFile = () => /--config (\S+)/.exec(printed.mock.calls.join())[1];
    const DECILOG_CONFIG = await Promise.race([vi.waitFor(configFile, PATIENCE_MS), demo]);
    const shim = `#!/bin/sh\nexec "${process.execPath}" "${resolve("dist/cli/main.js")}" "$@"\n`;
    writeFileSync(join(folder, "decilog"), shim, { mode: 0o755 });
    env = { PATH: folder + delimiter + process.env.PATH, HOME: folder, DATABASE_URL: database.url, DECILOG_CONFIG };
  });

  afterAll(async () => {
    stopping.abort();
    await demo;
    await database.drop();
    rmSync(folder, { recursive: true });
  });

  test.each(guides)("the commands of %s run", async (name) => {
    const blocks = [...readFileSync(join(GUIDES, name), "utf8").matchAll(/^```sh\n(.*?)^```/gms)].map(
      ([, block]) => block,
    );
    expect(blocks).not.toEqual([]);
    const script = blocks
      .join("\n")
      .replace(/http:\/\/(127\.0\.0\.1|localhost):8800/g, service.proxyUrl)
      .replace(/http:\/\/(127\.0\.0\.1|localhost):8801/g, service.adminUrl);
    const cwd = join(folder, name);
    mkdirSync(cwd);
    const { error, stdout, stderr } = await new Promise((done) =>
      execFile("bash", ["-exc", script], { cwd, env }, (error, stdout, stderr) => done({ error, stdout, stderr })),
    );
    expect(error?.code, stderr.slice(-2000)).toBeUndefined();
    expect(stdout).not.toBe("");
  });
});
