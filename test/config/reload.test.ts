import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { hashKey } from "../../src/access/keys.js";
import { NO_DATABASE, spawnCli, tempFolder } from "../support/decilog.js";

const KEYS = [{ name: "reader", scopes: ["metrics"], sha256: hashKey("reader") }];

test("a reload never drops the keys by accident, and names what needs a restart", async ({ onTestFinished }) => {
  const cwd = tempFolder();
  const file = join(cwd, "decilog.yaml");
  const save = (settings) => writeFileSync(file, stringify(settings));
  save({ keys: KEYS });
  const places = ["--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0", "--data-dir", join(cwd, "data")];
  const { child, printed, exited } = spawnCli(["serve", ...places, "--database-url", NO_DATABASE], { cwd });
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exited;
    rmSync(cwd, { recursive: true });
  });
  await expect.poll(() => printed.stdout).toMatch(/admin +\S+\n/);
  const withoutKey = async () => (await fetch(`${/admin +(\S+)/.exec(printed.stdout)[1]}/metrics`)).status;
  const reload = async (logged) => {
    child.kill("SIGHUP");
    await expect.poll(() => printed.stderr).toMatch(logged);
  };

  rmSync(file);
  await reload(/not reloaded.*decilog.yaml is empty or gone/);
  writeFileSync(file, "");
  await reload(/empty or gone.*empty or gone/s);
  expect(await withoutKey()).toBe(401);

  save({ retention_days: 3 });
  await reload(/The change to retention_days needs a restart.*Reloaded/s);
  expect(await withoutKey()).toBe(200);
});
