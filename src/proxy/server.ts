import type { IncomingMessage, Server, ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../config/types.js";
import type { ThrottledLog } from "../log.js";
import { Connections } from "./connections.js";
import { ForwardedCall, type Forwarding } from "./forwarded-call.js";
import { bodyTooLarge, OwnError, sendOwnError } from "./own-errors.js";
import { routeOf } from "./route.js";
import { spentChunkCollector } from "./spent-chunks.js";
import type { Tap } from "./tap.js";

const CLOSING_POLL_MS = 20;
/** A cut call is recorded once its request has been read, which for a large one takes a moment. */
const RECORD_CUT_CALLS_MS = 3000;

/** The proxy port. */
export class ProxyServer {
  callsInFlight = 0;
  private readonly forwarding: Forwarding;
  private keepsConnections = true;

  constructor(
    readonly server: Server,
    private readonly maxCalls: number,
    private readonly currentConfig: () => Config,
    tap: Tap,
    warn: ThrottledLog,
  ) {
    this.forwarding = {
      tap,
      warn,
      isCutting: false,
      onChunkSpent: spentChunkCollector(),
      connections: new Connections(process.env),
      onSettled: () => this.callsInFlight--,
    };
    server.on("request", (request, response) => this.accept(request, response));
    // Left to itself, Node invites the upload before the call has been checked.
    server.on("checkContinue", (request, response) => server.emit("request", request, response));
  }

  /** From now on each reply closes its connection, so that clients move to another replica. */
  stopKeepingAlive(): void {
    this.keepsConnections = false;
  }

  /** Takes no new connections and waits for the calls in flight. Gives how many were cut at the deadline. */
  async close(deadlineMs: number): Promise<number> {
    let closed = false;
    this.stopKeepingAlive();
    this.server.close(() => {
      closed = true;
    });
    const deadline = performance.now() + deadlineMs;
    while ((!closed || this.callsInFlight > 0) && performance.now() < deadline) {
      await sleep(CLOSING_POLL_MS);
      this.server.closeIdleConnections();
    }
    const cut = this.callsInFlight;
    this.forwarding.isCutting = true;
    this.server.closeAllConnections();
    await this.forwarding.connections.close();
    for (const end = performance.now() + RECORD_CUT_CALLS_MS; this.callsInFlight > 0 && performance.now() < end; ) {
      await sleep(CLOSING_POLL_MS);
    }
    return cut;
  }

  private accept(request: IncomingMessage, response: ServerResponse): void {
    response.sendDate = false;
    if (!this.keepsConnections) response.shouldKeepAlive = false;
    const route = routeOf(request, this.currentConfig());
    if (route instanceof OwnError) {
      sendOwnError(request, response, route, this.forwarding.tap);
    } else if (Number(request.headers["content-length"]) > route.maxBodyBytes) {
      sendOwnError(request, response, bodyTooLarge(route), this.forwarding.tap);
    } else if (this.callsInFlight >= this.maxCalls) {
      const cause = `${this.maxCalls} calls are in flight, all that the limit on open files allows (ulimit -n)`;
      sendOwnError(request, response, new OwnError("too_many_calls", cause, route.upstream), this.forwarding.tap);
    } else {
      if (request.headers.expect && request.httpVersion === "1.1") response.writeContinue();
      const { connections } = this.forwarding;
      // Connections that other upstreams' calls have left idle are open files too.
      if (connections.count + ++this.callsInFlight > this.maxCalls) connections.keepOnly(route.upstream.origin);
      new ForwardedCall(request, response, route, this.forwarding).start();
    }
  }
}
