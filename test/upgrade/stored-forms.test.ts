import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { expect, onTestFinished, test } from "vitest";
import { runCli, startDecilog, tempFolder } from "../support/decilog.js";
import { createDatabase, hasPostgres, query } from "../support/postgres.js";
import { EVERYTHING, RECORDS, releaseScript, SPOOL } from "./release.js";

function scratchFolder() {
  const folder = tempFolder();
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

async function scratchDatabase() {
  const created = await createDatabase();
  onTestFinished(created.drop);
  return created;
}

/** Opens it with today's decilog. Every row must come back, with every column that it had. */
async function expectOpensWhole(before, flags) {
  const run = async (...args) => {
    const { code, stdout, stderr } = await runCli([...args, ...flags]);
    expect(code, stderr).toBe(0);
    return stdout;
  };
  const [{ everything: after }] = JSON.parse(await run("sql", EVERYTHING, "--json"));
  expect(before.answers.filter(({ outcome }) => outcome !== null)).toHaveLength(3);
  for (const [name, rows] of Object.entries(before)) {
    const columns = Object.keys(rows[0]).filter((column) => column !== "content_hash");
    const asText = (row) => JSON.stringify(columns.map((column) => [column, row[column]]));
    expect(after[name].map(asText).sort(), name).toEqual(rows.map(asText).sort());
  }
  expect(after.requests.map(({ kind }) => kind).sort()).toEqual(["chat", ...Array(10).fill("decision")]);
  expect(await run("delete", "--external-ref", "rf-1", "--yes")).toContain("Erased 1 call with 3 decisions");
}

test.runIf(hasPostgres)("the database of 0.1.0 opens whole", async () => {
  const { url } = await scratchDatabase();
  const [{ everything }] = await query(url, releaseScript(), "set time zone 'UTC'", EVERYTHING);
  await expectOpensWhole(everything, ["--database-url", url]);
});

test("the embedded folder of 0.1.0 opens whole", async () => {
  const { version } = JSON.parse(readFileSync("node_modules/@electric-sql/pglite/package.json", "utf8"));
  expect(version, "the folder must be made by the PGlite of 0.1.0; install that one under an alias").toBe("0.6.3");
  const dataDir = scratchFolder();
  const pglite = await PGlite.create({ dataDir: join(dataDir, "postgres") });
  await pglite.exec(`create schema decilog; set time zone 'UTC'; ${releaseScript()}`);
  const [{ everything }] = (await pglite.query(EVERYTHING)).rows;
  await pglite.close();
  await expectOpensWhole(everything, ["--data-dir", dataDir]);
});

test.runIf(hasPostgres)("the spool of 0.1.0 lands whole", async () => {
  const { url } = await scratchDatabase();
  const dataDir = scratchFolder();
  cpSync(SPOOL, join(dataDir, "spool"), { recursive: true });
  const proxy = await startDecilog({ dataDir, databaseUrl: url });
  onTestFinished(() => proxy.stop());
  await expect.poll(() => proxy.metric("spool_bytes")).toBe(0);

  expect(await proxy.sql("select * from requests order by request_id")).toMatchObject(
    RECORDS.map(({ decisions, model_alias, ...columns }) => columns),
  );
  const stored = await proxy.sql(`
    select question_id, question_name, d.type, probabilities, answer_index, probability
    from decisions d join questions using (question_id) order by decision_id`);
  expect(stored.map(Object.values)).toEqual(RECORDS.flatMap(({ decisions }) => decisions.map(([, ...rest]) => rest)));
});
