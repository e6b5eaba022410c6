import http from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";
import { messageOf } from "../errors.js";

// Node cannot exit while a connection is being made, so that wait is kept short.
const CONNECT_TIMEOUT_MS = 2000;
const SILENCE_TIMEOUT_MS = 30_000;
const WORTH_RETRYING = new Set([408, 429, 502, 503, 504]);

export type Actions = Record<string, unknown>;

export type Delivery =
  | { state: "accepted"; rejected: string[]; actions?: Actions }
  | { state: "refused"; message: string }
  | { state: "later"; message: string; retryAfterMs: number };

/** One route of decilog's API. Its sockets never keep the process alive. */
export class Endpoint {
  readonly #transport: typeof http | typeof https;
  readonly #agent: http.Agent;

  constructor(
    private readonly url: string,
    private readonly key: string | undefined,
  ) {
    this.#transport = /^https:/i.test(url) ? https : http;
    this.#agent = new this.#transport.Agent({ keepAlive: true });
  }

  async post(body: string): Promise<Delivery> {
    let request: http.ClientRequest;
    try {
      const headers = { "content-type": "application/json", ...(this.key && { authorization: `Bearer ${this.key}` }) };
      const options = { method: "POST", headers, agent: this.#agent, timeout: CONNECT_TIMEOUT_MS };
      request = this.#transport.request(this.url, options);
    } catch (error) {
      return { state: "refused", message: `the client's url or key is unusable: ${messageOf(error)}` };
    }
    try {
      const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
        request.on("response", resolve).on("error", reject);
        request.on("socket", (socket) => socket.unref());
        request.setTimeout(SILENCE_TIMEOUT_MS, () => request.destroy(new Error("decilog did not answer in time")));
        request.end(body);
      });
      return deliveryOf(response, await text(response));
    } catch (error) {
      return { state: "later", message: messageOf(error), retryAfterMs: 0 };
    }
  }

  /** Fails the posts in flight. */
  hangUp(): void {
    this.#agent.destroy();
  }
}

interface ReplyBody {
  error?: { message?: string };
  rejected?: { message: string }[];
  actions?: Actions;
}

function deliveryOf({ statusCode: status = 0, headers }: http.IncomingMessage, body: string): Delivery {
  const reply = parse(body);
  // Another server's 200, such as a sign-in page, has recorded nothing.
  if (status < 300 && reply) {
    return { state: "accepted", rejected: reply.rejected?.map(({ message }) => message) ?? [], actions: reply.actions };
  }
  const message = `HTTP ${status}: ${reply?.error?.message ?? "is the url decilog's admin port?"}`;
  if (!WORTH_RETRYING.has(status)) return { state: "refused", message };
  return { state: "later", message, retryAfterMs: Number(headers["retry-after"]) * 1000 || 0 };
}

function parse(body: string): ReplyBody | undefined {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}
