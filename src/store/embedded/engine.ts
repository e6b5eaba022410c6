import { Worker } from "node:worker_threads";
import { type InterruptFlags, raise } from "./interrupt.js";

/** Whole messages of Postgres's wire protocol, or a job of the thread's own. */
export type Order = Uint8Array | "maintain" | "close";
/** For each order, any amount of output and then whether it left the session outside a transaction. `flags` comes first. */
export type Report = { output: Uint8Array } | { idle: boolean } | { flags: InterruptFlags };

/** Postgres forgets an interrupt that comes before it has begun the statement. */
const INTERRUPT_EVERY_MS = 50;
const MAX_UNHEEDED_MS = 30_000;

// A thread needs compiled code, also when this module runs from source.
const WORKER = new URL("../../../dist/store/embedded/worker.js", import.meta.url);

/** PGlite on a thread of its own, because a query blocks the thread it runs on. It takes one order at a time. */
export class Engine {
  readonly started: Promise<unknown>;
  readonly ended: Promise<void>;
  readonly #worker: Worker;
  #failure: unknown;
  #busySince?: number;
  #flags?: InterruptFlags;
  #interrupting?: NodeJS.Timeout;
  #current?: { resolve(idle: boolean): void; reject(error: unknown): void; onOutput?(bytes: Uint8Array): void };

  constructor(folder: string) {
    // With the default stack, deep recursion ends the thread before Postgres's own check turns it into an SQL error.
    this.#worker = new Worker(WORKER, { workerData: folder, execArgv: [], resourceLimits: { stackSizeMb: 64 } });
    this.started = this.#completion();
    this.#worker.on("message", (report: Report) => {
      if ("output" in report) this.#current?.onOutput?.(report.output);
      else if ("flags" in report) this.#flags = report.flags;
      else {
        this.#becomeFree();
        this.#current?.resolve(report.idle);
      }
    });
    this.#worker.on("error", (error) => {
      this.#failure = error;
    });
    this.ended = new Promise((resolve) => {
      this.#worker.on("exit", () => {
        this.#failure ??= new Error("its thread ended");
        this.#becomeFree();
        this.#current?.reject(this.#failure);
        resolve();
      });
    });
  }

  /** How long the current order has run; 0 without one. */
  get busyMs(): number {
    return this.#busySince === undefined ? 0 : performance.now() - this.#busySince;
  }

  /** Gives whether the session is left outside a transaction. */
  run(order: Order, onOutput?: (bytes: Uint8Array) => void): Promise<boolean> {
    if (this.#failure) return Promise.reject(this.#failure);
    this.#busySince = performance.now();
    this.#worker.postMessage(order);
    return this.#completion(onOutput);
  }

  /** Has the current order fail with an SQL error. The thread is ended only if Postgres takes no notice. */
  interrupt(): void {
    if (this.#busySince === undefined) return;
    const deadline = performance.now() + MAX_UNHEEDED_MS;
    this.#interrupting ??= setInterval(
      () => (performance.now() < deadline ? raise(this.#flags as InterruptFlags) : this.kill()),
      INTERRUPT_EVERY_MS,
    );
  }

  /** Like any crash, it loses nothing that was committed. */
  kill(): void {
    void this.#worker.terminate();
  }

  #becomeFree(): void {
    clearInterval(this.#interrupting);
    this.#interrupting = undefined;
    this.#busySince = undefined;
  }

  #completion(onOutput?: (bytes: Uint8Array) => void): Promise<boolean> {
    return new Promise((resolve, reject) => {
      this.#current = { resolve, reject, onOutput };
    });
  }
}
