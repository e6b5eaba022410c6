import { isFreeCall } from "../formats/free-calls.js";
import { FORMATS } from "../formats/index.js";
import type { Unrecorded } from "../formats/unrecorded.js";
import type { CallTap, Eventually, Hold, Interruption, TappedCall } from "../proxy/tap.js";
import { buildRecord } from "../record/call-record.js";
import { mintRequestId } from "../record/ids.js";
import type { ReplySummary } from "../record/reply-summary.js";
import type { RequestSummary } from "../record/request-summary.js";
import { openRequest, ReplyBody, type RequestBody } from "./bodies.js";
import { amendedBy, type Subscriber } from "./call-events.js";
import type { Capture } from "./capture.js";
import { EARLY_REPLY, type Ending, failedWith, interrupted } from "./endings.js";
import { after, endOfTurn } from "./eventually.js";
import type { FinishedCall } from "./finished-call.js";
import { metadataIn } from "./header-tags.js";
import { headerBytes, idHeader, roomBeside } from "./id-header.js";
import type { RequestKeeper } from "./kept-request.js";

/** `waiting` for the reply's headers, `answering` while the body of a 2xx comes, then `finished`. */
type State = { name: "waiting" | "finished" } | { name: "answering"; body: ReplyBody; bytes: number };

/** For a call that decilog makes itself. */
export interface OwnCall {
  requestId: string;
  /** May change the record before the subscribers see it. */
  amend(call: FinishedCall): void;
}

/** A plain reply is read this far ahead of a slow client, so that its record does not wait for the client. */
const READ_AHEAD_BYTES = 8 * 1024 * 1024;

const WAITING: State = { name: "waiting" };
const FINISHED: State = { name: "finished" };
const WHOLE: Ending = {};

/** Follows one POST from its first byte to its one event. */
export class ProxiedCall implements CallTap {
  private readonly requestId: string;
  private readonly keepers: readonly RequestKeeper[];
  /** Nobody bills it, so its request is not read, and it is recorded only if it fails. */
  private readonly isFree: boolean;
  private state = WAITING;
  /** Present while the upload lasts. */
  private upload?: RequestBody;
  private request: Eventually<RequestSummary | Unrecorded> = EARLY_REPLY;
  private replyHeaders: readonly string[] = [];
  private held?: { by: readonly Subscriber[]; room: number; release(headers: string[]): void };
  private delivered = true;
  private event?: FinishedCall;

  constructor(
    private readonly capture: Capture,
    private readonly call: TappedCall,
    private readonly own?: OwnCall,
  ) {
    this.requestId = own?.requestId ?? mintRequestId(Date.now());
    this.isFree = isFreeCall(call.route.path);
    this.keepers = own || this.isFree ? [] : capture.calls.keepersOf(call);
    this.upload = this.isFree ? undefined : openRequest(capture, call);
  }

  get keepsReply(): boolean {
    const { state } = this;
    if (state.name !== "answering" || state.body.isStream) return false;
    return state.bytes <= READ_AHEAD_BYTES || this.held !== undefined;
  }

  requestData(chunk: Buffer): Hold {
    for (const keeper of this.keepers) keeper.add(chunk);
    return this.upload?.write(chunk);
  }

  requestEnd(): void {
    const { upload } = this;
    if (!upload) return;
    this.request = endOfTurn().then(() => after(upload.end(), (request) => (this.request = request)));
    this.upload = undefined;
  }

  replyStart(status: number, headers: readonly string[]): Eventually<string[]> {
    this.replyHeaders = headers;
    if (status >= 400) return after(this.finish(failedWith(status, headers)), () => idHeader(this.requestId));
    if (status >= 300) {
      this.finish(undefined);
      return [];
    }
    const body = new ReplyBody(this.capture, headers);
    const answering = { name: "answering", body, bytes: 0 } as const;
    this.state = answering;
    if (this.isFree) return [];
    return after(this.request, (request) => {
      if ("unrecorded" in request) return idHeader(this.requestId);
      const { project, config, maxBodyBytes } = this.call.route;
      const room = roomBeside(headers, config.maxReplyHeaderBytes);
      const count = request.questions?.length;
      const canHold = !this.own && !body.isStream && answering.bytes <= maxBodyBytes;
      const by = canHold ? this.capture.calls.holdersOf(project, request) : [];
      if (by.length === 0) return idHeader(this.requestId, count, room);
      return new Promise<string[]>((resolve) => {
        const release = (more: string[]): void =>
          resolve(idHeader(this.requestId, count, room - headerBytes(more)).concat(more));
        this.held = { by, room, release };
      });
    });
  }

  replyData(chunk: Buffer): Hold {
    const { state } = this;
    if (state.name !== "answering") return undefined;
    state.bytes += chunk.length;
    if (this.held && state.bytes > this.call.route.maxBodyBytes) this.release(undefined);
    const { body } = state;
    // A client stops reading at a stream's last event, so that is the end to hold back.
    return after(body.write(chunk), () => (body.finished ? this.finish(WHOLE) : undefined));
  }

  replyEnd(): Hold {
    return this.finish(WHOLE);
  }

  clientLeft(): Eventually<boolean> {
    this.delivered = false;
    if (this.state === FINISHED) return false;
    // These are billed whether or not anyone waits for them. A chat is billed for as long as it runs.
    return after(this.request, (request) => "kind" in request && ["decision", "embedding"].includes(`${request.kind}`));
  }

  cutShort(why: Interruption): Eventually<string[]> {
    this.delivered = false;
    const isAnswering = this.state.name === "answering";
    const mayBeBilled = isAnswering || (this.request !== EARLY_REPLY && why !== "unsent");
    const ending = interrupted(why, isAnswering);
    if (ending.failure) return after(this.finish(ending), () => idHeader(this.requestId));
    return after(this.finish(mayBeBilled ? ending : undefined), () => []);
  }

  settled(): void {
    for (const keeper of this.keepers) keeper.handOver(this.call, this.request !== EARLY_REPLY, this.event);
  }

  /** With no ending there is nothing to record: the call was neither billed nor failed. */
  private finish(ending: Ending | undefined): Hold {
    const { state, request: reading } = this;
    if (state === FINISHED) return undefined;
    this.state = FINISHED;
    this.upload?.abort();
    this.upload = undefined;
    if (!ending) return undefined;
    const latencyMs = this.call.latencyMs();
    return endOfTurn().then(() =>
      after(reading, (request) => {
        if (state.name !== "answering") return this.emit(ending, latencyMs, request);
        const reply = state.body.end("unrecorded" in request ? undefined : request);
        return after(reply, (read) => this.emit(ending, latencyMs, request, read));
      }),
    );
  }

  private emit(
    { failure, gap: interruption }: Ending,
    latencyMs: number,
    readRequest: RequestSummary | Unrecorded,
    readReply?: ReplySummary | Unrecorded,
  ): Hold {
    const [request, requestGap] = "unrecorded" in readRequest ? [undefined, readRequest] : [readRequest];
    const [reply, replyGap] = readReply && "unrecorded" in readReply ? [undefined, readReply] : [readReply];
    const { isFree } = this;
    if (isFree ? !failure && !reply?.error : reply?.free) return this.release(undefined);
    // A call that only failed has no row in which a gap could be.
    const gap = isFree ? undefined : (interruption ?? (readReply && (requestGap ?? replyGap)));
    const { route, requestHeaders } = this.call;
    const { project, upstream } = route;
    const { tags, externalRef, dropped } = metadataIn(requestHeaders, FORMATS[upstream.format].tagHeaderPrefix);
    const facts = {
      requestId: this.requestId,
      project,
      upstream,
      keyName: route.keyName,
      latencyMs,
      delivered: this.delivered,
      tags,
      externalRef,
      replyHeaders: this.replyHeaders,
      unread: gap?.unrecorded,
      failure,
      isFree,
    };
    const record = buildRecord(facts, request ?? { model: requestGap?.model }, reply);
    const event = { project, record, request, reply, gap, dropped };
    // Otherwise a wide call's decisions can be collected young.
    if (this.keepers.length > 0) this.event = event;
    this.own?.amend(event);
    this.release(event);
    return this.capture.calls.emit(event);
  }

  private release(event: FinishedCall | undefined): undefined {
    const { held } = this;
    this.held = undefined;
    held?.release(event ? amendedBy(held.by, event, held.room) : []);
  }
}
