import { close, fdatasync, ftruncateSync, mkdirSync, openSync, writeSync } from "node:fs";
import { open, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { promisify } from "node:util";

/** Leaves time for the sync itself within the promised 200 ms. */
const SYNC_AFTER_MS = 150;

/** The segment being written. A write outlives the process at once, and a power cut after the next sync. */
export class OpenSegment {
  bytes = 0;
  records = 0;
  readonly openedAt = Date.now();
  /** The questions whose definitions it already holds. */
  readonly defined = new Set<string>();
  private readonly fd: number;
  private syncTimer?: NodeJS.Timeout;
  /** The syncs so far, one after the other. */
  private syncs: Promise<void>;

  constructor(
    readonly path: string,
    private readonly onSyncError: (error: unknown) => void,
  ) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    this.fd = openSync(path, "wx", 0o600);
    this.syncs = syncFolder(dirname(path)).catch(onSyncError);
  }

  /** Writes all of the bytes or, by throwing, none. */
  write(bytes: Buffer, records: number): void {
    try {
      for (let done = 0; done < bytes.length; ) done += writeSync(this.fd, bytes, done);
    } catch (error) {
      ftruncateSync(this.fd, this.bytes);
      throw error;
    }
    this.bytes += bytes.length;
    this.records += records;
    this.syncTimer ??= setTimeout(() => this.sync(), SYNC_AFTER_MS);
  }

  async close(): Promise<void> {
    if (this.syncTimer) this.sync();
    await this.syncs;
    await promisify(close)(this.fd).catch(this.onSyncError);
    // A full disk leaves an empty file at each try.
    if (this.bytes === 0) await rm(this.path, { force: true }).catch(this.onSyncError);
  }

  private sync(): void {
    clearTimeout(this.syncTimer);
    this.syncTimer = undefined;
    this.syncs = this.syncs.then(() => promisify(fdatasync)(this.fd)).catch(this.onSyncError);
  }
}

/** A new file survives a power cut only once its folder is synced too. */
export async function syncFolder(folder: string): Promise<void> {
  const handle = await open(folder, "r");
  await handle.sync().finally(() => handle.close());
}
