import { Worker } from "node:worker_threads";
import type { HonoRequest } from "hono";
import type { Config } from "../../config/types.js";
import type { Log } from "../../log.js";
import type { Order, SentReply, ThreadSettings } from "./messages.js";

/** A request that needs more ends this thread, and not the process. */
const RESOURCE_LIMITS = { maxOldGenerationSizeMb: 768, maxYoungGenerationSizeMb: 16 };
const CLOSE_WITHIN_MS = 4000;

/** Runs the page and the database's routes off the proxy's thread. It starts at the first request, and after a crash. */
export class AdminThread {
  private running?: { worker: Worker; config: Config };
  private readonly waiting = new Map<number, { resolve(reply: SentReply): void; reject(error: Error): void }>();
  private lastId = 0;

  constructor(
    private readonly currentConfig: () => Config,
    private readonly proxyUrl: string,
    private readonly log: Log,
  ) {}

  async answer(request: HonoRequest, body?: ArrayBuffer): Promise<Response> {
    const id = ++this.lastId;
    const order: Order = { id, url: request.url, method: request.method, headers: request.header(), body };
    this.worker().postMessage(order, body && [body]);
    const reply = await new Promise<SentReply>((resolve, reject) => this.waiting.set(id, { resolve, reject }));
    return new Response(reply.body && new Uint8Array(reply.body), reply);
  }

  /** Lets it close its database first, since it may be the one that runs the embedded one. */
  async close(): Promise<void> {
    const worker = this.running?.worker;
    if (!worker) return;
    const deadline = setTimeout(() => worker.terminate(), CLOSE_WITHIN_MS);
    worker.postMessage("close" satisfies Order);
    await new Promise((resolve) => worker.on("exit", resolve));
    clearTimeout(deadline);
  }

  private worker(): Worker {
    const config = this.currentConfig();
    this.running ??= { worker: this.spawn(config), config };
    if (this.running.config !== config) this.running.worker.postMessage({ config } satisfies Order);
    this.running.config = config;
    return this.running.worker;
  }

  private spawn(config: Config): Worker {
    const { proxyUrl, log, waiting } = this;
    const workerData: ThreadSettings = { config, proxyUrl, logLevel: log.level, isTerminal: !!process.stderr.isTTY };
    let cause = new Error("the admin thread has stopped");
    return new Worker(new URL("./worker.js", import.meta.url), { workerData, resourceLimits: RESOURCE_LIMITS })
      .on("message", (reply: SentReply) => {
        waiting.get(reply.id)?.resolve(reply);
        waiting.delete(reply.id);
      })
      .on("error", (error) => {
        cause = error;
      })
      .on("exit", () => {
        this.running = undefined;
        for (const { reject } of waiting.values()) reject(cause);
        waiting.clear();
      });
  }
}
