import { sql } from "drizzle-orm";
import { codeOf, messageOf } from "../../errors.js";
import { VERSION } from "../../version.js";
import type { Database, Transaction } from "../connection/database.js";
import { DatabaseUnavailable, DatabaseUnusable } from "../connection/unavailable.js";
import { mergeDistantWeeks } from "./merge-weeks.js";
import { clearRoutines, restoreRoutines } from "./replace-routines.js";
import { type Routines, readRoutines, readSqlFiles, routinesIn, type SqlFile } from "./routines.js";
import { createForWorkersToo } from "./worker-routines.js";

const FOLDER = new URL("../../../migrations/", import.meta.url);
const TIMEOUT_MS = 30 * 60_000;
/** The first line of a migration after which the release before it can go on writing. */
const COMPATIBLE = "-- compatible";
const AFTER_FIRST_RELEASE = "0011_ledger.sql";

interface Pending {
  migrations: SqlFile[];
  /** Absent if the database has these routines, or a newer release's. */
  routines?: Routines;
  /** The routines that the database may hold now. */
  installed: string[];
}

/**
 * Applies the migrations that the database lacks and the routines that have changed, all or none, and names them.
 * Safe to run from many replicas.
 */
export async function migrate(database: Database): Promise<string[]> {
  // The usual start needs no lock and no right to write.
  const pending = await pendingMigrations(database);
  if (pending.length === 0) return [];
  try {
    if (pending.includes(AFTER_FIRST_RELEASE)) await mergeDistantWeeks(database);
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
    return await database.transaction(async (tx) => namesOf(await findPending(tx)), {
      timeoutMs: 10_000,
      readOnly: true,
    });
  } catch (error) {
    if (codeOf(error) !== "42501") throw error;
    throw new DatabaseUnusable(`the database role may not read the schema "decilog": ${messageOf(error)}`, "42501");
  }
}

function namesOf({ migrations, routines }: Pending): string[] {
  return migrations.length === 0 && routines ? ["the views and functions"] : migrations.map(({ name }) => name);
}

async function findPending(tx: Transaction): Promise<Pending> {
  const [known, routines] = await Promise.all([readSqlFiles(FOLDER), readRoutines()]);
  const applied = await rowsOf<{ name: string; compatible?: boolean }>(tx, "migrations");
  const [installed] = await rowsOf<{ version: string; hash: string; names: string[] }>(tx, "routines");
  const unknown = applied.find(({ name, compatible }) => !compatible && !known.some((file) => file.name === name));
  if (unknown) {
    throw new DatabaseUnusable(
      `a newer decilog has migrated this database (${unknown.name}); upgrade this one to use it`,
    );
  }
  const migrations = known.filter((file) => !applied.some(({ name }) => name === file.name));
  const isNewer = installed && installed.version.localeCompare(VERSION, "en", { numeric: true }) > 0;
  const isCurrent = migrations.length === 0 && (isNewer || installed?.hash === routines.hash);
  return { migrations, routines: isCurrent ? undefined : routines, installed: installed?.names ?? routinesIn(known) };
}

/** None if the table is not there yet. */
async function rowsOf<Row>(tx: Transaction, table: string): Promise<Row[]> {
  const [exists] = await tx.execute(sql`select from pg_tables where schemaname = 'decilog' and tablename = ${table}`);
  if (!exists) return [];
  const rows = await tx.execute<{ row: Row }>(sql`select to_json(t) as row from decilog.${sql.identifier(table)} t`);
  return rows.map(({ row }) => row);
}

async function applyPending(tx: Transaction): Promise<string[]> {
  await prepareSchema(tx);
  const pending = await findPending(tx);
  const { migrations, routines, installed } = pending;
  if (!routines) return [];
  // The first release's migrations create routines and build on them. Later ones find none in their way.
  const firstWithout = migrations.findLastIndex((file) => routinesIn([file]).length > 0) + 1;
  await applyMigrations(tx, migrations.slice(0, firstWithout));
  await replaceRoutines(tx, installed, routines, () => applyMigrations(tx, migrations.slice(firstWithout)));
  return namesOf(pending);
}

/** Changes the tables of a migrated database while no routine is in the way. */
export async function withoutRoutines(tx: Transaction, change: () => Promise<void>): Promise<void> {
  await prepareSchema(tx);
  await replaceRoutines(tx, (await findPending(tx)).installed, await readRoutines(), change);
}

async function replaceRoutines(
  tx: Transaction,
  installed: string[],
  routines: Routines,
  between: () => Promise<void>,
): Promise<void> {
  const kept = await clearRoutines(tx, installed);
  // Only in this mode can one transaction change both tables and routines on the workers of a Citus cluster.
  await tx.execute(sql`set local citus.multi_shard_modify_mode = sequential`);
  await between();
  await createForWorkersToo(tx, () => restoreRoutines(tx, routines, kept));
  await tx.execute(sql`delete from routines`);
  await tx.execute(
    sql`insert into routines values (${VERSION}, ${routines.hash}, ${JSON.stringify(routines.names)}::jsonb)`,
  );
}

async function applyMigrations(tx: Transaction, migrations: SqlFile[]): Promise<void> {
  for (const { name, text } of migrations) {
    await tx.execute(text);
    await tx.execute(sql`insert into migrations (name, compatible) values (${name}, ${text.startsWith(COMPATIBLE)})`);
  }
}

async function prepareSchema(tx: Transaction): Promise<void> {
  const [row] = await tx.execute<{ server_encoding: string }>(sql`show server_encoding`);
  if (row && !["UTF8", "SQL_ASCII"].includes(row.server_encoding)) {
    throw new DatabaseUnusable(`the database's encoding is ${row.server_encoding}; create one with ENCODING 'UTF8'`);
  }
  // Citus must not give its workers a routine's empty shell, since they may lack the tables that the real one uses.
  await tx.execute(sql`set local citus.create_object_propagation = deferred`);
  // A long wait for a table would block everyone queued behind it.
  await tx.execute(sql`set local lock_timeout = '10s'`);
  await tx.execute(sql`select pg_advisory_xact_lock(hashtext('decilog.migrate'))`);
  // Waiting for the writers' batches first keeps them from deadlocking with the changes below.
  await tx.execute(sql`select pg_advisory_xact_lock(hashtext('decilog.records'))`);
  // "if not exists" would still demand the right to create schemas.
  const [schema] = await tx.execute(sql`select from pg_namespace where nspname = 'decilog'`);
  if (!schema) await tx.execute(sql`create schema decilog`);
  await tx.execute(sql`
    create table if not exists decilog.migrations (name text primary key, applied_at timestamptz not null default now());
    alter table migrations add if not exists compatible boolean not null default false;
    comment on table migrations is 'The migrations applied to this schema.';
    comment on column migrations.compatible is 'A release that does not know this migration may still write.';
    create table if not exists decilog.routines (version text not null, hash text not null, names jsonb not null);
    comment on table routines is 'One row: the release whose views and functions are installed, and their names.'`);
}
