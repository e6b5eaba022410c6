const PAGE_BYTES = 64 * 1024;
/** Below this a state neither waits nor gives way, so that large calls cost ordinary ones nothing. */
export const ALWAYS_HELD_BYTES = 192 * 1024;
const IDLE_MS = 10_000;

export interface Holder {
  heldBytes: number;
  /** Passes on all that it can, and gives back its pages. */
  flush(): void;
}

/**
 * The memory in which states wait to be sorted, across all calls. Pages are reused: left to the collector, they would
 * pile up by tens of megabytes and set off full collections.
 */
export class PagePool {
  heldBytes = 0;
  private readonly largeHolders = new Set<Holder>();
  private readonly spare: Buffer[] = [];
  private idleTimer?: NodeJS.Timeout;

  constructor(
    private readonly maxBytes = Number.POSITIVE_INFINITY,
    /** Told when giving way cost a state its hash. */
    readonly onLoss?: () => void,
  ) {}

  /** From here on, large states take turns, so that as a rule none has to give way. */
  get isCrowded(): boolean {
    return this.heldBytes > this.maxBytes / 4;
  }

  count(holder: Holder, bytes: number): void {
    this.heldBytes += bytes;
    holder.heldBytes += bytes;
    if (holder.heldBytes > ALWAYS_HELD_BYTES) this.largeHolders.add(holder);
  }

  take(holder: Holder): Buffer {
    this.count(holder, PAGE_BYTES);
    return this.spare.pop() ?? Buffer.allocUnsafeSlow(PAGE_BYTES);
  }

  giveBack(holder: Holder, pages: Buffer[]): void {
    this.count(holder, -holder.heldBytes);
    this.largeHolders.delete(holder);
    if (pages.length === 0) return;
    this.spare.push(...pages);
    this.idleTimer ??= setTimeout(() => this.spare.splice(0), IDLE_MS).unref();
    this.idleTimer.refresh();
  }

  /** Has the largest holders give way until the rest fit. One that is alone is bounded by its body's limit. */
  makeRoom(): void {
    while (this.heldBytes > this.maxBytes && this.largeHolders.size > 1) {
      [...this.largeHolders].reduce((a, b) => (b.heldBytes > a.heldBytes ? b : a)).flush();
    }
  }
}
