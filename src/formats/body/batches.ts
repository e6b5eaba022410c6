/** Up to this a body is read in one go. It is room for about 2,000 questions, which take a few milliseconds. */
export const SMALL_BYTES = 192 * 1024;
/** A token that a piece ends in is read again with the next, so tiny pieces would cost quadratic time. */
const BATCH_BYTES = 16 * 1024;

/** Joining chunks in new memory costs ten times what it costs here. */
const scratch = Buffer.allocUnsafeSlow(2 * SMALL_BYTES);

/** Holds a body's chunks while it is small, and from then on passes them on in batches. */
export class Batches {
  private chunks: Buffer[] = [];
  private waitingBytes = 0;

  /** One that is known to be large is not held at all: chunks that outlive a young collection are freed late. */
  constructor(private mayBeSmall = true) {}

  /** Gives a batch if one is due. Like what `peek` gives, it must be read at once. */
  add(chunk: Buffer): Buffer | undefined {
    this.chunks.push(chunk);
    this.waitingBytes += chunk.length;
    if (this.waitingBytes <= (this.mayBeSmall ? SMALL_BYTES : BATCH_BYTES)) return undefined;
    const batch = this.peek();
    this.chunks = [];
    this.waitingBytes = 0;
    this.mayBeSmall = false;
    return batch;
  }

  /** The bytes that wait, in memory that all bodies share. */
  peek(): Buffer {
    if (this.chunks.length === 1 || this.waitingBytes > scratch.length) return this.rest();
    let length = 0;
    for (const chunk of this.chunks) length += chunk.copy(scratch, length);
    return scratch.subarray(0, length);
  }

  /** The bytes that wait, which are all of a small body. */
  rest(): Buffer {
    return this.chunks.length === 1 ? (this.chunks[0] as Buffer) : Buffer.concat(this.chunks);
  }
}
