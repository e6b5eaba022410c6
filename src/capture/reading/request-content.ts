import { setImmediate as nextTurn } from "node:timers/promises";
import { Batches, SMALL_BYTES } from "../../formats/body/batches.js";
import { parseDocument } from "../../formats/body/document.js";
import { OPEN_ARRAY, OPEN_OBJECT } from "../../formats/body/json-bytes.js";
import { INVALID } from "../../formats/body/outline.js";
import { REQUEST } from "../../formats/body/plans.js";
import type { Eventually } from "../../proxy/tap.js";
import { type RequestSummary, summariseRequest } from "../../record/request-summary.js";
import { HashedOutline, hashBetween, pathOfState } from "../../record/state-hash.js";
import { after } from "../eventually.js";
import type { Content, JobResult, RequestJob, Tools } from "./job.js";

type Result = JobResult<RequestJob>;

/** Reduces a request to its questions and its state's hash, as its bytes pass. */
export class RequestContent implements Content<RequestJob> {
  fault: Content["fault"];
  hasFile = false;
  private readonly batches: Batches;
  private outline?: HashedOutline;

  constructor(
    private readonly job: RequestJob,
    private readonly tools: Tools,
  ) {
    this.batches = new Batches((job.length ?? 0) <= SMALL_BYTES);
  }

  get isOver(): boolean {
    return this.outline?.isOver === true;
  }

  write(bytes: Buffer): void {
    const batch = this.batches.add(bytes);
    if (batch) this.outlined(batch);
  }

  result(): Eventually<Result> {
    const { job, tools } = this;
    const isComparable = !this.outline && !this.fault && !this.hasFile;
    const known = isComparable ? this.recall(this.batches.peek()) : undefined;
    if (known) return known;
    const rest = this.batches.rest();
    const outline = this.outlined(rest);
    return after(this.read(outline), (result) => {
      const span = isComparable && outline.spanOfOnlyState();
      if (span && "questions" in result && result.questions && result.stateHash) {
        tools.recent?.bodies.offer(job, rest, span, result);
      }
      return result;
    });
  }

  release(): void {
    this.outline?.release();
  }

  /** The summary of a small request that differs from a recent one only in its state. */
  private recall(body: Buffer): RequestSummary | undefined {
    const { job, tools } = this;
    const frame = tools.recent?.bodies.find(job, body);
    if (!frame || !job.stateKey) return undefined;
    const stateHash = hashBetween(
      body,
      frame.before.length,
      body.length - frame.after.length,
      job.stateKey,
      tools.pool,
    );
    return stateHash ? { ...frame.summary, stateHash } : undefined;
  }

  private outlined(bytes: Buffer): HashedOutline {
    this.outline ??= new HashedOutline(REQUEST, this.job.stateKey, this.tools);
    this.outline.write(bytes);
    return this.outline;
  }

  private read(outline: HashedOutline): Eventually<Result> {
    const bytes = outline.end();
    const { firstByte, gap } = outline;
    if (firstByte !== OPEN_OBJECT) {
      const isBrokenJson = firstByte && firstByte !== OPEN_ARRAY && this.job.contentType?.includes("application/json");
      return this.fault ?? (isBrokenJson ? gap : undefined) ?? {};
    }
    return after(this.summarise(bytes), (summary) => {
      if ("unrecorded" in summary) return summary;
      // Questions may be among what is missing, and answers must not be matched to a part of them.
      const missing = this.fault ?? gap;
      return missing ? { ...missing, model: summary.model } : this.withHash(summary, outline);
    });
  }

  private summarise(bytes: Buffer): Eventually<Result> {
    const { job } = this;
    const { thread, recent } = this.tools;
    if (thread && bytes.length > thread.aboveBytes) {
      return thread.read({ ...job, contentType: undefined, contentEncoding: undefined, stateKey: undefined }, bytes);
    }
    const known = recent?.outlines.find(job, bytes);
    if (known) return known.summary;
    const document = parseDocument(bytes);
    if (!document) return INVALID;
    const { format, path, headerModel, hidesWording } = job;
    const summary = summariseRequest({ format, path, headerModel, hidesWording, document, hashState: pathOfState });
    // Image bytes are not to linger in memory.
    if (summary.questions && !this.outline?.holdsDataUrl) {
      recent?.outlines.offer(job, bytes, [bytes.length, bytes.length], summary);
    }
    return summary;
  }

  /** What is left of the hashing is done a step to a turn of the event loop, while the upstream thinks. */
  private withHash(summary: RequestSummary, outline: HashedOutline): Eventually<RequestSummary> {
    if (summary.stateHash === undefined || !this.job.stateKey) return summary;
    const state = this.hasFile ? undefined : outline.stateAt(summary.stateHash);
    if (state && !state.text.step()) return nextTurn().then(() => this.withHash(summary, outline));
    return { ...summary, stateHash: state?.digest() };
  }
}
