import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../config/types.js";
import type { ThrottledLog } from "../log.js";
import { Connections, MAX_HEADER_BYTES } from "./connections.js";
import { ForwardedCall, type Forwarding } from "./forwarded-call.js";
import { bodyTooLarge, OwnError, sendOwnError } from "./own-errors.js";
import { routeOf } from "./route.js";
import { spentChunkCollector } from "./spent-chunks.js";
import type { Tap } from "./tap.js";

/** Longer than any common balancer keeps an idle connection, so that the balancer is the one to close it. */
export const IDLE_CLIENT_MS = 620_000;
const CLOSING_POLL_MS = 20;

/** The proxy port. */
export class ProxyServer {
  readonly server: Server;
  callsInFlight = 0;
  private readonly forwarding: Forwarding;
  private keepsConnections = true;

  constructor(
    private readonly currentConfig: () => Config,
    tap: Tap,
    warn: ThrottledLog,
  ) {
    this.forwarding = {
      tap,
      warn,
      onChunkSpent: spentChunkCollector(),
      connections: new Connections(process.env),
      onSettled: () => this.callsInFlight--,
    };
    this.server = createServer({ maxHeaderSize: MAX_HEADER_BYTES, keepAliveTimeout: IDLE_CLIENT_MS })
      .on("request", (request, response) => this.accept(request, response, false))
      .on("checkContinue", (request, response) => this.accept(request, response, true));
    // Node would silently drop any headers past its default count.
    this.server.maxHeadersCount = 0;
  }

  /** From now on each reply closes its connection, so that clients move to another replica. */
  shedConnections(): void {
    this.keepsConnections = false;
  }

  /** Takes no new connections and waits for the calls in flight. Gives how many were cut at the deadline. */
  async close(deadlineMs: number): Promise<number> {
    let closed = false;
    this.shedConnections();
    this.server.close(() => {
      closed = true;
    });
    const deadline = performance.now() + deadlineMs;
    while ((!closed || this.callsInFlight > 0) && performance.now() < deadline) {
      await sleep(CLOSING_POLL_MS);
      this.server.closeIdleConnections();
    }
    const cut = this.callsInFlight;
    this.server.closeAllConnections();
    await this.forwarding.connections.close();
    return cut;
  }

  private accept(request: IncomingMessage, response: ServerResponse, expectsContinue: boolean): void {
    response.sendDate = false;
    if (!this.keepsConnections) response.shouldKeepAlive = false;
    const route = routeOf(request, this.currentConfig());
    if (route instanceof OwnError) {
      sendOwnError(request, response, route, this.forwarding.tap);
    } else if (Number(request.headers["content-length"]) > route.maxBodyBytes) {
      sendOwnError(request, response, bodyTooLarge(route), this.forwarding.tap);
    } else {
      if (expectsContinue) response.writeContinue();
      this.callsInFlight++;
      new ForwardedCall(request, response, route, this.forwarding).start();
    }
  }
}
