import { setImmediate as nextTurn } from "node:timers/promises";
import { parseDocument } from "../../formats/body/document.js";
import { OPEN_ARRAY, OPEN_OBJECT } from "../../formats/body/json-bytes.js";
import { INVALID } from "../../formats/body/outline.js";
import { REQUEST } from "../../formats/body/plans.js";
import type { Eventually } from "../../proxy/tap.js";
import { type RequestSummary, summariseRequest } from "../../record/request-summary.js";
import { HashedOutline, pathOfState } from "../../record/state-hash.js";
import { after } from "../eventually.js";
import { type Content, failure, type JobResult, type RequestJob, type Tools } from "./job.js";

type Result = JobResult<RequestJob>;

/** Reduces a request to its questions and its state's hash, as its bytes pass. */
export class RequestContent implements Content<RequestJob> {
  fault: Content["fault"];
  hasFile = false;
  private readonly json: HashedOutline;

  constructor(
    private readonly job: RequestJob,
    private readonly tools: Tools,
  ) {
    this.json = new HashedOutline(REQUEST, job.stateKey, tools);
  }

  get isOver(): boolean {
    return this.json.outline.isOver;
  }

  write(bytes: Buffer): void {
    this.json.write(bytes);
  }

  result(): Eventually<Result> {
    return after(this.read(), (result) => {
      this.json.release();
      return result;
    });
  }

  abort(): void {
    this.json.release();
  }

  private read(): Eventually<Result> {
    const bytes = this.json.end();
    const { firstByte, gap } = this.json.outline;
    if (firstByte !== OPEN_OBJECT) {
      const isBrokenJson = firstByte && firstByte !== OPEN_ARRAY && this.job.contentType?.includes("application/json");
      return this.fault ?? (isBrokenJson ? gap : undefined) ?? {};
    }
    return after(this.summarise(bytes), (summary) => {
      if ("unrecorded" in summary) return summary;
      // Questions may be among what is missing, and answers must not be matched to a part of them.
      const missing = this.fault ?? gap;
      return missing ? { ...missing, model: summary.model } : this.withHash(summary);
    });
  }

  private summarise(bytes: Buffer): Eventually<Result> {
    const { job } = this;
    const { thread, recent, identifier } = this.tools;
    if (thread && bytes.length > thread.aboveBytes) {
      return thread.read({ ...job, contentType: undefined, contentEncoding: undefined, stateKey: undefined }, bytes);
    }
    const text = bytes.toString();
    const known = recent.find(job, text);
    if (known) return known;
    try {
      const document = parseDocument(text);
      if (!document) return INVALID;
      const summary = summariseRequest({ ...job, document, hashState: pathOfState }, identifier);
      // Image bytes are not to linger in memory.
      if (thread && summary.questions && !this.json.outline.holdsDataUrl) recent.add(job, text, summary);
      return summary;
    } catch (error) {
      return failure(error);
    }
  }

  /** What is left of the hashing is done a step to a turn, while the upstream thinks. */
  private withHash(summary: RequestSummary): Eventually<RequestSummary> {
    if (summary.stateHash === undefined || !this.job.stateKey) return summary;
    const hash = this.hasFile ? undefined : this.json.hashAt(summary.stateHash);
    if (hash && !hash.step()) return nextTurn().then(() => this.withHash(summary));
    return { ...summary, stateHash: hash?.digest() };
  }
}
