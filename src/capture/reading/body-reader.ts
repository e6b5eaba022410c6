import { createIdentifier } from "../../record/definition.js";
import { BodyCopy, CopyBudget } from "./body-copy.js";
import { type Job, type JobResult, runJob } from "./job.js";
import { WorkerLane } from "./worker-lane.js";

/** Reading more than this on the proxy's thread would stall the other calls. */
const INLINE_BYTES = 64 * 1024;
/** Larger bodies queue apart, so that they do not hold up the middling ones. */
const MIDDLING_BYTES = 1024 * 1024;
/** The most that a reading thread's heap is sized for, whatever the body limit. */
const MAX_READ_BYTES = 64 * 1024 * 1024;
/** The rest is for replies, whose ids may already be with the app. */
const REQUEST_SHARE = 0.75;

/** Keeps copies of bodies within a budget and reads each on the thread that suits its size. */
export class BodyReader {
  readonly budget: CopyBudget;
  private readonly identifier = createIdentifier();
  private readonly middlingLane = new WorkerLane();
  private readonly largeLane = new WorkerLane();

  constructor(copyMaxBytes: number) {
    this.budget = new CopyBudget(copyMaxBytes);
  }

  newCopy(kind: Job["kind"], maxBytes: number): BodyCopy {
    return new BodyCopy(this.budget, Math.min(maxBytes, MAX_READ_BYTES), kind === "reply" ? 1 : REQUEST_SHARE);
  }

  /** Never throws or rejects. Releases the copy. */
  read<J extends Job>(job: J, copy: BodyCopy): JobResult<J> | Promise<JobResult<J>> {
    const result = copy.lost ?? (copy.size > INLINE_BYTES ? this.onWorker(job, copy) : this.inline(job, copy));
    if (result instanceof Promise) return result.finally(() => copy.release()) as Promise<JobResult<J>>;
    copy.release();
    return result as JobResult<J>;
  }

  close(): void {
    this.middlingLane.close();
    this.largeLane.close();
  }

  private inline(job: Job, copy: BodyCopy): JobResult | Promise<JobResult> {
    if (!job.contentEncoding || job.maxBytes <= INLINE_BYTES) return runJob(job, copy.whole(), this.identifier);
    // How far a compressed body grows shows only by trying.
    return Promise.resolve(runJob({ ...job, maxBytes: INLINE_BYTES }, copy.whole(), this.identifier)).then((result) =>
      "unrecorded" in result && result.unrecorded === "too_large" ? this.onWorker(job, copy) : result,
    );
  }

  private onWorker(job: Job, copy: BodyCopy): Promise<JobResult> {
    const lane = copy.size > MIDDLING_BYTES ? this.largeLane : this.middlingLane;
    return lane.run({ ...job, maxBytes: Math.min(job.maxBytes, MAX_READ_BYTES) }, copy.move());
  }
}
