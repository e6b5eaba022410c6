// A load generator on plain sockets: a full HTTP client would cost more CPU than the proxies it measures.
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { NUMBER } from "./shapes.js";

const NUMBERED_BYTES = 4096;
const MAX_IDLE_MS = 4000;
let callNumber = 0;

/** Gives a function that makes the next request's bytes. */
export function requestMaker({ method = "POST", path, headers = {}, body = "" }) {
  const all = {
    Host: "localhost",
    "Content-Type": "application/json",
    Accept: "application/json",
    "User-Agent": "bench",
    ...headers,
  };
  const lines = Object.entries({ ...all, "Content-Length": Buffer.byteLength(body) }).map(
    ([name, value]) => `${name}: ${value}\r\n`,
  );
  const whole = Buffer.concat([Buffer.from(`${method} ${path} HTTP/1.1\r\n${lines.join("")}\r\n`), Buffer.from(body)]);
  const offsets = [];
  for (let at = whole.indexOf(NUMBER); at !== -1; at = whole.indexOf(NUMBER, at + NUMBER.length)) offsets.push(at);
  const cut = Math.max(NUMBERED_BYTES, (offsets.at(-1) ?? 0) + NUMBER.length);
  return () => {
    const head = Buffer.from(whole.subarray(0, cut));
    for (const offset of offsets) head.latin1Write(String(1e11 + callNumber++), offset);
    return whole.length > cut ? [head, whole.subarray(cut)] : [head];
  };
}

/** One kept-alive connection that sends one call at a time. Anything but a 2xx fails the benchmark. */
class Connection {
  constructor(port) {
    this.socket = connect({ port, host: "127.0.0.1", noDelay: true });
    this.socket.on("data", (bytes) => this.read(bytes));
    this.socket.on("error", (error) => this.reject?.(error));
    this.socket.on("close", () => this.reject?.(new Error("the connection closed mid-call")));
  }

  call(parts) {
    if (this.socket.destroyed) throw new Error("the connection closed between calls");
    this.head = "";
    this.remaining = undefined;
    this.socket.cork();
    for (const part of parts) this.socket.write(part);
    this.socket.uncork();
    return new Promise((resolve, reject) => {
      this.resolve = resolve;
      this.reject = reject;
    });
  }

  read(bytes) {
    if (this.remaining === undefined) {
      this.head += bytes.latin1Slice();
      const end = this.head.indexOf("\r\n\r\n");
      if (end === -1) return;
      if (this.head[9] !== "2") return this.reject(new Error(this.head.slice(0, 600)));
      const length = /content-length: (\d+)/i.exec(this.head.slice(0, end))?.[1];
      this.remaining = length ? Number(length) - (this.head.length - end - 4) : Number.POSITIVE_INFINITY;
      this.tail = "";
    } else {
      this.remaining -= bytes.length;
    }
    if (this.remaining === Number.POSITIVE_INFINITY) this.tail = this.tail.slice(-7) + bytes.subarray(-7).latin1Slice();
    if (this.remaining === 0 || this.tail.endsWith("\r\n0\r\n\r\n")) this.resolve();
  }
}

/** Each connection sends its next call as soon as it has the last reply. */
export async function closedLoop(
  port,
  nextRequest,
  { connections = 32, seconds = Number.POSITIVE_INFINITY, calls: most = Number.POSITIVE_INFINITY },
) {
  const start = performance.now();
  let calls = 0;
  const run = async () => {
    const connection = new Connection(port);
    while (calls < most && performance.now() - start < seconds * 1000) {
      calls++;
      await connection.call(nextRequest());
    }
    connection.socket.destroy();
  };
  await Promise.all(Array.from({ length: connections }, run));
  return { calls, seconds: (performance.now() - start) / 1000 };
}

/** Sends on a schedule whether or not replies have come, opening connections as needed. Gives each call's milliseconds. */
export async function openLoop(port, nextRequest, { perSecond, seconds }) {
  const idle = [];
  const send = async () => {
    // Portkey closes a connection that has been idle for 5 s.
    while (performance.now() - idle[0]?.idleSince > MAX_IDLE_MS) idle.shift().socket.destroy();
    const connection = idle.pop() ?? new Connection(port);
    const parts = nextRequest();
    const sentAt = performance.now();
    await connection.call(parts);
    connection.idleSince = performance.now();
    idle.push(connection);
    return performance.now() - sentAt;
  };
  const calls = [];
  const start = performance.now();
  while (calls.length < perSecond * seconds) {
    const wait = start + (calls.length * 1000) / perSecond - performance.now();
    if (wait > 0) await sleep(wait);
    calls.push(send());
  }
  const latencies = await Promise.all(calls);
  for (const connection of idle) connection.socket.destroy();
  return latencies;
}
