import type { Hold } from "../../proxy/tap.js";

const REVIEW_MS = 100;
/** Nobody waits for an upload that is slower than this, which is 5 MiB a second. */
const LEAST_BYTES_A_REVIEW = 512 * 1024;
/** The most that waiting may cost an upload: time in which the process had nothing else to do. */
const MAX_IDLE_MS = 1000;
const MAX_WAIT_MS = 10_000;

export interface Upload {
  /** What it has added to the memory so far. */
  addedBytes: number;
  /** It is still being read, and keeps its turn though it adds nothing. */
  hasEnded: boolean;
}

/**
 * Has uploads go one after the other. The proxy has one thread, so they end no later than they would side by side,
 * and only one of them is whole in memory at a time.
 */
export class Turns {
  private current?: Upload;
  private review?: NodeJS.Timeout;
  /** In the order of their coming. */
  private readonly waiters = new Map<Upload, Waiter>();
  /** Those that are slow or have waited long enough, and go on out of turn. */
  private readonly excused = new WeakSet<Upload>();

  /** Gives a promise unless the upload may go on. */
  ask(upload: Upload): Hold {
    if (this.current === upload || this.excused.has(upload)) return undefined;
    if (!this.current) this.give(upload);
    else if (!this.waiters.has(upload)) this.waiters.set(upload, new Waiter());
    return this.waiters.get(upload)?.turn;
  }

  /** From now on it neither waits nor is waited for. */
  excuse(upload: Upload): void {
    this.excused.add(upload);
    this.release(upload);
    if (this.current !== upload) return;
    const [next] = this.waiters.keys();
    this.give(next);
  }

  private give(upload: Upload | undefined): void {
    clearTimeout(this.review);
    this.current = upload;
    if (!upload) return;
    this.release(upload);
    const { addedBytes } = upload;
    this.review = setTimeout(() => {
      if (upload.hasEnded || upload.addedBytes - addedBytes >= LEAST_BYTES_A_REVIEW) this.give(upload);
      else this.excuse(upload);
    }, REVIEW_MS).unref();
    for (const [other, waiter] of this.waiters) {
      if (waiter.isPatient) break;
      this.excuse(other);
    }
  }

  private release(upload: Upload): void {
    this.waiters.get(upload)?.start();
    this.waiters.delete(upload);
  }
}

class Waiter {
  start = (): void => {};
  readonly turn = new Promise<void>((resolve) => {
    this.start = resolve;
  });
  private readonly loopBefore = performance.eventLoopUtilization();
  private readonly cpuBefore = process.cpuUsage();

  get isPatient(): boolean {
    const { idle, active } = performance.eventLoopUtilization(this.loopBefore);
    const { user, system } = process.cpuUsage(this.cpuBefore);
    // While this thread is idle, another may be decoding.
    const idleMs = Math.min(idle, idle + active - (user + system) / 1000);
    return idleMs < MAX_IDLE_MS && idle + active < MAX_WAIT_MS;
  }
}
