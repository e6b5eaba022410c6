import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli, tempFolder } from "../support/decilog.js";

test("a mistyped data folder is not taken for a database with nothing to erase", async ({ onTestFinished }) => {
  const parent = tempFolder();
  onTestFinished(() => rmSync(parent, { recursive: true }));
  const dataDir = join(parent, "typo");
  const cli = (...args) => runCli([...args, "--data-dir", dataDir]);
  const erase = () => cli("delete", "--external-ref", "rf-1001", "--yes");

  expect(await erase()).toMatchObject({ code: 1, stdout: "", stderr: expect.stringMatching(/there is no embedded/) });
  expect(existsSync(dataDir)).toBe(false);
  expect((await cli("sql", "select 1")).stderr).toBe(`Creating a new embedded database in ${dataDir}/postgres.\n`);
  expect((await erase()).stderr).toBe(`No call in the embedded database in ${dataDir}/postgres matches.\n`);
});
