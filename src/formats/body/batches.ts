/** Up to this a body is read in one go. It is room for about 2,000 questions, which take a few milliseconds. */
export const SMALL_BYTES = 192 * 1024;
/** A token that a piece ends in is read again with the next, so tiny pieces would cost quadratic time. */
const BATCH_BYTES = 16 * 1024;

/** Holds a body's chunks while it is small, and from then on passes them on in batches. */
export class Batches {
  private chunks: Buffer[] = [];
  private waitingBytes = 0;
  private isSmall = true;

  /** Gives a batch if one is due. */
  add(chunk: Buffer): Buffer | undefined {
    this.chunks.push(chunk);
    this.waitingBytes += chunk.length;
    if (this.waitingBytes <= (this.isSmall ? SMALL_BYTES : BATCH_BYTES)) return undefined;
    this.isSmall = false;
    return this.rest();
  }

  /** All of a small body. */
  rest(): Buffer {
    const { chunks } = this;
    this.chunks = [];
    this.waitingBytes = 0;
    return chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
  }
}
