import { terminalSafe } from "./text.js";

const PROGRESS_INTERVAL_MS = 2000;
const MAX_MESSAGE_LENGTH = 400;

interface Lines {
  stored: number;
  duplicates: number;
  rejected: number;
}

/** Prints an import's progress and its end, and sets the exit status. `take` sees each batch and counts its lines. */
export async function followImport<Batch>(batches: AsyncIterable<Batch>, take: (batch: Batch) => Lines): Promise<void> {
  const total = { stored: 0, duplicates: 0, rejected: 0 };
  const counts = (): string => `${total.stored} stored, ${total.duplicates} duplicates, ${total.rejected} rejected`;
  let reportedAt = Date.now();
  try {
    for await (const batch of batches) {
      const { stored, duplicates, rejected } = take(batch);
      total.stored += stored;
      total.duplicates += duplicates;
      total.rejected += rejected;
      if (Date.now() - reportedAt < PROGRESS_INTERVAL_MS) continue;
      reportedAt = Date.now();
      console.error(`So far: ${counts()}`);
    }
  } catch (error) {
    if (total.stored > 0) console.error(`Stopped after ${counts()}. The file can safely be imported again.`);
    throw error;
  }
  console.log(counts());
  if (total.rejected > 0) process.exitCode = 1;
}

export function tellOfLine(line: number, message: string): void {
  console.error(`line ${line}: ${terminalSafe(message.slice(0, MAX_MESSAGE_LENGTH))}`);
}
