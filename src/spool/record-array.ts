const OPEN = Buffer.from("[");
const BETWEEN = Buffer.from(",\n");

/**
 * A segment's records as one JSON array, gathered at the start of the buffer that they were read into. So they reach
 * the database with no text decoded and nothing allocated. A line's checksum leaves the room for the punctuation.
 */
export class RecordArray {
  count = 0;
  #length = 0;

  constructor(private readonly bytes: Buffer) {}

  gather(start: number, end: number): void {
    const lead = this.count++ === 0 ? OPEN : BETWEEN;
    this.bytes.set(lead, this.#length);
    this.bytes.copyWithin(this.#length + lead.length, start, end);
    this.#length += lead.length + end - start;
  }

  /** For at least one record. */
  json(): Buffer {
    return this.bytes.subarray(0, this.#length + this.bytes.write("]", this.#length));
  }

  texts(): string[] {
    return this.count === 0 ? [] : this.bytes.toString("utf8", OPEN.length, this.#length).split(BETWEEN.toString());
  }
}
