import { Worker } from "node:worker_threads";

/** Whole messages of Postgres's wire protocol, or a job of the thread's own. */
export type Order = Uint8Array | "maintain" | "close";
/** Any amount of output, and then whether the order left the session outside a transaction. */
export type Report = { output: Uint8Array } | { idle: boolean };

// A thread needs compiled code, also when this module runs from source.
const WORKER = new URL("../../../dist/store/embedded/worker.js", import.meta.url);

/** PGlite on a thread of its own, because a query blocks the thread it runs on. It takes one order at a time. */
export class Engine {
  readonly started: Promise<unknown>;
  readonly ended: Promise<void>;
  readonly #worker: Worker;
  #failure: unknown;
  #busySince?: number;
  #current?: { resolve(idle: boolean): void; reject(error: unknown): void; onOutput?(bytes: Uint8Array): void };

  constructor(folder: string) {
    // With the default stack, deep recursion ends the thread before Postgres's own check turns it into an SQL error.
    this.#worker = new Worker(WORKER, { workerData: folder, execArgv: [], resourceLimits: { stackSizeMb: 64 } });
    this.started = this.#completion();
    this.#worker.on("message", (report: Report) => {
      if ("output" in report) this.#current?.onOutput?.(report.output);
      else {
        this.#busySince = undefined;
        this.#current?.resolve(report.idle);
      }
    });
    this.#worker.on("error", (error) => {
      this.#failure = error;
    });
    this.ended = new Promise((resolve) => {
      this.#worker.on("exit", () => {
        this.#failure ??= new Error("its thread ended");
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

  /** The only way to stop a statement. Like any crash, it loses nothing that was committed. */
  kill(): void {
    void this.#worker.terminate();
  }

  #completion(onOutput?: (bytes: Uint8Array) => void): Promise<boolean> {
    return new Promise((resolve, reject) => {
      this.#current = { resolve, reject, onOutput };
    });
  }
}
