import type { ServerResponse } from "node:http";
import type { ReplyHeaders } from "./headers.js";
import type { Eventually, Hold } from "./tap.js";

export interface Head extends ReplyHeaders {
  status: number;
  statusText: string;
}

export interface ReplyWriterEvents {
  /** The client can take more. */
  onWritable(): void;
  /** Everything is with the client's socket. */
  onReplySent(): void;
}

const NO_BYTES = Buffer.alloc(0);

/** Sends a reply to the client in order, holding all of it back for as long as any hold lasts. */
export class ReplyWriter {
  private head?: Head;
  private chunks: Buffer[] = [];
  private holds = 0;
  private ended = false;
  private sent = false;
  private draining = false;

  constructor(
    private readonly response: ServerResponse,
    private readonly events: ReplyWriterEvents,
    private readonly stallMs: number,
  ) {}

  get isBackedUp(): boolean {
    return this.holds > 0 || (this.draining && !this.response.destroyed);
  }

  start(head: Head, added: Eventually<string[]> = []): void {
    this.head = head;
    if (added instanceof Promise) this.hold(added.then((headers) => head.headers.push(...headers)));
    else head.headers.push(...added);
    // A stream's headers must not wait for its first event. By the next tick, any bytes that came with them are here.
    if (head.contentLength === undefined) process.nextTick(() => this.flush());
  }

  write(chunk: Buffer, after: Hold): void {
    this.chunks.push(chunk);
    this.hold(after);
    this.flush();
  }

  end(lastChunk: Buffer | undefined, after: Hold): void {
    if (lastChunk) this.chunks.push(lastChunk);
    this.ended = true;
    this.hold(after);
    this.flush();
  }

  hold(until: Hold): void {
    if (!until) return;
    this.holds++;
    void until.then(() => {
      this.holds--;
      this.flush();
      if (!this.isBackedUp) this.events.onWritable();
    });
  }

  private flush(): void {
    if (this.holds > 0 || this.sent) return;
    const { chunks } = this;
    this.chunks = [];
    if (!this.response.destroyed) this.send(chunks);
    if (!this.ended) return;
    this.sent = true;
    this.events.onReplySent();
  }

  private send(chunks: Buffer[]): void {
    const { response, head } = this;
    if (head) {
      this.head = undefined;
      if (head.contentLength !== undefined) head.headers.push("Content-Length", head.contentLength);
      response.writeHead(head.status, head.statusText, head.headers);
      // Unlike `flushHeaders()`, this leaves header bytes above 127 as they are.
      if (chunks.length === 0 && !this.ended) chunks.push(NO_BYTES);
    }
    const last = this.ended ? chunks.pop() : undefined;
    for (const chunk of chunks) response.write(chunk);
    if (this.ended) response.end(last);
    if (this.draining || response.writableLength < response.writableHighWaterMark) return;

    // A client that stops reading for good must not keep the upstream, or the bytes, for ever.
    response.setTimeout(this.stallMs);
    if (!response.writableNeedDrain) return;
    this.draining = true;
    response.once("drain", () => {
      this.draining = false;
      if (!this.isBackedUp) this.events.onWritable();
    });
  }
}
