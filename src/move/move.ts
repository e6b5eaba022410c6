import { sql } from "drizzle-orm";
import { outcomes } from "../analysis/outcomes/tables.js";
import type { Database } from "../store/connection/database.js";
import { erasures } from "../store/erasure/tables.js";
import { failureRows, requestRows } from "../store/schema/tables.js";
import { purgeSetAside } from "../store/set-aside/purge.js";
import { type MovedCalls, moveCalls, moveFailures } from "./calls.js";
import { pagesOf } from "./pages.js";
import { AFTER_CALLS, BEFORE_CALLS, type CopiedTable, OUTCOMES } from "./tables.js";

export interface Moved extends MovedCalls {
  outcomes: number;
  /** The source took more calls meanwhile. */
  stillInUse: boolean;
}

const NO_LIMIT = { timeoutMs: 0 };

/** Merges one migrated database into another. The source is only read, and doing it again changes nothing. */
export async function move(
  source: Database,
  target: Database,
  onProgress: (done: number, of: number) => void,
): Promise<Moved> {
  const before = await countRows(source);
  for (const table of BEFORE_CALLS) await copyTable(source, target, table);
  const moved = await moveCalls(source, target, (calls) => onProgress(calls, before.calls));
  await moveFailures(source, target);
  for (const table of AFTER_CALLS) await copyTable(source, target, table);
  await eraseWhatHasNoCall(target);
  const after = await countRows(source);
  return { ...moved, outcomes: before.outcomes, stillInUse: JSON.stringify(after) !== JSON.stringify(before) };
}

async function copyTable(source: Database, target: Database, { key, merge }: CopiedTable): Promise<void> {
  for await (const page of pagesOf(source, key)) await target.transaction((tx) => merge(tx, page), NO_LIMIT);
}

/** The erasures of either database reach what came from the other. */
async function eraseWhatHasNoCall(target: Database): Promise<void> {
  if ((await target.transaction((tx) => tx.$count(erasures))) === 0) return;
  for await (const { json } of pagesOf(target, OUTCOMES.key)) {
    await target.transaction((tx) =>
      tx.execute(sql`select lock_records(exclusive => true), purge_outcomes(${json}::json)`),
    );
  }
  await target.transaction(async (tx) => {
    await purgeSetAside(tx);
    await tx.execute(sql`select erase_error_counts(), resample_text()`);
  }, NO_LIMIT);
}

function countRows(database: Database): Promise<Record<"calls" | "failures" | "outcomes", number>> {
  return database.transaction(
    async (tx) => ({
      calls: await tx.$count(requestRows),
      failures: await tx.$count(failureRows),
      outcomes: await tx.$count(outcomes),
    }),
    NO_LIMIT,
  );
}
