import type { Unrecorded } from "../unrecorded.js";

/** A body that holds no more never waits and is never cut short, so that large calls cost ordinary ones nothing. */
export const ALWAYS_GRANTED_BYTES = 192 * 1024;
const FIRST_BYTES = 1024;
const NO_BYTES = Buffer.alloc(0);

export const OUT_OF_MEMORY: Unrecorded = {
  unrecorded: "memory",
  cause: "what has to be kept of the bodies in flight exceeds `copy_max_mb`",
};

/** The memory for bytes that must be kept until their body ends, across all calls. */
export class Budget {
  usedBytes = 0;

  constructor(private readonly maxBytes: number) {}

  /** Changes one holder's share. False, and no change, if there is no room. */
  resize(fromBytes: number, toBytes: number): boolean {
    const used = this.usedBytes - fromBytes + toBytes;
    if (toBytes > fromBytes && toBytes > ALWAYS_GRANTED_BYTES && used > this.maxBytes) return false;
    this.usedBytes = used;
    return true;
  }
}

/** Bytes gathered in one buffer that grows within a budget. */
export class ByteCopy {
  /** Lowering it drops the last bytes. */
  length = 0;
  buffer = NO_BYTES;
  /** Room that was never written takes no memory, so only the longest length counts. */
  private heldBytes = 0;

  constructor(private readonly budget: Budget) {}

  /** False, and nothing is added, if the budget has no room. */
  add(source: Buffer, start = 0, end = source.length): boolean {
    const length = this.length + end - start;
    if (length > this.heldBytes && !this.grow(length)) return false;
    const { buffer } = this;
    // A native copy is faster than a loop only over more bytes than this.
    if (end - start > 64) source.copy(buffer, this.length, start, end);
    else for (let from = start, to = this.length; from < end; ) buffer[to++] = source[from++] as number;
    this.length = length;
    return true;
  }

  bytes(): Buffer {
    return this.buffer.subarray(0, this.length);
  }

  release(): void {
    this.budget.resize(this.heldBytes, 0);
    this.buffer = NO_BYTES;
    this.length = this.heldBytes = 0;
  }

  private grow(length: number): boolean {
    if (!this.budget.resize(this.heldBytes, length)) return false;
    this.heldBytes = length;
    if (length <= this.buffer.length) return true;
    const buffer = Buffer.allocUnsafe(Math.max(FIRST_BYTES, 2 * length));
    if (this.length > 0) this.buffer.copy(buffer, 0, 0, this.length);
    this.buffer = buffer;
    return true;
  }
}
