import type { RequestSummary } from "../../record/request-summary.js";
import type { RequestJob } from "./job.js";

const MAX_FRAMES = 32;

/** A request's bytes on either side of its state, or its whole outline, and what they came to. */
interface Frame {
  job: RequestJob;
  before: Buffer;
  after: Buffer;
  summary: RequestSummary;
}

/** An app changes its state from call to call, and seldom anything else. Comparing the rest is cheaper than reading it. */
export class RecentRequests {
  /** Those that came again, the last to be used first. */
  private readonly frames: Frame[] = [];
  /** One at a time waits to come again, so that requests that never do cost little and push out nothing. */
  private candidate?: Frame;
  private passedOver = 0;

  find(job: RequestJob, body: Buffer): Frame | undefined {
    const { frames, candidate } = this;
    const index = frames.findIndex((frame) => fits(frame, job, body));
    if (index > 0) frames.unshift(...frames.splice(index, 1));
    if (index !== -1) return frames[0];
    if (!candidate || !fits(candidate, job, body)) return undefined;
    if (frames.unshift(candidate) > MAX_FRAMES) frames.pop();
    this.candidate = undefined;
    return candidate;
  }

  offer(job: RequestJob, body: Buffer, [start, end]: [number, number], summary: RequestSummary): void {
    if (this.candidate && ++this.passedOver < MAX_FRAMES) return;
    this.passedOver = 0;
    this.candidate = {
      job,
      before: Buffer.from(body.subarray(0, start)),
      after: Buffer.from(body.subarray(end)),
      summary,
    };
  }
}

function fits({ job, before, after }: Frame, otherJob: RequestJob, body: Buffer): boolean {
  const end = body.length - after.length;
  if (end < before.length || !isAlike(job, otherJob)) return false;
  return after.compare(body, end) === 0 && before.compare(body, 0, before.length) === 0;
}

function isAlike(a: RequestJob, b: RequestJob): boolean {
  return (
    a.format === b.format && a.path === b.path && a.headerModel === b.headerModel && a.hidesWording === b.hidesWording
  );
}
