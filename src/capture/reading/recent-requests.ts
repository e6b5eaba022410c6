import type { RequestSummary } from "../../record/request-summary.js";
import type { RequestJob } from "./job.js";

const MAX_ENTRIES = 512;
const MAX_CHARACTERS = 1024 * 1024;

/** Summaries by the text of their outline. An app changes its state from call to call, and seldom anything else. */
export class RecentRequests {
  private readonly byOutline = new Map<string, { job: RequestJob; summary: RequestSummary }>();
  private characters = 0;

  find(job: RequestJob, outline: string): RequestSummary | undefined {
    const known = this.byOutline.get(outline);
    return known && isAlike(known.job, job) ? known.summary : undefined;
  }

  add(job: RequestJob, outline: string, summary: RequestSummary): void {
    // Starting afresh costs each standing request one miss, which is less than keeping an order costs every hit.
    this.characters += outline.length;
    if (this.characters > MAX_CHARACTERS || this.byOutline.size >= MAX_ENTRIES) {
      this.byOutline.clear();
      this.characters = outline.length;
    }
    this.byOutline.set(outline, { job, summary });
  }
}

function isAlike(a: RequestJob, b: RequestJob): boolean {
  return (
    a.format === b.format && a.path === b.path && a.headerModel === b.headerModel && a.hidesWording === b.hidesWording
  );
}
