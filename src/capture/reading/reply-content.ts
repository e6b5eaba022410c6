import { Batches } from "../../formats/body/batches.js";
import { parseDocument } from "../../formats/body/document.js";
import { EventSplitter, startsAsEvents } from "../../formats/body/events.js";
import { ReplyJson } from "../../formats/body/reply-json.js";
import { FoldedEvents, worthParsing } from "../../formats/events.js";
import type { Unrecorded } from "../../formats/unrecorded.js";
import type { Eventually } from "../../proxy/tap.js";
import { summariseReply, summariseStream } from "../../record/reply-summary.js";
import { after } from "../eventually.js";
import type { Content, JobResult, ReplyJob, Tools } from "./job.js";
import { parseReply } from "./recent-replies.js";

type Result = JobResult<ReplyJob>;

const NOT_JSON: Unrecorded = { unrecorded: "unreadable_reply", cause: "the reply is not valid JSON" };

export function isStreamType(contentType: string | undefined): boolean {
  return contentType !== undefined && /event-stream|ndjson|jsonl/i.test(contentType);
}

/** Reduces a reply, plain or streamed, to its usage and its answers, as its bytes pass. */
export class ReplyContent implements Content<ReplyJob> {
  fault: Content["fault"];
  /** A stream's last event has been read. */
  isOver = false;
  /** Where the Content-Type does not say that it is a stream, its first bytes may. */
  private readonly firstBytes = new Batches();
  private body?: ReplyJson | EventSplitter;
  /** Present from a stream's first event on. */
  private stream?: FoldedEvents;
  /** Speech and pictures hold no usage, so nothing in them goes unread. */
  private readonly isMedia: boolean;

  constructor(
    private readonly job: ReplyJob,
    private readonly tools: Tools,
  ) {
    this.isMedia = /^(audio|image|video)\//i.test(job.contentType ?? "");
    if (isStreamType(job.contentType)) this.body = this.splitter();
  }

  write(bytes: Buffer): undefined {
    if (this.isMedia) return;
    const batch = this.body ? bytes : this.firstBytes.add(bytes);
    if (batch) this.pass(batch);
  }

  result(): Eventually<Result> {
    if (this.isMedia) return summariseReply({ root: {}, keysOf: Object.keys }, this.job.request);
    const body = this.body ?? this.pass(this.firstBytes.rest());
    if (body instanceof ReplyJson) return this.readJson(body);
    body.end();
    const summary = this.stream && summariseStream(this.stream, this.job.request);
    return summary ? this.lacking(summary, this.isOver ? undefined : this.fault) : (this.fault ?? NOT_JSON);
  }

  release(): void {
    this.body?.release();
  }

  private pass(bytes: Buffer): ReplyJson | EventSplitter {
    this.body ??= startsAsEvents(bytes) ? this.splitter() : new ReplyJson(this.tools.budget);
    this.body.write(bytes);
    return this.body;
  }

  private splitter(): EventSplitter {
    return new EventSplitter(this.tools.budget, (data) => this.readEvent(data));
  }

  private readEvent(data: string): void {
    if (data === "[DONE]") {
      this.stream ??= new FoldedEvents();
      this.isOver = true;
    } else if (!this.stream || worthParsing(data)) {
      const document = parseDocument(data);
      if (!document) return;
      this.stream ??= new FoldedEvents();
      if (this.stream.add(document.root)) this.isOver = true;
    }
  }

  private readJson(json: ReplyJson): Eventually<Result> {
    const { job } = this;
    const { thread } = this.tools;
    const bytes = json.end();
    if (thread && bytes.length > thread.aboveBytes) {
      const reading = thread.read({ ...job, contentEncoding: undefined }, bytes);
      return after(reading, (summary) => this.lacking(summary, this.fault ?? json.gap));
    }
    const document = parseReply(bytes, job.request) ?? parseDocument(json.wholeMembersOf(bytes));
    if (!document) return this.fault ?? NOT_JSON;
    return this.lacking(summariseReply(document, job.request), this.fault ?? json.gap);
  }

  private lacking(summary: Result, gap: Unrecorded | undefined): Result {
    if (!gap || "unrecorded" in summary) return summary;
    return { ...summary, unread: gap.unrecorded === "invalid_json" ? "unreadable_reply" : gap.unrecorded };
  }
}
