import { setImmediate as nextTurn } from "node:timers/promises";
import { Batches } from "../../formats/body/batches.js";
import { parseDocument } from "../../formats/body/document.js";
import { OPEN_ARRAY, OPEN_OBJECT } from "../../formats/body/json-bytes.js";
import { INVALID } from "../../formats/body/outline.js";
import { REQUEST } from "../../formats/body/plans.js";
import type { Eventually } from "../../proxy/tap.js";
import { type RequestSummary, summariseRequest } from "../../record/request-summary.js";
import { HashedOutline, hashBetween, pathOfState } from "../../record/state-hash.js";
import { after } from "../eventually.js";
import { type Content, failure, type JobResult, type RequestJob, type Tools } from "./job.js";

type Result = JobResult<RequestJob>;

/** Reduces a request to its questions and its state's hash, as its bytes pass. */
export class RequestContent implements Content<RequestJob> {
  fault: Content["fault"];
  hasFile = false;
  private readonly batches = new Batches();
  private json?: HashedOutline;

  constructor(
    private readonly job: RequestJob,
    private readonly tools: Tools,
  ) {}

  get isOver(): boolean {
    return this.json?.outline.isOver === true;
  }

  write(bytes: Buffer): void {
    const batch = this.batches.add(bytes);
    if (batch) this.outlined(batch);
  }

  result(): Eventually<Result> {
    const rest = this.batches.rest();
    const isComparable = !this.json && !this.fault && !this.hasFile;
    const known = isComparable ? this.recall(rest) : undefined;
    if (known) return known;
    const json = this.outlined(rest);
    return after(this.read(json), (result) => {
      const span = isComparable && json.spanOfOnlyState();
      if (span && "questions" in result && result.questions && result.stateHash)
        this.tools.recent?.offer(this.job, rest, span, result);
      json.release();
      return result;
    });
  }

  abort(): void {
    this.json?.release();
  }

  /** The summary of a small request that differs from a recent one only in its state. */
  private recall(body: Buffer): RequestSummary | undefined {
    const { job, tools } = this;
    const frame = tools.recent?.find(job, body);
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
    this.json ??= new HashedOutline(REQUEST, this.job.stateKey, this.tools);
    this.json.outline.write(bytes);
    return this.json;
  }

  private read(json: HashedOutline): Eventually<Result> {
    const bytes = json.outline.end();
    const { firstByte, gap } = json.outline;
    if (firstByte !== OPEN_OBJECT) {
      const isBrokenJson = firstByte && firstByte !== OPEN_ARRAY && this.job.contentType?.includes("application/json");
      return this.fault ?? (isBrokenJson ? gap : undefined) ?? {};
    }
    return after(this.summarise(bytes), (summary) => {
      if ("unrecorded" in summary) return summary;
      // Questions may be among what is missing, and answers must not be matched to a part of them.
      const missing = this.fault ?? gap;
      return missing ? { ...missing, model: summary.model } : this.withHash(summary, json);
    });
  }

  private summarise(bytes: Buffer): Eventually<Result> {
    const { job } = this;
    const { thread, identifier } = this.tools;
    if (thread && bytes.length > thread.aboveBytes) {
      return thread.read({ ...job, contentType: undefined, contentEncoding: undefined, stateKey: undefined }, bytes);
    }
    try {
      const document = parseDocument(bytes);
      const { format, path, headerModel, hidesWording } = job;
      if (!document) return INVALID;
      return summariseRequest(
        { format, path, headerModel, hidesWording, document, hashState: pathOfState },
        identifier,
      );
    } catch (error) {
      return failure(error);
    }
  }

  /** What is left of the hashing is done a step to a turn, while the upstream thinks. */
  private withHash(summary: RequestSummary, json: HashedOutline): Eventually<RequestSummary> {
    if (summary.stateHash === undefined || !this.job.stateKey) return summary;
    const hash = this.hasFile ? undefined : json.hashAt(summary.stateHash);
    if (hash && !hash.step()) return nextTurn().then(() => this.withHash(summary, json));
    return { ...summary, stateHash: hash?.digest() };
  }
}
