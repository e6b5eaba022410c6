import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import type { Readable } from "node:stream";
import type { Dispatcher } from "undici";
import type { ThrottledLog } from "../log.js";
import type { Connections, Sending } from "./connections.js";
import { outgoing, replyHeadersFor } from "./headers.js";
import { bodyTooLarge, failureOf, type OwnError, sendOwnError, upstreamError } from "./own-errors.js";
import { ReplyWriter, type ReplyWriterEvents } from "./reply-writer.js";
import type { CallMeter, CallTap, Hold, Interruption, Route, Tap, TappedCall } from "./tap.js";
import { relayUpload, type UploadEvents } from "./upload.js";

/** How long an answer that nobody waits for is still awaited, because it is billed. */
const ABANDONED_WAIT_MS = 30_000;
/** nginx's code for a client that left before any reply. */
const CLIENT_LEFT = 499;
const CANCELLED = new Error("decilog cancelled the call");

export interface Forwarding {
  tap: Tap;
  connections: Connections;
  warn: ThrottledLog;
  /** The process is stopping, and is cutting the calls that are left. */
  isCutting: boolean;
  onChunkSpent(bytes: number): void;
  /** The call needs nothing more from the upstream or the spool. */
  onSettled(): void;
}

/** One call, top to bottom: the upload, the reply, and the ways either can fail. It is never retried. */
export class ForwardedCall implements TappedCall, UploadEvents, Dispatcher.DispatchHandler, ReplyWriterEvents {
  private readonly meter: CallMeter;
  private readonly callTap?: CallTap;
  private readonly writer: ReplyWriter;
  /** Present once there is a connection to the upstream. */
  private upstream?: Dispatcher.DispatchController;
  private abandonTimer?: NodeJS.Timeout;
  private status = 0;
  /** Bytes of the reply still to come; unknown without a length. */
  private remaining = Number.POSITIVE_INFINITY;
  /** Nothing more is wanted from the upstream. */
  private over = false;
  private sentAt = 0;
  private pausedAt = 0;
  private pausedMs = 0;
  private lastByteAt = 0;

  constructor(
    private readonly request: IncomingMessage,
    private readonly response: ServerResponse,
    readonly route: Route,
    private readonly forwarding: Forwarding,
  ) {
    this.meter = forwarding.tap.meter(route.upstream);
    this.callTap = request.method === "POST" ? forwarding.tap.open(this) : undefined;
    this.writer = new ReplyWriter(response, this, route.upstream.timeoutMs);
  }

  get requestHeaders(): IncomingHttpHeaders {
    return this.request.headers;
  }

  get rawHeaders(): string[] {
    return this.request.rawHeaders;
  }

  latencyMs(): number {
    return Math.max(0, (this.lastByteAt || this.pausedAt || performance.now()) - this.sentAt - this.pausedMs);
  }

  start(): void {
    const { request, response } = this;
    const onClosed = (): void => this.onClientClosed();
    response.on("close", onClosed);
    if (!response.socket) {
      // A pipelined reply hears nothing of its connection until its turn comes.
      const socket = request.socket.setMaxListeners(0).on("close", onClosed);
      response.on("socket", () => socket.off("close", onClosed));
    }
    relayUpload(request, this.route.maxBodyBytes, this);
  }

  // The upload.

  onUploadData(chunk: Buffer): Hold {
    return this.callTap?.requestData(chunk);
  }

  onChunkStreamed(bytes: number): void {
    this.forwarding.onChunkSpent(bytes);
  }

  onUploadEnd(): void {
    if (this.status) return;
    this.callTap?.requestEnd();
    // The clock starts at the last byte, so that a slow upload is not the upstream's latency.
    this.sentAt = performance.now();
  }

  onUploadTooLarge(): void {
    this.fail("abandoned", bodyTooLarge(this.route));
  }

  send(body: Buffer | Readable | null): void {
    if (this.over) return;
    const { upstream } = this.route;
    const { path, headers } = outgoing(this.route, this.request.rawHeaders);
    const sending: Sending = {
      origin: upstream.origin,
      path,
      method: this.request.method as string,
      headers,
      exactHeaders: headers,
      body,
      idempotent: false,
      blocking: false,
      headersTimeout: upstream.timeoutMs,
      bodyTimeout: upstream.timeoutMs,
    };
    this.sentAt ||= performance.now();
    try {
      this.forwarding.connections.to(upstream.origin).dispatch(sending, this);
    } catch (error) {
      this.onResponseError(undefined, error as Error);
    }
  }

  // The reply.

  onRequestStart(upstream: Dispatcher.DispatchController): void {
    this.upstream = upstream;
    if (this.over) upstream.abort(CANCELLED);
  }

  onResponseStart(upstream: Dispatcher.DispatchController, status: number, _parsed: unknown, statusText = ""): void {
    if (status < 200 || this.over) return;
    const { headers, contentLength } = replyHeadersFor(
      upstream.rawHeaders as Buffer[],
      this.callTap && this.forwarding.tap.ownHeaders,
    );
    this.status = status;
    this.meter.replied(status);
    if (status >= 400) this.meter.failed("status", status);
    const head = { status, statusText: asSent(statusText), headers, contentLength };
    this.writer.start(head, this.callTap?.replyStart(status, headers));

    const hasBody = status !== 204 && status !== 304 && this.request.method !== "HEAD";
    if (!hasBody || contentLength !== undefined) this.remaining = hasBody ? Number(contentLength) : 0;
    // Ending here also hides the error that undici raises after a 304 with a length.
    if (this.remaining === 0) this.endReply(undefined);
  }

  onResponseData(upstream: Dispatcher.DispatchController, chunk: Buffer): void {
    if (this.over || chunk.length === 0) return;
    const read = this.callTap?.replyData(chunk);
    this.remaining -= chunk.length;
    if (this.remaining === 0) {
      this.writer.hold(read);
      this.endReply(chunk);
      return;
    }
    this.writer.write(chunk, read);
    if (!this.writer.isBackedUp || this.callTap?.keepsReply) return;
    this.pausedAt ||= performance.now();
    upstream.pause();
  }

  onWritable(): void {
    if (!this.pausedAt || this.over) return;
    this.pausedMs += performance.now() - this.pausedAt;
    this.pausedAt = 0;
    this.upstream?.resume();
  }

  onResponseEnd(): void {
    if (!this.over) this.endReply(undefined);
  }

  private endReply(lastChunk: Buffer | undefined): void {
    this.over = true;
    this.lastByteAt = performance.now();
    clearTimeout(this.abandonTimer);
    this.writer.end(lastChunk, this.callTap?.replyEnd());
  }

  onReplySent(): void {
    this.meter.timed(this.latencyMs(), performance.now() - this.lastByteAt);
    this.settle();
  }

  private settle(): void {
    this.callTap?.settled();
    this.forwarding.onSettled();
  }

  // The failures.

  onResponseError(_upstream: unknown, cause: Error): void {
    if (this.forwarding.isCutting) this.fail("shutdown");
    if (this.over) return;
    const { upstream } = this.route;
    const failure = failureOf(cause, this.upstream !== undefined);
    const error = upstreamError(upstream, failure, cause);
    this.meter.failed(failure, error.status);
    this.forwarding.warn(`${upstream.name} ${failure}`, { upstream: upstream.name, reason: failure }, error.message);
    this.fail(failure, error);
  }

  private onClientClosed(): void {
    if (this.response.writableEnded) return;
    if (this.forwarding.isCutting) this.fail("shutdown");
    void Promise.resolve(this.callTap?.clientLeft()).then((isBilled) => {
      if (this.over) return;
      // A reply of known length is already made, and its usage comes last.
      if (!isBilled && !(this.callTap && Number.isFinite(this.remaining))) return this.fail("abandoned");
      this.abandonTimer = setTimeout(() => this.fail("abandoned"), ABANDONED_WAIT_MS);
      if (!this.writer.isBackedUp) this.onWritable();
    });
  }

  private fail(why: Interruption, error?: OwnError): void {
    if (this.over) return;
    this.over = true;
    clearTimeout(this.abandonTimer);
    this.upstream?.abort(CANCELLED);
    const { request, response } = this;
    const recorded = this.callTap?.cutShort(this.upstream || error ? why : "unsent");
    void Promise.resolve(recorded).then((headers) => {
      // Once the reply has begun, only a cut connection tells the client that it is not whole.
      if (this.status) response.destroy();
      else if (error && !response.destroyed) sendOwnError(request, response, error, this.forwarding.tap, headers);
      else this.meter.replied(CLIENT_LEFT);
      this.settle();
    });
  }
}

/** undici reads the reason phrase as UTF-8; Node writes it as Latin-1 and refuses control characters. */
function asSent(statusText: string): string {
  if (!/[^ -~]/.test(statusText)) return statusText;
  return Buffer.from(statusText)
    .toString("latin1")
    .replace(/[^\t -~\x80-\xff]/g, " ");
}
