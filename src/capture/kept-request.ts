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

export interface RequestWish {
  /** The most to keep in memory. */
  maxBytes: number;
  /** Called once, after the reply has ended. Some calls leave no record. */
  replied(call: FinishedCall | undefined, kept: KeptRequest): void;
}

/** Keeps a request's bytes for a subscriber, up to its bound. */
export class RequestKeeper {
  private readonly chunks: Buffer[] = [];
  private bytes = 0;

  constructor(private readonly wish: RequestWish) {}

  add(chunk: Buffer): void {
    this.bytes += chunk.length;
    if (this.bytes > this.wish.maxBytes) this.chunks.length = 0;
    else this.chunks.push(chunk);
  }

  handOver({ route, requestHeaders, rawHeaders }: TappedCall, uploaded: boolean, call: FinishedCall | undefined): void {
    this.wish.replied(call, {
      route,
      requestHeaders,
      rawHeaders,
      body: uploaded && this.bytes <= this.wish.maxBytes ? Buffer.concat(this.chunks) : undefined,
    });
  }
}
