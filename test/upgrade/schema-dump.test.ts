import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { hasPostgres, openTestDatabase } from "../support/postgres.js";
import { findProgram } from "../support/programs.js";

const pgDump = findProgram("pg_dump", ["/usr/lib/postgresql/15/bin"]);

test.runIf(hasPostgres && pgDump)("docs/schema.sql is what `npm run schema` writes", async ({ skip }) => {
  const run = (...args) => execFileSync(pgDump, args, { encoding: "utf8" });
  skip(!run("--version").includes(") 15."), "each major version of pg_dump has its own layout, and this needs 15");
  const database = await openTestDatabase("postgres");
  try {
    const weeks = "decilog.*_[0-9]{8}";
    const dump = run("--schema-only", "--no-owner", "--no-privileges", "-n", "decilog", "-T", weeks, database.url);
    const statements = dump.replace(/^(--|SET |SELECT pg_catalog|\\).*\n/gm, "").replace(/\n{3,}/g, "\n\n");
    const title = "-- The present schema, without its weekly partitions. `npm run schema` writes this file.\n\n";
    await expect(`${title + statements.trim()}\n`).toMatchFileSnapshot("../../docs/schema.sql");
  } finally {
    await database.close();
  }
});
