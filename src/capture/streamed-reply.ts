import type { Transform } from "node:stream";
import { codingsOf, createStreamDecoder } from "../formats/body/decode.js";
import { headerValue } from "../proxy/headers.js";
import { EventStream } from "./reading/event-stream.js";

/** A stream of events on its way to the client, read through its compression if it has any. */
export class StreamedReply {
  readonly events: EventStream;

  private constructor(private readonly decoder?: Transform) {
    this.events = new EventStream();
    // Events that cannot be decoded still reach the client; the record has the usage seen before them.
    decoder?.on("data", (bytes: Buffer) => this.events.feed(bytes)).on("error", () => {});
  }

  /** Undefined for a reply that must be read whole: it is no stream, or cannot be decoded a chunk at a time. */
  static open(headers: readonly string[]): StreamedReply | undefined {
    if (!/event-stream/i.test(headerValue(headers, "content-type") ?? "")) return undefined;
    const [coding, ...more] = codingsOf(headerValue(headers, "content-encoding"));
    if (coding === undefined) return new StreamedReply();
    const decoder = more.length === 0 ? createStreamDecoder(coding) : undefined;
    return decoder && new StreamedReply(decoder);
  }

  /** Gives a promise if the chunk's events are not read yet. */
  feed(chunk: Buffer): Promise<void> | undefined {
    const { decoder } = this;
    if (!decoder) return void this.events.feed(chunk);
    if (decoder.destroyed) return undefined;
    return new Promise((resolve) => {
      // A decoder that fails never calls back.
      const done = (): void => {
        decoder.off("close", done);
        resolve();
      };
      decoder.setMaxListeners(0).on("close", done).write(chunk, done);
    });
  }

  close(): void {
    this.decoder?.destroy();
  }
}
