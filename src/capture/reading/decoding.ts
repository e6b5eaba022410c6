import type { Duplex } from "node:stream";
import { type Coding, createDecoder } from "../../formats/body/decode.js";
import type { Unrecorded } from "../../formats/unrecorded.js";
import type { Hold } from "../../proxy/tap.js";
import { after } from "../eventually.js";
import type { Content, Sink } from "./job.js";
import { written } from "./written.js";

/** Undoes one compression a chunk at a time, off the proxy's thread. It stops once the content needs no more. */
export class Decoding implements Sink {
  private decoder?: Duplex;
  private closed?: Promise<unknown>;
  private decodedBytes = 0;

  constructor(
    private readonly coding: Coding,
    private readonly maxBytes: number,
    private readonly content: Content,
    private readonly next: Sink,
  ) {}

  write(bytes: Buffer): Hold {
    return written(this.decoder ?? this.open(bytes), bytes);
  }

  end(): Hold {
    if (!this.decoder?.destroyed) this.decoder?.end();
    return after(this.closed, () => this.next.end());
  }

  abort(): void {
    this.decoder?.destroy();
    this.next.abort();
  }

  private open(firstChunk: Buffer): Duplex {
    const decoder = createDecoder(this.coding, firstChunk);
    this.decoder = decoder;
    this.closed = new Promise((resolve) => decoder.on("close", resolve));
    return decoder
      .on("error", () => this.stop({ unrecorded: "bad_encoding", cause: `the body is not valid ${this.coding}` }))
      .on("end", () => decoder.destroy())
      .on("data", (bytes: Buffer) => this.pass(decoder, bytes));
  }

  private pass(decoder: Duplex, bytes: Buffer): void {
    this.decodedBytes += bytes.length;
    if (this.decodedBytes > this.maxBytes) {
      this.stop({ unrecorded: "too_large", cause: `the body decodes past the limit of ${this.maxBytes} bytes` });
      return;
    }
    const taken = this.next.write(bytes);
    if (this.content.isOver) decoder.destroy();
    if (!taken) return;
    decoder.pause();
    void taken.then(() => decoder.resume());
  }

  private stop(fault: Unrecorded): void {
    if (!this.content.isOver) this.content.fault ??= fault;
    this.decoder?.destroy();
  }
}
