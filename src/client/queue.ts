import type { Actions, Endpoint } from "./post.js";
import type { Drop } from "./types.js";

const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 10_000;
const EXIT_PATIENCE_MS = 2000;

interface Item {
  json: string;
  /** Called once decilog has answered, or the queue has no room. */
  settle?(actions?: Actions): void;
}

export interface QueueOptions {
  endpoint: Endpoint;
  maxBytes: number;
  postsAtOnce: number;
  itemsAPost: number;
  bodyOf(items: string[]): string;
  report(reason: Drop["reason"], count: number, message: string): void;
}

/**
 * Sends JSON texts in order and retries for as long as the process lives; decilog stores a repeat once.
 * It never keeps a process alive, except to go on sending while that works.
 */
export class SendQueue {
  #newest: Item[] = [];
  /** Reversed, so that the next to send is the last. */
  #oldest: Item[] = [];
  /** These two include what is in flight. */
  #count = 0;
  #bytes = 0;
  #draining: Promise<void> | undefined;
  #endPause: (() => void) | undefined;
  #exitTimer: NodeJS.Timeout | undefined;
  #lastFailure = "";

  constructor(private readonly options: QueueOptions) {}

  add(item: Item): void {
    if (this.#bytes + item.json.length > this.options.maxBytes) {
      this.options.report("queue_full", 1, this.#explain(`the queue holds at most ${this.options.maxBytes} bytes`));
      item.settle?.();
      return;
    }
    this.#newest.push(item);
    this.#count += 1;
    this.#bytes += item.json.length;
    this.#draining ??= this.#drain();
  }

  /** Skips the current pause, and resolves once the queue is empty. */
  async hurry(): Promise<void> {
    this.#endPause?.();
    await this.#draining;
  }

  async #drain(): Promise<void> {
    process.on("beforeExit", this.#lastTry).on("exit", this.#giveUp);
    // Sending starts only after the caller has had its result.
    await new Promise(setImmediate);
    for (let failures = 0; this.#count > 0; ) {
      const batches = Array.from({ length: this.options.postsAtOnce }, () => this.#take()).filter((b) => b.length > 0);
      const waits = (await Promise.all(batches.map((batch) => this.#send(batch)))).filter((ms) => ms !== undefined);
      if (waits.length === 0) {
        failures = 0;
        this.#exitTimer?.refresh();
      } else if (this.#exitTimer) {
        this.#giveUp();
      } else {
        const backoff = FIRST_PAUSE_MS * 2 ** failures++;
        await this.#pause(Math.min(LONGEST_PAUSE_MS, Math.max(backoff, ...waits)) * (1 + Math.random() / 2));
      }
    }
    process.off("beforeExit", this.#lastTry).off("exit", this.#giveUp);
    clearTimeout(this.#exitTimer);
    this.#exitTimer = this.#draining = undefined;
  }

  #take(): Item[] {
    if (this.#oldest.length === 0) [this.#oldest, this.#newest] = [this.#newest.reverse(), []];
    return this.#oldest.splice(-this.options.itemsAPost).reverse();
  }

  /** Gives the least wait before a retry, or `undefined` when the batch is done with. */
  async #send(batch: Item[]): Promise<number | undefined> {
    const { endpoint, bodyOf, report } = this.options;
    const delivery = await endpoint.post(bodyOf(batch.map(({ json }) => json)));
    if (delivery.state === "later") {
      this.#lastFailure = delivery.message;
      this.#oldest.push(...batch.reverse());
      return delivery.retryAfterMs;
    }
    this.#lastFailure = "";
    this.#count -= batch.length;
    for (const { json, settle } of batch) {
      this.#bytes -= json.length;
      settle?.(delivery.state === "accepted" ? delivery.actions : undefined);
    }
    if (delivery.state === "refused") report("rejected", batch.length, delivery.message);
    else for (const message of delivery.rejected) report("rejected", 1, message);
    return undefined;
  }

  #pause(ms: number): Promise<void> {
    return new Promise((resolve) => {
      this.#endPause = resolve;
      setTimeout(resolve, ms).unref();
    });
  }

  readonly #lastTry = (): void => {
    this.#exitTimer = setTimeout(() => this.options.endpoint.hangUp(), EXIT_PATIENCE_MS);
    this.#endPause?.();
  };

  readonly #giveUp = (): void => {
    const count = this.#count;
    this.#newest = [];
    this.#oldest = [];
    this.#count = this.#bytes = 0;
    this.options.report("exit", count, this.#explain("the process ended first"));
  };

  #explain(what: string): string {
    return this.#lastFailure ? `${what}; the last try failed with: ${this.#lastFailure}` : what;
  }
}
