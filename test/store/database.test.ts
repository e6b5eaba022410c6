import { sql } from "drizzle-orm";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { DatabaseUnavailable } from "../../src/store/connection/unavailable.js";
import { hasPostgres, openTestDatabase } from "../support/postgres.js";

describe.each(hasPostgres ? ["embedded", "postgres"] : ["embedded"])("a transaction on %s", (kind) => {
  let database;
  const run = (statement, options) => database.transaction((tx) => tx.execute(statement), options);

  beforeAll(async () => {
    database = await openTestDatabase(kind);
    await run("create table notes (note text)");
  });
  afterAll(() => database.close());

  test("works in the schema decilog and in UTC", async () => {
    const [row] = await run("select current_schema() as schema, current_setting('timezone') as zone");
    expect(row).toEqual({ schema: "decilog", zone: "UTC" });
  });

  test("passes JSON text as it is, and reads arrays", async () => {
    const [row] = await run(sql`select ${'{"a":[1]}'}::jsonb as value, array[0.5, 1]::float8[] as list`);
    expect(row).toEqual({ value: { a: [1] }, list: [0.5, 1] });
  });

  test("rolls back when the work throws", async () => {
    const failing = database.transaction(async (tx) => {
      await tx.execute("insert into notes values ('undone')");
      throw new Error("changed my mind");
    });
    await expect(failing).rejects.toThrow("changed my mind");
    expect(await run("select from notes")).toHaveLength(0);
  });

  test("throws the driver's error, which does not quote the parameters", async () => {
    const error = await run(sql`select ${"private"}::text, 1 / 0`).catch((error) => error);
    expect(error.code).toBe("22012");
    expect(`${error.message} ${JSON.stringify(error)}`).not.toContain("private");
  });

  test("refuses a write when read-only, as the caller's fault", async () => {
    const error = await run("insert into notes values ('x')", { readOnly: true }).catch((error) => error);
    expect(error.code).toBe("25006");
    expect(error).not.toBeInstanceOf(DatabaseUnavailable);
  });

  test("waits its turn among more transactions than connections", async () => {
    const numbers = Array.from({ length: 30 }, (_, n) => n);
    const rows = await Promise.all(numbers.map((n) => run(sql`select ${n}::int as n`)));
    expect(rows.map(([row]) => row.n)).toEqual(numbers);
  });

  test("gives up at its deadline, and the next one works", async () => {
    await expect(run("select pg_sleep(600)", { timeoutMs: 300 })).rejects.toBeInstanceOf(DatabaseUnavailable);
    expect(await run("select 1")).toHaveLength(1);
  });
});
