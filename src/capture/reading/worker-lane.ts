import { Worker } from "node:worker_threads";
import { codeOf } from "../../errors.js";
import { type Budget, OUT_OF_MEMORY } from "../../formats/body/byte-copy.js";
import type { Unrecorded } from "../../formats/unrecorded.js";
import type { ThrottledLog } from "../../log.js";
import type { Eventually } from "../../proxy/tap.js";
import type { Job, JobResult } from "./job.js";
import { rejoined, type SlicedResult } from "./slices.js";

const HEAP_LIMIT_MB = 768;
/** An idle thread gives its memory back. */
const IDLE_MS = 10_000;
/** For a body to be read. It may wait twice as long for its turn. */
const DEADLINE_MS = 15_000;

interface LaneSettings {
  /** Holds the bytes that wait their turn. */
  budget: Budget;
  warn: ThrottledLog;
  niceness?: number;
  script?: URL;
}

interface Task {
  job: Job;
  bytes: Uint8Array<ArrayBuffer>;
  size: number;
  queuedAt: number;
  resolve(result: Eventually<JobResult>): void;
}

/** Reads bodies in turn on one thread. A body that stops the thread or outstays its deadline fails alone. */
export class WorkerLane {
  private readonly tasks: Task[] = [];
  private worker?: Worker;
  /** The running task's deadline, or the end of an idle spell. */
  private timer?: NodeJS.Timeout;

  constructor(private readonly settings: LaneSettings) {}

  async read<J extends Job>(job: J, body: Buffer): Promise<JobResult<J>> {
    if (!this.settings.budget.resize(0, body.length)) return OUT_OF_MEMORY;
    const result = new Promise<JobResult>((resolve) => {
      // A copy, which can be handed over without what shares the buffer.
      const task = { job, bytes: new Uint8Array(body), size: body.length, queuedAt: performance.now(), resolve };
      if (this.tasks.push(task) === 1) this.startNext();
    });
    return result as Promise<JobResult<J>>;
  }

  close(): void {
    for (const { resolve } of this.tasks.splice(0)) resolve({ unrecorded: "shutdown", cause: "decilog is stopping" });
    this.retire();
  }

  private startNext(): void {
    clearTimeout(this.timer);
    const task = this.tasks[0];
    if (!task) {
      this.timer = setTimeout(() => this.retire(), IDLE_MS).unref();
      return;
    }
    this.timer = setTimeout(() => this.fail(`it took more than ${DEADLINE_MS} ms over one body`), DEADLINE_MS);
    try {
      this.worker ??= this.spawn();
      this.worker.postMessage({ job: task.job, bytes: task.bytes }, [task.bytes.buffer]);
    } catch (error) {
      this.fail((error as Error).message);
    }
  }

  private spawn(): Worker {
    const { niceness = 0, script = new URL("./worker.js", import.meta.url) } = this.settings;
    const worker = new Worker(script, {
      workerData: { niceness },
      resourceLimits: { maxOldGenerationSizeMb: HEAP_LIMIT_MB },
    });
    const onError = (error: Error): void =>
      this.fail(error.message, codeOf(error) === "ERR_WORKER_OUT_OF_MEMORY" ? "too_complex" : "internal");
    return worker
      .on("message", (message: SlicedResult) => this.onResult(message))
      .on("messageerror", onError)
      .on("error", onError)
      .on("exit", (code) => this.fail(`it exited with code ${code}`));
  }

  private onResult(message: SlicedResult): void {
    const { result } = message;
    const gap = "unrecorded" in result ? result.unrecorded : "unread" in result && result.unread;
    // A zstd decoder that was stopped early never frees its memory.
    if (gap && /zstd/i.test(this.tasks[0]?.job.contentEncoding ?? "")) this.retire();
    this.finish(rejoined(message));
  }

  private fail(why: string, unrecorded: Unrecorded["unrecorded"] = "internal"): void {
    this.settings.warn("reading thread", {}, `A reading thread is being replaced: ${why}.`);
    this.retire();
    this.finish({ unrecorded, cause: `the reading thread stopped: ${why}` });
  }

  private finish(result: Eventually<JobResult>): void {
    this.settleFirst(result);
    while (this.tasks[0] && performance.now() - this.tasks[0].queuedAt > 2 * DEADLINE_MS) {
      this.settleFirst({ unrecorded: "internal", cause: "the reading thread is too far behind" });
    }
    this.startNext();
  }

  private settleFirst(result: Eventually<JobResult>): void {
    const task = this.tasks.shift();
    this.settings.budget.resize(task?.size ?? 0, 0);
    task?.resolve(result);
  }

  private retire(): void {
    clearTimeout(this.timer);
    // Whatever it still says is about a body that has been given up.
    for (const event of ["message", "messageerror", "error", "exit"]) this.worker?.removeAllListeners(event);
    void this.worker?.on("error", () => {}).terminate();
    this.worker = undefined;
  }
}
