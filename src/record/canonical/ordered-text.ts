import { ALWAYS_GRANTED_BYTES } from "../../formats/body/byte-copy.js";
import { bytesIn, detach, drain, LongObject, type Member, OutOfOrder, type Part } from "./long-object.js";
import type { Holder, PagePool } from "./page-pool.js";

/** What a member takes on the heap, beside its text. */
const MEMBER_BYTES = 160;
/** Up to here a string is lighter than a view of a page. */
const SHORT_PART_BYTES = 1024;
/** About a millisecond of hashing. */
const BYTES_A_STEP = 1024 * 1024;

export interface TextSink {
  /** The bytes hold only until it returns. */
  update(text: Buffer): void;
}

/** Passes canonical text on as it comes. Only the text inside long objects waits, until their keys are known. */
export class OrderedText implements Holder {
  heldBytes = 0;
  /** Some of the text will never reach the sink. */
  isLost = false;
  private readonly root: Member = { key: "", parts: [] };
  private open: LongObject[] = [];
  private draining?: Generator<string | Buffer>;
  private pages: Buffer[] = [];
  private pageFilled = 0;

  constructor(
    private readonly sink: TextSink,
    private readonly pool: PagePool,
  ) {}

  append(source: Buffer, start: number, end: number): void {
    if (start === end) return;
    if (this.root.parts.length === 0) this.sink.update(source.subarray(start, end));
    else if (end - start > SHORT_PART_BYTES) this.holdInPages(source, start, end);
    else this.hold(source.toString("latin1", start, end), end - start);
  }

  openObject(): void {
    const object = new LongObject();
    this.hold(object, 0);
    this.open.push(object);
  }

  openMember(key: string): void {
    this.open.at(-1)?.openMember(key);
    this.pool.count(this, MEMBER_BYTES + key.length);
  }

  closeObject(): void {
    const object = this.open.pop();
    if (object) object.isClosed = true;
    if (this.open.length === 0 && this.heldBytes <= BYTES_A_STEP) this.flush();
  }

  /** Passes on some of what waits, so that other calls can go on in between. True once nothing does. */
  step(): boolean {
    if (this.root.parts.length === 0 && !this.draining) return true;
    this.draining ??= drain(this.root.parts);
    try {
      if (!this.passSome(this.draining)) return false;
    } catch (error) {
      if (!(error instanceof OutOfOrder)) throw error;
      this.loseForMemory();
    }
    this.draining = undefined;
    if (bytesIn(this.root.parts) > ALWAYS_GRANTED_BYTES) this.loseForMemory();
    detach(this.root.parts);
    this.pool.giveBack(this, this.pages.splice(0));
    return true;
  }

  flush(): void {
    while (!this.step());
  }

  lose(): void {
    this.isLost = true;
    this.draining = undefined;
    this.root.parts = [];
    this.open = [];
    this.pool.giveBack(this, this.pages.splice(0));
  }

  private loseForMemory(): void {
    this.lose();
    this.pool.onLoss?.();
  }

  /** True if those were the last parts. Short ones are joined first, since each call of the sink has its cost. */
  private passSome(parts: Generator<string | Buffer>): boolean {
    let joined = "";
    let part = parts.next().value;
    for (let bytes = 0; part !== undefined; part = parts.next().value) {
      bytes += part.length + MEMBER_BYTES;
      if (typeof part === "string") joined += part;
      else joined = this.pass(joined, part);
      if (bytes > BYTES_A_STEP) break;
    }
    this.pass(joined);
    return part === undefined;
  }

  private pass(joined: string, bytes?: Buffer): "" {
    if (joined) this.sink.update(Buffer.from(joined, "latin1"));
    if (bytes) this.sink.update(bytes);
    return "";
  }

  private hold(part: Part, newBytes: number): void {
    const member = this.open.at(-1)?.latest ?? this.root;
    // Most members have one part, and a first `push` makes room for 17.
    if (member.parts.length === 0) member.parts = [part];
    else member.parts.push(part);
    this.pool.count(this, newBytes);
  }

  private holdInPages(source: Buffer, start: number, end: number): void {
    for (let at = start; at < end; ) {
      let page = this.pages.at(-1);
      if (!page || this.pageFilled === page.length) {
        page = this.pool.take(this);
        this.pages.push(page);
        this.pageFilled = 0;
      }
      const copied = source.copy(page, this.pageFilled, at, end);
      this.hold(page.subarray(this.pageFilled, this.pageFilled + copied), 0);
      this.pageFilled += copied;
      at += copied;
    }
  }
}
