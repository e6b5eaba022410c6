import { MessageChannel, type MessagePort, receiveMessageOnPort } from "node:worker_threads";
import type { Unrecorded } from "../../formats/unrecorded.js";

const SLAB_BYTES = 1024 * 1024;
/** A flood of large bodies must not cost the ordinary calls their records. */
const ALWAYS_COPIED_BYTES = 64 * 1024;

/** The memory that copies of bodies hold, across all calls. */
export class CopyBudget {
  usedBytes = 0;
  constructor(readonly maxBytes: number) {}
}

/** A copy on its way to another thread: the slabs that wait in a port, then the rest. */
export interface MovedCopy {
  slabs?: MessagePort;
  rest: Uint8Array<ArrayBuffer>;
}

export function bytesOf({ slabs, rest }: MovedCopy): Uint8Array {
  if (!slabs) return rest;
  const parts: Uint8Array[] = [];
  for (let next = receiveMessageOnPort(slabs); next; next = receiveMessageOnPort(slabs)) parts.push(next.message);
  slabs.close();
  return Buffer.concat([...parts, rest]);
}

/** A copy of a body as it passes. Past its own limit or its share of the budget, it lets go and says why. */
export class BodyCopy {
  size = 0;
  lost?: Unrecorded;
  /** Slabs wait in a channel, outside the heap: counted in it, they set off full collections that stall other calls. */
  private slabs?: MessageChannel;
  private loose: Buffer[] = [];
  private looseBytes = 0;

  constructor(
    private readonly budget: CopyBudget,
    private readonly maxBytes: number,
    private readonly budgetShare = 1,
  ) {}

  add(chunk: Buffer): void {
    if (this.lost) return;
    this.size += chunk.length;
    this.budget.usedBytes += chunk.length;
    if (this.size > this.maxBytes) {
      this.lose({ unrecorded: "too_large", cause: `the body is past the limit of ${this.maxBytes} bytes` });
    } else if (this.size > ALWAYS_COPIED_BYTES && this.budget.usedBytes > this.budget.maxBytes * this.budgetShare) {
      this.lose({ unrecorded: "memory", cause: "the large bodies in flight together exceed `copy_max_mb`" });
    } else {
      this.loose.push(chunk);
      this.looseBytes += chunk.length;
      // Gathering as the bytes come spares the proxy's thread one long copy at the end.
      if (this.looseBytes < SLAB_BYTES) return;
      const slab = this.gather();
      this.slabs ??= new MessageChannel();
      this.slabs.port1.postMessage(slab, [slab.buffer]);
    }
  }

  /** The bytes of a copy that is smaller than a slab. */
  whole(): Buffer {
    return this.loose.length === 1 ? (this.loose[0] as Buffer) : Buffer.concat(this.loose);
  }

  move(): MovedCopy {
    return { slabs: this.slabs?.port2, rest: this.gather() };
  }

  release(): void {
    this.budget.usedBytes -= this.size;
    this.size = this.looseBytes = 0;
    this.slabs?.port1.close();
    this.slabs?.port2.close();
    this.slabs = undefined;
    this.loose = [];
  }

  private lose(why: Unrecorded): void {
    this.lost = why;
    this.release();
  }

  private gather(): Buffer<ArrayBuffer> {
    const slab = Buffer.allocUnsafeSlow(this.looseBytes);
    let offset = 0;
    for (const chunk of this.loose) offset += chunk.copy(slab, offset);
    this.loose = [];
    this.looseBytes = 0;
    return slab;
  }
}
