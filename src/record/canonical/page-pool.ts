import { ALWAYS_GRANTED_BYTES } from "../../formats/body/byte-copy.js";

const PAGE_BYTES = 64 * 1024;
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

  count(holder: Holder, bytes: number): void {
    this.heldBytes += bytes;
    holder.heldBytes += bytes;
    if (holder.heldBytes > ALWAYS_GRANTED_BYTES) this.largeHolders.add(holder);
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
