import type { IncomingHttpHeaders } from "node:http";
import type { Route, TappedCall } from "../proxy/tap.js";
import type { FinishedCall } from "./finished-call.js";

export interface KeptRequest {
  route: Route;
  requestHeaders: IncomingHttpHeaders;
  rawHeaders: readonly string[];
  /** As it was sent. Absent if there was no room for it, or it never ended. */
  body?: Buffer;
}

export interface RequestWish {
  /** Asked for each chunk. After one refusal none of the body is kept. */
  makeRoom(bytes: number): boolean;
  /** Called once, after the reply has ended. Some calls leave no record. */
  replied(call: FinishedCall | undefined, kept: KeptRequest): void;
}

/** Keeps a request's bytes for a subscriber while it makes room for them. */
export class RequestKeeper {
  private chunks?: Buffer[] = [];

  constructor(private readonly wish: RequestWish) {}

  add(chunk: Buffer): void {
    if (this.chunks && this.wish.makeRoom(chunk.length)) this.chunks.push(chunk);
    else this.chunks = undefined;
  }

  handOver({ route, requestHeaders, rawHeaders }: TappedCall, uploaded: boolean, call: FinishedCall | undefined): void {
    this.wish.replied(call, {
      route,
      requestHeaders,
      rawHeaders,
      body: uploaded && this.chunks ? Buffer.concat(this.chunks) : undefined,
    });
  }
}
