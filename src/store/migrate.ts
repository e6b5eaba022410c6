import { readdir, readFile } from "node:fs/promises";
import { sql } from "drizzle-orm";
import { codeOf, messageOf } from "../errors.js";
import type { Database, Transaction } from "./database.js";
import { DatabaseUnavailable, DatabaseUnusable } from "./unavailable.js";

const FOLDER = new URL("../../migrations/", import.meta.url);
const TIMEOUT_MS = 30 * 60_000;

/** Applies the migrations that the database lacks, all or none, and returns their names. Safe to run from many replicas. */
export async function migrate(database: Database): Promise<string[]> {
  // The usual start needs no lock and no right to write.
  if ((await pendingMigrations(database)).length === 0) return [];
  try {
    return await database.transaction(applyPending, { timeoutMs: TIMEOUT_MS });
  } catch (error) {
    if (error instanceof DatabaseUnavailable) throw error;
    const code = codeOf(error);
    const blocked = code === "55P03" || code === "40P01";
    if (blocked) throw new DatabaseUnavailable("migrating has to wait for another session's lock", code);
    const advice = code === "42501" ? `; the role must own the schema "decilog" or be allowed to create it` : "";
    throw new DatabaseUnusable(`cannot migrate the database: ${messageOf(error)}${advice}`, code);
  }
}

export async function pendingMigrations(database: Database): Promise<string[]> {
  try {
    return await database.transaction(findPending, { timeoutMs: 10_000, readOnly: true });
  } catch (error) {
    if (codeOf(error) !== "42501") throw error;
    throw new DatabaseUnusable(`the database role may not read the schema "decilog": ${messageOf(error)}`, "42501");
  }
}

async function findPending(tx: Transaction): Promise<string[]> {
  const known = (await readdir(FOLDER)).filter((file) => /^\d{4}_\w+\.sql$/.test(file)).sort();
  const [table] = await tx.execute(
    sql`select from pg_tables where schemaname = 'decilog' and tablename = 'migrations'`,
  );
  const rows = table ? await tx.execute<{ name: string }>(sql`select name from decilog.migrations order by name`) : [];
  const applied = rows.map((row) => row.name);
  const unknown = applied.find((name) => !known.includes(name));
  if (unknown) {
    throw new DatabaseUnusable(`a newer decilog has migrated this database (${unknown}); upgrade this one to use it`);
  }
  return known.filter((name) => !applied.includes(name));
}

async function applyPending(tx: Transaction): Promise<string[]> {
  const [row] = await tx.execute<{ server_encoding: string }>(sql`show server_encoding`);
  if (row && !["UTF8", "SQL_ASCII"].includes(row.server_encoding)) {
    throw new DatabaseUnusable(`the database's encoding is ${row.server_encoding}; create one with ENCODING 'UTF8'`);
  }
  // A long wait for a table would block everyone queued behind it.
  await tx.execute(sql`set local lock_timeout = '10s'`);
  await tx.execute(sql`select pg_advisory_xact_lock(hashtext('decilog.migrate'))`);
  // "if not exists" would still demand the right to create schemas.
  const [schema] = await tx.execute(sql`select from pg_namespace where nspname = 'decilog'`);
  if (!schema) await tx.execute(sql`create schema decilog`);
  await tx.execute(sql`
    create table if not exists decilog.migrations (name text primary key, applied_at timestamptz not null default now());
    comment on table decilog.migrations is 'The migrations applied to this schema.'`);
  const pending = await findPending(tx);
  for (const name of pending) {
    await tx.execute(await readFile(new URL(name, FOLDER), "utf8"));
    await tx.execute(sql`insert into decilog.migrations (name) values (${name})`);
  }
  return pending;
}
