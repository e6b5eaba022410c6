import { hash } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { DrizzleQueryError } from "drizzle-orm/errors";
import { codeOf } from "../../errors.js";
import type { Transaction } from "../connection/database.js";

const SOURCE = new URL("../../", import.meta.url);
/** An undefined function, relation, column or type. */
const NOT_YET_DEFINED = ["42883", "42P01", "42703", "42704"];

export interface SqlFile {
  name: string;
  text: string;
}

/** The views, functions and types: every `.sql` file of the source. */
export interface Routines {
  files: SqlFile[];
  hash: string;
  names: string[];
}

export async function readSqlFiles(folder: URL): Promise<SqlFile[]> {
  const names = (await readdir(folder, { recursive: true })).filter((name) => name.endsWith(".sql")).sort();
  return Promise.all(names.map(async (name) => ({ name, text: await readFile(new URL(name, folder), "utf8") })));
}

export async function readRoutines(): Promise<Routines> {
  const files = await readSqlFiles(SOURCE);
  return { files, hash: hash("sha256", JSON.stringify(files)), names: routinesIn(files) };
}

export function routinesIn(files: SqlFile[]): string[] {
  const created = /(?<=^create (?:or replace )?(?:function|procedure|aggregate|view|type) )\w+/gm;
  return files.flatMap(({ text }) => text.match(created) ?? []);
}

/** Runs every file. One that uses another's routine waits for the next round, so no list of their order is kept. */
export async function createRoutines(tx: Transaction, files: SqlFile[]): Promise<void> {
  const waiting = new Map<SqlFile, Error>();
  for (const file of files) {
    try {
      await tx.transaction((savepoint) => savepoint.execute(file.text));
    } catch (thrown) {
      const error = (thrown instanceof DrizzleQueryError ? thrown.cause : thrown) as Error;
      error.message = `${file.name}: ${error.message}`;
      if (!NOT_YET_DEFINED.includes(codeOf(error) ?? "")) throw error;
      waiting.set(file, error);
    }
  }
  if (waiting.size === files.length) throw new Error([...waiting.values()].map(({ message }) => message).join("; "));
  if (waiting.size > 0) await createRoutines(tx, [...waiting.keys()]);
}
