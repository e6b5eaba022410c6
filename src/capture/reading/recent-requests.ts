import type { RequestSummary } from "../../record/request-summary.js";
import type { RequestJob } from "./job.js";

const MAX_FRAMES = 32;

/** A request's bytes on either side of its state, and what they came to. */
export interface Frame {
  job: RequestJob;
  before: Buffer;
  after: Buffer;
  summary: RequestSummary;
}

/** An app changes its state from call to call, and seldom anything else. Comparing the rest is cheaper than reading it. */
export class RecentRequests {
  /** The last to be used comes first. */
  private readonly frames: Frame[] = [];

  find(job: RequestJob, body: Buffer): Frame | undefined {
    const index = this.frames.findIndex((frame) => fits(frame, body) && isAlike(frame.job, job));
    if (index > 0) this.frames.unshift(...this.frames.splice(index, 1));
    return index === -1 ? undefined : this.frames[0];
  }

  add(job: RequestJob, body: Buffer, [start, end]: [number, number], summary: RequestSummary): void {
    const [before, after] = [Buffer.from(body.subarray(0, start)), Buffer.from(body.subarray(end))];
    if (this.frames.unshift({ job, before, after, summary }) > MAX_FRAMES) this.frames.pop();
  }
}

function fits({ before, after }: Frame, body: Buffer): boolean {
  const end = body.length - after.length;
  return end > before.length && after.compare(body, end) === 0 && before.compare(body, 0, before.length) === 0;
}

function isAlike(a: RequestJob, b: RequestJob): boolean {
  return (
    a.format === b.format && a.path === b.path && a.headerModel === b.headerModel && a.hidesWording === b.hidesWording
  );
}
