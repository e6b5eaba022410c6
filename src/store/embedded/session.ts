import type { Engine } from "./engine.js";
import { ABANDON, RESET } from "./wire.js";

export interface Borrower {
  /** A page's query, which must not keep records waiting. */
  givesWay?: boolean;
  /** Set while it sits in a transaction with no statement running. */
  idleMs?: number;
  dismiss?(code: string, reason: string): void;
}

type Waiter = { borrower: Borrower; since: number; admit(): void };

const CHECK_EVERY_MS = 250;
/** The limits hold only while others wait. */
const MAX_IDLE_MS = 5000;
const MAX_STATEMENT_MS = 10 * 60_000;
/** After the first of these waits a write passes the pages in the queue, and after the second it stops the one in its way. */
const PASS_AFTER_MS = 500;
const STOP_AFTER_MS = 2000;

const SAT_IDLE = "rolled back: the embedded database has one session, and this transaction sat idle in it";
const GAVE_WAY = "it does one thing at a time, and this query kept records waiting; ask for a shorter period";

/** PGlite's one session, lent for a transaction at a time, in the order asked. */
export class Session {
  #borrower?: Borrower;
  #last?: Borrower;
  readonly #queue = new Set<Waiter>();

  constructor(readonly engine: Engine) {
    const timer = setInterval(() => this.#enforceLimits(), CHECK_EVERY_MS);
    void engine.ended.then(() => clearInterval(timer));
  }

  /** `work` gives whether it left the session outside a transaction. If not, the transaction is rolled back. */
  async lend(borrower: Borrower, work: () => Promise<boolean>): Promise<void> {
    if (this.#borrower)
      await new Promise<void>((admit) => this.#queue.add({ borrower, since: performance.now(), admit }));
    this.#borrower = borrower;
    try {
      // Or one user's SET would apply to everyone, the writer included.
      if (this.#last !== borrower) await this.engine.run(RESET);
      this.#last = borrower;
      if (!(await work())) await this.engine.run(ABANDON);
    } finally {
      const [next] = this.#queue;
      this.#handTo(this.#writeWaitingFor(PASS_AFTER_MS) ?? next);
    }
  }

  #handTo(waiter: Waiter | undefined): void {
    this.#borrower = waiter?.borrower;
    if (waiter && this.#queue.delete(waiter)) waiter.admit();
  }

  #writeWaitingFor(ms: number): Waiter | undefined {
    return [...this.#queue].find(({ borrower, since }) => !borrower.givesWay && performance.now() - since > ms);
  }

  #enforceLimits(): void {
    const borrower = this.#borrower;
    if (!borrower || this.#queue.size === 0) return;
    if (this.engine.busyMs > MAX_STATEMENT_MS) this.engine.interrupt();
    else if ((borrower.idleMs ?? 0) > MAX_IDLE_MS) borrower.dismiss?.("25P03", SAT_IDLE);
    else if (borrower.givesWay && this.#writeWaitingFor(STOP_AFTER_MS)) borrower.dismiss?.("57014", GAVE_WAY);
  }
}
