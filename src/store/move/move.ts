import { sql } from "drizzle-orm";
import type { Database } from "../connection/database.js";
import { type MovedCalls, moveCalls } from "./calls.js";
import { COPIED_TABLES, copyTable } from "./tables.js";

export interface Moved extends MovedCalls {
  outcomes: number;
  /** The source took more calls meanwhile. */
  stillInUse: boolean;
}

/** Merges one migrated database into another. The source is only read, and doing it again changes nothing. */
export async function move(
  source: Database,
  target: Database,
  onProgress: (done: number, of: number) => void,
): Promise<Moved> {
  const before = await countCalls(source);
  const copied = new Map<string, number>();
  for (const table of COPIED_TABLES) copied.set(table.name, await copyTable(source, target, table));
  const moved = await moveCalls(source, target, (calls) => onProgress(calls, before));
  return { ...moved, outcomes: copied.get("outcomes") ?? 0, stillInUse: (await countCalls(source)) !== before };
}

async function countCalls(database: Database): Promise<number> {
  const [row] = await database.transaction((tx) => tx.execute(sql`select count(*) from request_rows`), {
    timeoutMs: 0,
  });
  return Number(row?.count);
}
