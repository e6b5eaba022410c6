import { Worker } from "node:worker_threads";
import { codeOf } from "../../errors.js";
import type { MovedCopy } from "./body-copy.js";
import type { Job, JobResult } from "./job.js";

const HEAP_LIMIT_MB = 768;
/** An idle thread gives its memory back. */
const IDLE_MS = 10_000;

interface Task {
  job: Job;
  copy: MovedCopy;
  resolve(result: JobResult): void;
}

/** Runs jobs in turn on one worker thread. A job that kills the thread fails alone. */
export class WorkerLane {
  private readonly tasks: Task[] = [];
  private worker?: Worker;
  private idleTimer?: NodeJS.Timeout;

  run(job: Job, copy: MovedCopy): Promise<JobResult> {
    return new Promise((resolve) => {
      if (this.tasks.push({ job, copy, resolve }) === 1) this.startNext();
    });
  }

  close(): void {
    clearTimeout(this.idleTimer);
    void this.worker?.terminate();
    this.worker = undefined;
  }

  private startNext(): void {
    clearTimeout(this.idleTimer);
    const task = this.tasks[0];
    if (!task) {
      this.idleTimer = setTimeout(() => this.close(), IDLE_MS).unref();
      return;
    }
    this.worker ??= this.spawn();
    const { job, copy } = task;
    this.worker.postMessage({ job, copy }, copy.slabs ? [copy.slabs, copy.rest.buffer] : [copy.rest.buffer]);
  }

  private spawn(): Worker {
    const resourceLimits = { maxOldGenerationSizeMb: HEAP_LIMIT_MB };
    const worker = new Worker(new URL("./worker.js", import.meta.url), { resourceLimits });
    worker.on("message", (result: JobResult) => this.finish(result));
    worker.on("error", (error) => {
      if (this.worker !== worker) return;
      this.worker = undefined;
      const unrecorded = codeOf(error) === "ERR_WORKER_OUT_OF_MEMORY" ? "too_complex" : "internal";
      this.finish({ unrecorded, cause: `the reading thread stopped: ${error.message}` });
    });
    return worker;
  }

  private finish(result: JobResult): void {
    this.tasks.shift()?.resolve(result);
    this.startNext();
  }
}
