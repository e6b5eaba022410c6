import type { Hold } from "../../proxy/tap.js";

/** An upload that sends nothing for this long loses its turn. */
const SILENCE_MS = 100;
/** The most that waiting may cost an upload: time in which the proxy had nothing else to do. */
const MAX_IDLE_MS = 1000;
const MAX_WAIT_MS = 10_000;

interface Waiter {
  since: number;
  idleSince: number;
  turn: Promise<void>;
  start(): void;
}

/**
 * Has uploads go one after the other. The proxy has one thread, so they end no later than they would side by side,
 * and only one of them is whole in memory at a time.
 */
export class Turns {
  private current?: object;
  /** In the order of their coming. */
  private readonly waiters = new Map<object, Waiter>();
  /** Those that have waited long enough, and go on out of turn. */
  private readonly excused = new WeakSet<object>();
  private silence?: NodeJS.Timeout;

  /** Gives a promise unless the upload may go on. */
  ask(upload: object): Hold {
    if (this.excused.has(upload)) return undefined;
    if (this.current && this.current !== upload) return (this.waiters.get(upload) ?? this.queue(upload)).turn;
    this.give(upload);
    return undefined;
  }

  leave(upload: object): void {
    this.release(upload);
    if (this.current === upload) this.passOn();
  }

  private queue(upload: object): Waiter {
    const waiter = { since: performance.now(), idleSince: idleMs() } as Waiter;
    waiter.turn = new Promise((resolve) => {
      waiter.start = resolve;
    });
    this.waiters.set(upload, waiter);
    return waiter;
  }

  private passOn(): void {
    const [next] = this.waiters.keys();
    this.current = undefined;
    if (next) this.give(next);
  }

  private give(upload: object): void {
    this.current = upload;
    this.release(upload);
    this.silence = this.silence?.refresh() ?? setTimeout(() => this.passOn(), SILENCE_MS).unref();
    for (const [other, { since, idleSince }] of this.waiters) {
      if (idleMs() - idleSince < MAX_IDLE_MS && performance.now() - since < MAX_WAIT_MS) return;
      this.excused.add(other);
      this.release(other);
    }
  }

  private release(upload: object): void {
    this.waiters.get(upload)?.start();
    this.waiters.delete(upload);
  }
}

function idleMs(): number {
  return performance.eventLoopUtilization().idle;
}
