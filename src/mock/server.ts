import { generateKeyPairSync, type KeyObject, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, UserError } from "../errors.js";
import { typesafe } from "./formats/systemone.js";
import { luckOfCalls } from "./random.js";
import { readBody, readBytes } from "./read-body.js";
import { formatAt, sideRoute } from "./routes.js";
import { type Bill, type MockFormat, type MockReply, type MockSettings, Refusal } from "./types.js";

const DEFAULTS: MockSettings = { seed: 1, latencyMs: 0, eventGapMs: 0, errorRate: 0, errorStatus: 500, reaxVersion: 1 };

export interface MockOptions extends Partial<MockSettings> {
  /** Default: any free port. */
  port?: number;
  host?: string;
}

export interface Mock {
  url: string;
  server: Server;
  /** Verifies its REAX responses. */
  publicKey: KeyObject;
  /** Its totals so far, priced by its own arithmetic. */
  bill(): Bill;
  configure(changes: Partial<MockSettings>): void;
  close(): Promise<void>;
}

/** A stand-in for every upstream. It shares no reader with the proxy, so that tests can hold one against the other. */
export async function startMock({ port = 0, host = "127.0.0.1", ...given }: MockOptions = {}): Promise<Mock> {
  let settings = { ...DEFAULTS, ...given };
  const luckOf = luckOfCalls(settings.seed);
  const { publicKey, privateKey: signingKey } = generateKeyPairSync("ed25519");
  const billed: Bill = { calls: 0, failures: 0, decisions: 0, inputTokens: 0, outputTokens: 0, usd: 0 };

  async function replyTo(request: IncomingMessage): Promise<MockReply> {
    const { headers, method } = request;
    const path = request.url?.split("?")[0] ?? "";
    const id = randomUUID().replaceAll("-", "").slice(-24);
    let format: MockFormat | undefined;
    try {
      const bytes = await readBytes(request);
      if (path === "/mock/bill") return { body: billed };
      const side = sideRoute(path, id, headers["x-reef-scenario"]);
      if (side) return side;
      format = method === "POST" ? formatAt(path, {}) : undefined;
      if (!format) throw new Refusal(404, `The mock has no route ${method} ${path}`);
      const body = await readBody(bytes, headers);
      format = formatAt(path, body) ?? format;
      const call = { path, headers, bytes, body, id, settings, signingKey, chance: luckOf([path, body]) };
      const { latencyMs, errorRate, errorStatus } = settings;
      if (latencyMs > 0) await sleep(latencyMs);
      if (errorRate > 0 && call.chance() < errorRate) throw new Refusal(errorStatus, "The mock was set to fail");
      return format.answer(call);
    } catch (error) {
      const status = error instanceof Refusal ? error.status : 500;
      if (method === "POST") billed.failures++;
      const bill = format?.isFree ? undefined : {};
      if (status === 200) return { body: { error: { code: 502, message: messageOf(error) } }, bill };
      const body = (format ?? typesafe).errorBody(messageOf(error), status, id);
      return { status, body, headers: status === 429 || status === 503 ? { "retry-after": "1" } : {} };
    }
  }

  function charge({ decisions = 0, inputTokens = 0, outputTokens = 0, usd = 0 }: Partial<Bill>): void {
    billed.calls += 1;
    billed.decisions += decisions;
    billed.inputTokens += inputTokens;
    billed.outputTokens += outputTokens;
    billed.usd += usd;
  }

  const server = createServer({ keepAliveTimeout: 75_000 }, async (request, response) => {
    const reply = await replyTo(request);
    if (reply.bill) charge(reply.bill);
    await send(response, reply, settings.eventGapMs);
  });
  await once(server.listen({ port, host, backlog: 4096 }), "listening").catch((error: unknown) => {
    throw new UserError(`the mock cannot listen on ${host}:${port} (${messageOf(error)}); choose another with --port`);
  });

  return {
    url: `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    server,
    publicKey,
    bill: () => ({ ...billed }),
    configure(changes) {
      settings = { ...settings, ...changes };
    },
    async close() {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    },
  };
}

async function send(response: ServerResponse, reply: MockReply, eventGapMs: number): Promise<void> {
  if ("body" in reply) {
    const text = JSON.stringify(reply.body);
    const headers = { "content-type": "application/json", "content-length": Buffer.byteLength(text), ...reply.headers };
    response.writeHead(reply.status ?? 200, headers).end(text);
    return;
  }
  response.writeHead(200, {
    "content-type": reply.contentType ?? "text/event-stream",
    "cache-control": "no-cache",
    ...reply.headers,
  });
  for (const event of reply.events) {
    if (response.destroyed) return;
    response.write(event);
    if (eventGapMs > 0) await sleep(eventGapMs);
  }
  response.end();
}
