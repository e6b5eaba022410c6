import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { Socket } from "node:net";

export const MAX_HEADER_BYTES = 64 * 1024;

const OPTIONS = {
  maxHeaderSize: MAX_HEADER_BYTES,
  // Longer than any common balancer keeps an idle connection, so that the balancer is the one to close it.
  keepAliveTimeout: 620_000,
  // How often Node looks for slow headers and uploads. At its own 30 s, a limit of 60 s can take 90.
  connectionsCheckingInterval: 1000,
};

export interface ConnectionLimit {
  max: number;
  onShed(): void;
}

/**
 * A server that never holds more than its share of the process's descriptors, so that the spool can always open a
 * file. Past the limit it closes the connection that has been idle longest, which is the new one if all others are busy.
 */
export function createPort({ max, onShed }: ConnectionLimit): Server {
  const openCalls = new Map<Socket, number>();
  /** Oldest first. */
  const idle = new Set<Socket>();

  function forget(socket: Socket): void {
    openCalls.delete(socket);
    idle.delete(socket);
  }

  function onConnection(socket: Socket): void {
    openCalls.set(socket, 0);
    idle.add(socket.on("close", () => forget(socket)));
    if (openCalls.size <= max) return;
    const [longestIdle = socket] = idle;
    forget(longestIdle.destroy());
    onShed();
  }

  function count(socket: Socket, change: 1 | -1): void {
    const before = openCalls.get(socket);
    if (before === undefined) return;
    openCalls.set(socket, before + change);
    if (before + change === 0) idle.add(socket);
    else idle.delete(socket);
  }

  function onReplyClosed(this: ServerResponse): void {
    count(this.req.socket, -1);
  }

  function onRequest(request: IncomingMessage, response: ServerResponse): void {
    count(request.socket, 1);
    response.on("close", onReplyClosed);
  }

  const server = createServer(OPTIONS, onRequest).on("connection", onConnection);
  // Node would silently drop any headers past its default count.
  server.maxHeadersCount = 0;
  return server;
}
