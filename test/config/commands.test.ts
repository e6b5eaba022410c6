import { appendFileSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { hashKey } from "../../src/access/keys.js";
import { loadConfig } from "../../src/config/load.js";
import { NO_DATABASE, runCli, startDecilog, tempFolder } from "../support/decilog.js";

const cwd = tempFolder();
const file = join(cwd, "decilog.yaml");
afterAll(() => rmSync(cwd, { recursive: true }));

function expectOneLine({ code, stderr }, message) {
  expect(stderr).toMatch(message);
  expect([code, stderr.trimEnd().split("\n").length]).toEqual([1, 1]);
}

test("init writes a valid file once, every commented setting is valid, and a new key's entry fits it", async () => {
  expect((await runCli(["init"], { cwd })).code).toBe(0);
  expectOneLine(await runCli(["init"], { cwd }), "already exists");
  writeFileSync(file, readFileSync(file, "utf8").replace(/^( *)# (?= *[a-z_-]+:)/gm, "$1"));
  const { stdout } = await runCli(["keys", "new", "--name", "checkout", "--project", "shop", "--scopes", "proxy,read"]);
  appendFileSync(file, stdout.replace(/^#.*\n/gm, ""));

  const config = await loadConfig({ config: file }, {});
  expect(config).toMatchObject({ retentionDays: 400, defaultProject: { name: "shop" } });
  expect(config.upstreams.has("iryx")).toBe(true);
  expect(config.keys.get(hashKey(/dl_\S+/.exec(stdout)[0]))).toMatchObject({
    name: "checkout",
    scopes: new Set(["proxy", "read"]),
  });
});

test("check passes a good config and fails a bad one or an unreachable database", async () => {
  writeFileSync(file, "data_dir: ./data");
  expect(await runCli(["check"], { cwd })).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/valid[\s\S]*embedded/),
  });
  expectOneLine(await runCli(["check"], { cwd, env: { DATABASE_URL: NO_DATABASE } }), /127.0.0.1:1/);
  writeFileSync(file, "data_dir: [1]");
  expectOneLine(await runCli(["check"], { cwd }), "decilog.yaml: data_dir: expected text");
});

describe("serve", () => {
  let running;
  const serve = (...args) =>
    runCli(["serve", "--listen", "0", "--admin-listen", "0", "--data-dir", join(cwd, "other"), ...args]);
  beforeAll(async () => {
    running = await startDecilog({ databaseUrl: NO_DATABASE });
  });
  afterAll(() => running.stop());

  test("prints the base URLs to paste, and keeps its folder to its owner", () => {
    expect(running.output()).toContain(`TYPESAFE_BASE_URL=${running.url}/typesafe\n`);
    expect(running.output()).toContain(`OPENAI_BASE_URL=${running.url}/openai/v1\n`);
    expect(["", "spool", "secret"].map((name) => statSync(join(running.dataDir, name)).mode & 0o077)).toEqual([
      0, 0, 0,
    ]);
  });

  test.each(["listen", "admin-listen"])("names a port in use: %s", async (flag) => {
    expectOneLine(
      await serve(`--${flag}`, new URL(running.url).host),
      `already in use. Change \`${flag.replace("-", "_")}\``,
    );
  });

  test("refuses a data folder that another is serving", async () => {
    expectOneLine(await serve("--data-dir", running.dataDir), "another decilog is already serving");
  });

  test("refuses a data folder that cannot be made", async () => {
    expectOneLine(await serve("--data-dir", join(running.configFile, "below")), "cannot use the data folder");
  });

  test.each(["listen", "admin-listen"])("refuses to listen widely without keys: %s", async (flag) => {
    expectOneLine(await serve(`--${flag}`, "0.0.0.0:0"), /beyond loopback.*auth: none/);
  });

  test("names a config file that is missing", async () => {
    expectOneLine(await serve("--config", "absent.yaml"), /cannot read the config.*absent.yaml/);
  });
});
