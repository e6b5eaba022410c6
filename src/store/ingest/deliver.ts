import type { Batch } from "../../spool/types.js";
import type { Database } from "../connection/database.js";
import { reasonOfRefusal } from "../connection/error-kinds.js";
import { putAside } from "../set-aside/set-aside.js";
import { type Records, writeBatch } from "./write-batch.js";

interface Progress {
  stored(decisions: number): void;
  setAside(decisions: number, reason: string): void;
}

/** Writes a batch. One that is refused is halved until the records at fault stand alone, and those are set aside. */
export async function deliver(database: Database, { records, definitions }: Batch, progress: Progress): Promise<void> {
  /** Gives the reason if they are refused. */
  async function write(batch: Records): Promise<string | undefined> {
    try {
      progress.stored(await writeBatch(database, batch));
      return undefined;
    } catch (error) {
      const reason = reasonOfRefusal(error);
      if (!reason) throw error;
      return reason;
    }
  }

  // A batch of one gets a second try too: another record's definition, or a race with retention, may be the cause.
  async function writeHalves(refused: string[]): Promise<void> {
    const middle = Math.ceil(refused.length / 2);
    for (const half of [refused.slice(0, middle), refused.slice(middle)]) {
      if (half.length === 0) continue;
      const used = usedBy(half, definitions);
      const reason = await write({ records: half, definitions: used });
      if (!reason) continue;
      if (half.length > 1) await writeHalves(half);
      else progress.setAside(await putAside(database, half[0] as string, used, reason), reason);
    }
  }

  if (records.count === 0) return;
  const refusal = await write({ records: records.json(), definitions });
  if (!refusal) return;
  // What fails with no record at all is no record's fault, and the batch waits for it to be mended.
  await writeBatch(database, { records: [], definitions: [] });
  await writeHalves(records.texts());
}

/** A definition may be what is refused, and must not take down the records that do not use it. */
function usedBy(records: string[], definitions: string[]): string[] {
  const used = new Set(records.flatMap((record) => record.match(/q_[0-9a-f]{32}/g) ?? []));
  return definitions.filter((definition) => used.has(/"question_id":\s*"(\w+)"/.exec(definition)?.[1] ?? ""));
}
