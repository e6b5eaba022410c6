import { readdirSync } from "node:fs";
import { afterEach, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../../src/store/connection/open.js";
import { erase } from "../../src/store/erasure/erase.js";
import { migrate } from "../../src/store/schema/migrate.js";
import { call, HOUR, noul, write } from "../sql/calls.js";
import { createDatabase, hasPostgres, query } from "../support/postgres.js";

const ALL = readdirSync("migrations").sort();

describe.skipIf(!hasPostgres)("migrate", () => {
  let created;
  let database;
  beforeEach(async () => {
    created = await createDatabase();
    database = openDatabase({ databaseUrl: created.url, dataDir: "" });
  });
  afterEach(async () => {
    await database.close();
    await created.drop();
  });

  test("applies each file once when several start together, as a role that owns only the schema", async () => {
    const applied = await Promise.all([1, 2, 3, 4].map(() => migrate(database)));
    expect(applied.flat()).toEqual(ALL);
  });

  test("creates the schema where the role may, and says what is missing where it may not", async () => {
    await query(created.superuserUrl, "drop schema decilog");
    await expect(migrate(database)).rejects.toThrow(/must own the schema "decilog"/);
    await query(created.superuserUrl, `grant create on database ${created.name} to ${created.name}`);
    expect(await migrate(database)).toEqual(ALL);
  });

  test("applies nothing when a statement fails", async () => {
    await query(created.url, "create table decilog.settings (mine int)");
    await expect(migrate(database)).rejects.toThrow(/cannot migrate.*"settings" already exists/);
    expect(await query(created.url, "select from pg_tables where schemaname = 'decilog'")).toHaveLength(1);
  });

  test("needs no right to write when there is nothing to do", async () => {
    await migrate(database);
    await query(created.superuserUrl, `alter role ${created.name} set default_transaction_read_only = on`);
    const reader = openDatabase({ databaseUrl: created.url, dataDir: "" });
    expect(await migrate(reader).finally(reader.close)).toEqual([]);
  });

  test("refuses a database that a newer decilog has migrated", async () => {
    await migrate(database);
    await query(created.url, "insert into decilog.migrations (name) values ('9999_later.sql')");
    await expect(migrate(database)).rejects.toThrow(/a newer decilog.*9999_later\.sql/);
  });

  test("goes on with a newer decilog's compatible schema, and leaves its routines alone", async () => {
    await migrate(database);
    await query(
      created.url,
      "insert into decilog.migrations (name, compatible) values ('9999_later.sql', true)",
      "update decilog.routines set version = '10.0.0', hash = 'later'",
    );
    expect(await migrate(database)).toEqual([]);
  });

  test("applies the routines again when they have changed, and drops those that are gone", async () => {
    await migrate(database);
    await query(
      created.url,
      "create function decilog.gone() returns integer return 1; create function decilog.mine() returns integer return 2",
      "create view decilog.gone_too as select 1 as one",
      `update decilog.routines set hash = 'earlier', names = names || '["gone", "gone_too"]'`,
    );
    expect(await migrate(database)).toEqual(["the views and functions"]);
    expect(
      await query(
        created.url,
        "select to_regproc('decilog.gone') f, to_regclass('decilog.gone_too') v, decilog.mine()",
      ),
    ).toEqual([{ f: null, v: null, mine: 2 }]);
  });

  test("takes a database in SQL_ASCII with no locale, where a name is still erased in any case", async () => {
    await query(
      created.superuserUrl,
      `create database ${created.name}_c encoding 'SQL_ASCII' locale 'C' template template0`,
    );
    const ascii = openDatabase({ databaseUrl: `${created.superuserUrl}_c`, dataDir: "" });
    onTestFinished(() => ascii.close());
    await migrate(ascii);
    const calls = () =>
      ["Is «ZOË» à Köln?", "Is Zoe à Köln?"].map((text) => call([[noul("q", text), [1]]], { at: Date.now() - HOUR }));
    await write(ascii, calls());
    expect(await erase(ascii, { containing: "zoë" })).toMatchObject({ decisions: 1 });
    expect(await write(ascii, calls())).toBe(1);
  });

  test("refuses a database that cannot hold every character", async () => {
    const name = `${created.name}_latin`;
    await query(created.superuserUrl, `create database ${name} encoding 'LATIN1' locale 'C' template template0`);
    const latin = openDatabase({ databaseUrl: `${created.superuserUrl}_latin`, dataDir: "" });
    await expect(migrate(latin).finally(latin.close)).rejects.toThrow(/encoding is LATIN1.*UTF8/);
  });
});
