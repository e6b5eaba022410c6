import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../../src/store/connection/open.js";
import { erase } from "../../src/store/erasure/erase.js";
import { migrate } from "../../src/store/schema/migrate.js";
import { DAY, traffic, write } from "../sql/calls.js";
import { tempFolder } from "../support/decilog.js";
import { copyEmptyDatabase } from "../support/embedded-template.js";
import { fillEveryTable } from "./secrets.js";

test("erased text is in none of the embedded database's files", async () => {
  const dataDir = tempFolder();
  onTestFinished(() => rmSync(dataDir, { recursive: true }));
  const filesWith = (text) =>
    readdirSync(dataDir, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name))
      .filter((path) => readFileSync(path).includes(text));
  copyEmptyDatabase(dataDir);
  const database = openDatabase({ dataDir });
  await migrate(database);
  await write(database, traffic(1, 20));
  for (const daysAgo of [1, 200]) await fillEveryTable(database, { at: Date.now() - daysAgo * DAY });
  await database.transaction((tx) => tx.execute("checkpoint"));
  // Like the log files that 0.1.0 kept for reuse: old contents under later names.
  const log = join(dataDir, "postgres/pg_wal");
  const last = readdirSync(log)
    .filter((name) => /^[0-9A-F]{24}$/.test(name))
    .sort()
    .at(-1);
  const later = (step) => (BigInt(`0x${last}`) + step).toString(16).toUpperCase().padStart(24, "0");
  for (const step of [1n, 2n, 3n])
    writeFileSync(join(log, later(step)), Buffer.alloc(statSync(join(log, last)).size, "SECRET"));
  expect(filesWith("SECRET").length).toBeGreaterThan(10);

  await erase(database, { externalRef: "SECRET-ref" });
  await database.close();
  expect(filesWith("SECRET")).toEqual([]);
  expect(filesWith("item-1-3")).not.toEqual([]);
});
