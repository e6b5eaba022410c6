import type { Engine } from "./engine.js";
import { ABANDON, RESET } from "./wire.js";

export interface Holder {
  /** Asked now and then, while others wait for the session. */
  hurry?(): void;
}

const HURRY_EVERY_MS = 500;
/** One statement that keeps others waiting this long counts as a stall. */
const MAX_STATEMENT_MS = 10 * 60_000;

/** PGlite's one session, lent for a transaction at a time, in the order asked. */
export class Session {
  #holder?: Holder;
  #last?: Holder;
  readonly #queue: (() => void)[] = [];

  constructor(readonly engine: Engine) {
    const timer = setInterval(() => {
      if (this.#queue.length === 0) return;
      if (engine.busyMs > MAX_STATEMENT_MS) engine.kill();
      else this.#holder?.hurry?.();
    }, HURRY_EVERY_MS);
    void engine.ended.then(() => clearInterval(timer));
  }

  /** `work` gives whether it left the session outside a transaction. If not, the transaction is rolled back. */
  async lend(holder: Holder, work: () => Promise<boolean>): Promise<void> {
    if (this.#holder) await new Promise<void>((resolve) => this.#queue.push(resolve));
    this.#holder = holder;
    try {
      // Or one user's SET would apply to everyone, the writer included.
      if (this.#last !== holder) await this.engine.run(RESET);
      this.#last = holder;
      if (!(await work())) await this.engine.run(ABANDON);
    } finally {
      const next = this.#queue.shift();
      if (next) next();
      else this.#holder = undefined;
    }
  }
}
