import type { Hold } from "../../proxy/tap.js";

/** An upload that sends nothing for this long loses its turn. */
const SILENCE_MS = 100;
/** The most that waiting may cost an upload: time in which the process had nothing else to do. */
const MAX_IDLE_MS = 1000;
const MAX_WAIT_MS = 10_000;

export interface Upload {
  /** It is still being read, and keeps its turn however silent it is. */
  hasEnded: boolean;
}

/**
 * Has uploads go one after the other. The proxy has one thread, so they end no later than they would side by side,
 * and only one of them is whole in memory at a time.
 */
export class Turns {
  private current?: Upload;
  /** In the order of their coming. */
  private readonly waiters = new Map<Upload, Waiter>();
  /** Those that have waited long enough, and go on out of turn. */
  private readonly excused = new WeakSet<Upload>();
  private silence?: NodeJS.Timeout;

  /** Gives a promise unless the upload may go on. */
  ask(upload: Upload): Hold {
    if (this.excused.has(upload)) return undefined;
    if (!this.current || this.current === upload) this.give(upload);
    else if (!this.waiters.has(upload)) this.waiters.set(upload, new Waiter());
    return this.waiters.get(upload)?.turn;
  }

  leave(upload: Upload): void {
    this.release(upload);
    if (this.current === upload) this.passOn();
  }

  private passOn(): void {
    const [next] = this.waiters.keys();
    this.current = undefined;
    if (next) this.give(next);
  }

  private give(upload: Upload): void {
    this.current = upload;
    this.release(upload);
    this.silence = this.silence?.refresh() ?? setTimeout(() => this.onSilence(), SILENCE_MS).unref();
    for (const [other, waiter] of this.waiters) {
      if (waiter.isPatient) return;
      this.excused.add(other);
      this.release(other);
    }
  }

  private onSilence(): void {
    if (this.current?.hasEnded) this.give(this.current);
    else this.passOn();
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
