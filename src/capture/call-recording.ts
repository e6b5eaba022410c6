import type { WireFormat } from "../formats/format.js";
import { FORMATS } from "../formats/index.js";
import type { Unrecorded } from "../formats/unrecorded.js";
import { headerValue } from "../proxy/headers.js";
import type { CallTap, Eventually, TappedCall } from "../proxy/tap.js";
import { mintRequestId } from "../record/ids.js";
import type { ReplySummary } from "../record/reply-summary.js";
import type { RequestSummary } from "../record/request-summary.js";
import { referenceIn, tagsIn } from "./header-tags.js";
import { idHeader } from "./id-header.js";
import type { BodyCopy } from "./reading/body-copy.js";
import type { Recorder } from "./recorder.js";
import { StreamedReply } from "./streamed-reply.js";

type Hold = Promise<unknown> | undefined;

/** Follows one POST from its first byte to its record. */
export class CallRecording implements CallTap {
  private readonly requestId = mintRequestId(Date.now());
  private readonly format: WireFormat;
  /** Present while the upload lasts. */
  private requestCopy?: BodyCopy;
  /** Undefined until the upload ends, and for a call that is not to be recorded. */
  private request?: Eventually<RequestSummary | undefined>;
  private replyHeaders: readonly string[] = [];
  private replyCopy?: BodyCopy;
  private stream?: StreamedReply;
  /** The last chunk that the stream is still reading. */
  private streamRead?: Promise<unknown>;
  private answered = false;
  private delivered = true;

  constructor(
    private readonly recorder: Recorder,
    private readonly call: TappedCall,
  ) {
    this.format = FORMATS[call.route.upstream.format];
    this.requestCopy = recorder.reader.newCopy("request", call.route.maxBodyBytes);
  }

  get keepsReply(): boolean {
    return this.replyCopy !== undefined && !this.replyCopy.lost;
  }

  requestData(chunk: Buffer): void {
    this.requestCopy?.add(chunk);
  }

  requestEnd(): void {
    const copy = this.requestCopy;
    if (!copy) return;
    this.requestCopy = undefined;
    const { route, requestHeaders } = this.call;
    const job = {
      kind: "request",
      format: route.upstream.format,
      stateKey: this.recorder.stateKey(route.project),
      contentType: requestHeaders["content-type"],
      contentEncoding: requestHeaders["content-encoding"],
      maxBytes: route.maxBodyBytes,
    } as const;
    this.request = after(this.recorder.reader.read(job, copy), (result) => {
      this.request = this.unlessUnrecorded(result);
      if (!this.request) this.dropReply();
      return this.request;
    });
  }

  replyStart(status: number, headers: readonly string[]): Eventually<[string, string] | undefined> {
    this.answered = true;
    const succeeded = status >= 200 && status < 300;
    if (this.requestCopy) {
      this.dropRequest();
      if (succeeded)
        this.unlessUnrecorded({ unrecorded: "early_reply", cause: "the reply came before the upload ended" });
    }
    if (!succeeded || !this.request) return undefined;

    const { route } = this.call;
    this.replyHeaders = headers;
    this.stream = StreamedReply.open(this.format, headers);
    if (!this.stream) this.replyCopy = this.recorder.reader.newCopy("reply", route.maxBodyBytes);
    return after(
      this.request,
      (request) =>
        request && idHeader(this.requestId, request.questions?.length, headers, route.config.maxReplyHeaderBytes),
    );
  }

  replyData(chunk: Buffer): Hold {
    const { stream } = this;
    if (!stream) return void this.replyCopy?.add(chunk);
    // A client stops reading at the last event, so that is the end to hold back.
    this.streamRead = after(stream.feed(chunk), () => (stream.events.finished ? this.recordStream() : undefined));
    return this.streamRead;
  }

  replyEnd(): Hold {
    if (this.stream) return after(this.streamRead, () => this.recordStream());
    const copy = this.replyCopy;
    if (!copy) return undefined;
    this.replyCopy = undefined;
    const latencyMs = this.call.latencyMs();
    const { route } = this.call;
    return after(this.request, (request) => {
      if (!request) return void copy.release();
      const job = {
        kind: "reply",
        format: route.upstream.format,
        request,
        contentEncoding: headerValue(this.replyHeaders, "content-encoding"),
        maxBytes: route.maxBodyBytes,
      } as const;
      return after(this.recorder.reader.read(job, copy), (result) => {
        const reply = this.unlessUnrecorded(result);
        return reply && this.record(request, reply, latencyMs);
      });
    });
  }

  clientLeft(): Eventually<boolean> {
    this.delivered = false;
    // A decision is billed whether or not anyone waits for it. A chat is billed for as long as it runs.
    return !this.format.readEvents && after(this.request, (request) => request !== undefined);
  }

  cutShort(): Hold {
    const left = !this.delivered;
    this.delivered = false;
    this.dropRequest();
    if (this.stream) return this.replyEnd();
    if (this.replyCopy && !left) this.unlessUnrecorded({ unrecorded: "unreadable_reply", cause: "the reply was cut" });
    else if (this.request && (this.replyCopy || (left && !this.answered))) {
      this.unlessUnrecorded({ unrecorded: "abandoned", cause: "the client left and no whole reply came in time" });
    }
    this.dropReply();
    return undefined;
  }

  private recordStream(): Hold {
    const { stream } = this;
    if (!stream) return undefined;
    this.dropReply();
    const latencyMs = this.call.latencyMs();
    return after(this.request, (request) => request && this.record(request, stream.events.summary(), latencyMs));
  }

  private record(request: RequestSummary, reply: ReplySummary, latencyMs: number): Promise<boolean> {
    const { route, requestHeaders } = this.call;
    const onDropped = this.recorder.onDroppedFor(route.upstream.name);
    let upstreamRequestId: string | undefined;
    for (const name of this.format.idHeaders) upstreamRequestId ??= headerValue(this.replyHeaders, name);
    const facts = {
      requestId: this.requestId,
      project: route.project,
      upstream: route.upstream,
      keyName: route.keyName,
      latencyMs,
      delivered: this.delivered,
      tags: tagsIn(requestHeaders, this.format.tagHeaderPrefix, onDropped),
      externalRef: referenceIn(requestHeaders, onDropped),
      upstreamRequestId,
    };
    return this.recorder.record(facts, request, reply);
  }

  private unlessUnrecorded<T extends object>(result: T | Unrecorded): T | undefined {
    if (!("unrecorded" in result)) return result;
    this.recorder.unrecorded(this.call.route.upstream.name, result);
    return undefined;
  }

  private dropRequest(): void {
    this.requestCopy?.release();
    this.requestCopy = undefined;
  }

  private dropReply(): void {
    this.replyCopy?.release();
    this.stream?.close();
    this.replyCopy = this.stream = undefined;
  }
}

/** Goes on at once when the value is already there, as it is for a small plain body. */
function after<T, R>(value: Eventually<T>, next: (value: T) => R): R | Promise<Awaited<R>> {
  return value instanceof Promise ? (value.then(next) as Promise<Awaited<R>>) : next(value);
}
