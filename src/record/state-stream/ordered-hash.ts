import { StateHmac } from "./hmac.js";
import { bytesIn, detach, drain, LongObject, OutOfOrder, type Part } from "./long-object.js";
import { ALWAYS_HELD_BYTES, type Holder, type PagePool } from "./page-pool.js";

/** What a member takes on the heap, beside its text. */
const MEMBER_BYTES = 400;
/** About a millisecond of hashing. */
const BYTES_A_STEP = 1024 * 1024;

/** Hashes canonical text as it passes. Only the text inside long objects waits, until their keys are known. */
export class OrderedHash implements Holder {
  heldBytes = 0;
  /** Absent once the hash is lost. */
  private hmac?: StateHmac;
  private root: Part[] = [];
  private open: LongObject[] = [];
  private draining?: Generator<Buffer>;
  private pages: Buffer[] = [];
  private pageFilled = 0;

  constructor(
    key: Uint8Array,
    private readonly pool: PagePool,
  ) {
    this.hmac = new StateHmac(key);
  }

  get isLost(): boolean {
    return this.hmac === undefined;
  }

  append(source: Buffer, start: number, end: number): void {
    if (!this.hmac || start === end) return;
    if (this.root.length === 0) this.hmac.update(source.subarray(start, end));
    else this.hold(source, start, end);
  }

  openObject(): void {
    const object = new LongObject();
    this.tail().push(object);
    this.open.push(object);
  }

  openMember(key: string): void {
    this.open.at(-1)?.openMember(key);
    this.count(MEMBER_BYTES + key.length);
  }

  closeObject(): void {
    (this.open.pop() as LongObject).isClosed = true;
    if (this.open.length === 0 && this.heldBytes <= BYTES_A_STEP) this.giveWay();
  }

  /** Hashes some of what waits, so that other calls can go on in between. True once nothing does. */
  step(maxBytes = BYTES_A_STEP): boolean {
    if (!this.hmac || (this.root.length === 0 && !this.draining)) return true;
    this.draining ??= drain(this.root);
    try {
      for (let bytes = 0; bytes < maxBytes; ) {
        const { value } = this.draining.next();
        if (!value) return this.drained();
        this.hmac.update(value);
        bytes += value.length + MEMBER_BYTES;
      }
      return false;
    } catch (error) {
      if (!(error instanceof OutOfOrder)) throw error;
      this.loseForMemory();
      return true;
    }
  }

  giveWay(): void {
    this.step(Number.POSITIVE_INFINITY);
  }

  /** Undefined if memory ran short and the keys then came in the wrong order. */
  digest(): string | undefined {
    this.giveWay();
    return this.hmac?.digest();
  }

  lose(): void {
    this.hmac = this.draining = undefined;
    this.root = [];
    this.open = [];
    this.freePages();
  }

  private loseForMemory(): void {
    this.lose();
    this.pool.onLoss?.();
  }

  private drained(): true {
    this.draining = undefined;
    if (bytesIn(this.root) > ALWAYS_HELD_BYTES) this.loseForMemory();
    detach(this.root);
    this.freePages();
    return true;
  }

  private tail(): Part[] {
    return this.open.at(-1)?.latest.parts ?? this.root;
  }

  private hold(source: Buffer, start: number, end: number): void {
    for (let at = start; at < end; ) {
      let page = this.pages.at(-1);
      if (!page || this.pageFilled === page.length) {
        page = this.pool.take(this);
        this.pages.push(page);
        this.pageFilled = 0;
        this.count(page.length);
      }
      const copied = source.copy(page, this.pageFilled, at, end);
      this.tail().push(page.subarray(this.pageFilled, this.pageFilled + copied));
      this.pageFilled += copied;
      at += copied;
    }
  }

  private freePages(): void {
    if (this.pages.length > 0) this.pool.giveBack(this, this.pages.splice(0));
    this.count(-this.heldBytes);
  }

  private count(bytes: number): void {
    this.heldBytes += bytes;
    this.pool.heldBytes += bytes;
  }
}
