import type { IncomingHttpHeaders } from "node:http";
import type { Route, TappedCall } from "../proxy/tap.js";
import type { FinishedCall } from "./finished-call.js";

export interface KeptRequest {
  route: Route;
  requestHeaders: IncomingHttpHeaders;
  rawHeaders: readonly string[];
  /** As it was sent. Absent if it was past the bound, or never ended. */
  body?: Buffer;
}

/** Keeps a request's bytes for a subscriber, up to its bound. */
export class RequestKeeper {
  private readonly chunks: Buffer[] = [];
  private bytes = 0;

  constructor(
    private readonly maxBytes: number,
    private readonly receive: (call: FinishedCall | undefined, kept: KeptRequest) => void,
  ) {}

  add(chunk: Buffer): void {
    this.bytes += chunk.length;
    if (this.bytes > this.maxBytes) this.chunks.length = 0;
    else this.chunks.push(chunk);
  }

  handOver({ route, requestHeaders, rawHeaders }: TappedCall, uploaded: boolean, call: FinishedCall | undefined): void {
    this.receive(call, {
      route,
      requestHeaders,
      rawHeaders,
      body: uploaded && this.bytes <= this.maxBytes ? Buffer.concat(this.chunks) : undefined,
    });
  }
}
