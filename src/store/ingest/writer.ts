import { messageOf } from "../../errors.js";
import type { Batch } from "../../spool/types.js";
import type { Database } from "../connection/database.js";
import type { StoreOptions } from "../types.js";
import type { WatchedDatabase } from "../watched-database.js";
import { deliver } from "./deliver.js";

const POLL_MS = 250;
/** Soon enough for a row to be visible within a second, and seldom enough for few calls to meet a write. */
const WRITE_EVERY_MS = 500;
const MAX_RETRY_MS = 2000;
const FIRST_TIMEOUT_MS = 10_000;
const MAX_TIMEOUT_MS = 160_000;
const REFUSAL_LOG_EVERY_MS = 60_000;

type StepResult = "wrote" | "empty" | "failed";

/** Takes the backlog's oldest segment to the database, again and again. A segment is removed only after its commit. */
export class Writer {
  readonly #loop: Promise<void>;
  #stopped = false;
  #failures = 0;
  #timeoutMs = FIRST_TIMEOUT_MS;
  #spoolTrouble?: string;
  #refusalLoggedAt = Number.NEGATIVE_INFINITY;
  #wake?: () => void;
  #onDrained?: () => void;

  constructor(
    private readonly watched: WatchedDatabase,
    private readonly options: Pick<StoreOptions, "backlog" | "log" | "events">,
  ) {
    this.#loop = this.#run();
  }

  drain(deadlineMs: number): Promise<void> {
    return new Promise((resolve) => {
      const finish = (): void => {
        clearTimeout(deadline);
        this.#onDrained = undefined;
        resolve();
      };
      const deadline = setTimeout(finish, deadlineMs);
      this.#onDrained = finish;
      this.#wake?.();
    });
  }

  stop(): Promise<void> {
    this.#stopped = true;
    this.#wake?.();
    return this.#loop;
  }

  async #run(): Promise<void> {
    while (!this.#stopped) {
      const started = performance.now();
      const result = await this.#step().catch((error) => this.#spoolFailed(error));
      this.#failures = result === "failed" ? this.#failures + 1 : 0;
      if (result === "failed") await this.#pause(Math.min(POLL_MS * this.#failures, MAX_RETRY_MS));
      else if (result === "empty" || this.options.backlog.sealedCount === 0) {
        const everyMs = result === "empty" ? POLL_MS : WRITE_EVERY_MS;
        if (!this.#onDrained) await this.#pause(everyMs - (performance.now() - started));
      }
    }
  }

  async #step(): Promise<StepResult> {
    // Only an emptiness seen after the request to drain answers it.
    const onDrained = this.#onDrained;
    const batch = await this.options.backlog.oldest();
    if (!batch) {
      onDrained?.();
      return (await this.watched.probe()) ? "empty" : "failed";
    }
    if (!(await this.watched.attempt((database) => this.#write(database, batch)))) return "failed";
    await batch.remove();
    this.#spoolTrouble = undefined;
    return "wrote";
  }

  async #write(database: Database, batch: Batch): Promise<void> {
    const { events, log } = this.options;
    const timeoutMs = this.#timeoutMs;
    const started = performance.now();
    const withDeadline: Database = {
      transaction: (work) => database.transaction(work, { timeoutMs }),
      close: () => database.close(),
    };
    try {
      await deliver(withDeadline, batch, {
        stored: (decisions) => events.stored(decisions),
        setAside: (decisions, reason) => {
          events.setAside(decisions);
          if (performance.now() - this.#refusalLoggedAt < REFUSAL_LOG_EVERY_MS) return;
          this.#refusalLoggedAt = performance.now();
          log.error(`the database refused a record (${reason}); see "decilog set-aside list"`);
        },
      });
    } finally {
      // A short deadline notices a silent server soon, but a slow one must get its batch in at last.
      const wasSlow = performance.now() - started > timeoutMs / 2;
      this.#timeoutMs = wasSlow ? Math.min(timeoutMs * 2, MAX_TIMEOUT_MS) : FIRST_TIMEOUT_MS;
    }
  }

  #spoolFailed(error: unknown): StepResult {
    const message = messageOf(error);
    if (message !== this.#spoolTrouble) this.options.log.error(`cannot drain the spool: ${message}`);
    this.#spoolTrouble = message;
    return "failed";
  }

  #pause(ms: number): Promise<void> {
    if (this.#stopped || ms <= 0) return Promise.resolve();
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, ms);
      this.#wake = (): void => {
        clearTimeout(timer);
        resolve();
      };
    });
  }
}
