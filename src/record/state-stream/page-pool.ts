const PAGE_BYTES = 64 * 1024;
/** Below this a state is never asked to give way, so that large calls cost ordinary ones nothing. */
export const ALWAYS_HELD_BYTES = 256 * 1024;
const IDLE_MS = 10_000;

export interface Holder {
  readonly heldBytes: number;
  /** Gives back all its pages. */
  giveWay(): void;
}

/**
 * The memory in which states wait to be sorted, across all calls. Pages are reused: left to the collector, they would
 * pile up by tens of megabytes and set off full collections.
 */
export class PagePool {
  heldBytes = 0;
  private readonly holders = new Set<Holder>();
  private spare: Buffer[] = [];
  private idleTimer?: NodeJS.Timeout;

  constructor(
    private readonly maxBytes: number,
    /** Told when giving way cost a state its hash. */
    readonly onLoss?: () => void,
  ) {}

  take(holder: Holder): Buffer {
    this.holders.add(holder);
    return this.spare.pop() ?? Buffer.allocUnsafeSlow(PAGE_BYTES);
  }

  giveBack(holder: Holder, pages: Buffer[]): void {
    this.holders.delete(holder);
    this.spare.push(...pages);
    this.idleTimer ??= setTimeout(() => this.spare.splice(0), IDLE_MS).unref();
    this.idleTimer.refresh();
  }

  /** Has the largest holders give way until the rest fit. */
  makeRoom(): void {
    while (this.heldBytes > this.maxBytes) {
      let largest: Holder | undefined;
      for (const holder of this.holders)
        if (holder.heldBytes > (largest?.heldBytes ?? ALWAYS_HELD_BYTES)) largest = holder;
      if (!largest) return;
      largest.giveWay();
    }
  }
}
