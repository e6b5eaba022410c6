import type { Batch } from "../spool/types.js";
import type { Database } from "./database.js";
import { reasonOfRefusal } from "./failures.js";
import { writeBatch } from "./queries/write-batch.js";
import { putAside } from "./set-aside.js";

type Contents = Pick<Batch, "records" | "definitions">;

interface Progress {
  stored(decisions: number): void;
  setAside(decisions: number, reason: string): void;
}

/** Writes a batch. One that is refused is halved until the records at fault stand alone, and those are set aside. */
export async function deliver(database: Database, batch: Contents, progress: Progress, isPart = false): Promise<void> {
  if (batch.records.length === 0) return;
  try {
    progress.stored(await writeBatch(database, batch));
  } catch (error) {
    const reason = reasonOfRefusal(error);
    if (!reason) throw error;
    // A batch of one gets a second try too: another record's definition, or a race with retention, may be the cause.
    if (isPart && batch.records.length === 1) {
      const decisions = await putAside(database, batch.records[0] as string, batch.definitions, reason);
      return progress.setAside(decisions, reason);
    }
    const middle = Math.ceil(batch.records.length / 2);
    for (const records of [batch.records.slice(0, middle), batch.records.slice(middle)]) {
      await deliver(database, { records, definitions: usedBy(records, batch.definitions) }, progress, true);
    }
  }
}

/** A definition may be what is refused, and must not take down the records that do not use it. */
function usedBy(records: string[], definitions: string[]): string[] {
  const used = new Set(records.flatMap((record) => record.match(/q_[0-9a-f]{32}/g) ?? []));
  return definitions.filter((definition) => used.has(/"question_id":\s*"(\w+)"/.exec(definition)?.[1] ?? ""));
}
