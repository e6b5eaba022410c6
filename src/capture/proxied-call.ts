import { FORMATS } from "../formats/index.js";
import type { Unrecorded } from "../formats/unrecorded.js";
import { headerValue } from "../proxy/headers.js";
import type { CallTap, Eventually, Hold, Interruption, TappedCall } from "../proxy/tap.js";
import { buildRecord } from "../record/call-record.js";
import { mintRequestId } from "../record/ids.js";
import type { ReplySummary } from "../record/reply-summary.js";
import type { RequestSummary } from "../record/request-summary.js";
import { type ReplyBody, type RequestBody, replyBody, requestBody } from "./bodies.js";
import { amendedBy, type Subscriber } from "./call-events.js";
import type { Capture } from "./capture.js";
import { after } from "./eventually.js";
import type { FinishedCall } from "./finished-call.js";
import { metadataIn } from "./header-tags.js";
import { headerBytes, idHeader, roomBeside } from "./id-header.js";
import type { RequestKeeper } from "./kept-request.js";

/** `waiting` for the reply's headers, then `answering` or `failing` by its status, then `finished`. */
type State = { name: "waiting" | "failing" | "finished" } | { name: "answering"; body: ReplyBody };

/** For a call that decilog makes itself. */
export interface OwnCall {
  requestId: string;
  /** May change the record before the subscribers see it. */
  amend(call: FinishedCall): void;
}

const EARLY_REPLY: Unrecorded = { unrecorded: "early_reply", cause: "the reply came before the upload ended" };
const ABANDONED: Unrecorded = { unrecorded: "abandoned", cause: "the client left and no whole reply came in time" };
const CUT: Unrecorded = { unrecorded: "unreadable_reply", cause: "the reply was cut" };
const NO_REPLY: ReplySummary = { usage: {}, questionCount: 0, decisions: [], definitions: [], rejections: [] };

/** Follows one POST from its first byte to its one event. */
export class ProxiedCall implements CallTap {
  private readonly requestId: string;
  private readonly keepers: RequestKeeper[];
  private state: State = { name: "waiting" };
  /** Present while the upload lasts. */
  private upload?: RequestBody;
  private request: Eventually<RequestSummary | Unrecorded> = EARLY_REPLY;
  private replyHeaders: readonly string[] = [];
  private replyBytes = 0;
  private held?: { by: Subscriber[]; room: number; release(headers: string[]): void };
  private delivered = true;
  private event?: FinishedCall;

  constructor(
    private readonly capture: Capture,
    private readonly call: TappedCall,
    private readonly own?: OwnCall,
  ) {
    this.requestId = own?.requestId ?? mintRequestId(Date.now());
    this.keepers = own ? [] : capture.calls.keepersOf(call);
    this.upload = requestBody(capture, call);
  }

  get keepsReply(): boolean {
    const { state } = this;
    return state.name === "answering" && !state.body.isStream && this.replyBytes <= this.call.route.maxBodyBytes;
  }

  requestData(chunk: Buffer): void {
    this.upload?.write(chunk);
    for (const keeper of this.keepers) keeper.add(chunk);
  }

  requestEnd(): void {
    if (!this.upload) return;
    this.request = after(this.upload.end(), (request) => (this.request = request));
    this.upload = undefined;
  }

  replyStart(status: number, headers: readonly string[]): Eventually<string[]> {
    this.replyHeaders = headers;
    if (status >= 300) {
      this.state = { name: "failing" };
      return [];
    }
    const body = replyBody(this.capture, this.call, headers);
    this.state = { name: "answering", body };
    return after(this.request, (request) => {
      if ("unrecorded" in request) return [];
      const { project, config, maxBodyBytes } = this.call.route;
      const room = roomBeside(headers, config.maxReplyHeaderBytes);
      const withIds = (more: string[]): string[] =>
        idHeader(this.requestId, request.questions?.length, room - headerBytes(more)).concat(more);
      const canHold = !this.own && !body.isStream && this.replyBytes <= maxBodyBytes;
      const by = canHold ? this.capture.calls.holdersOf(project, request) : [];
      if (by.length === 0) return withIds([]);
      return new Promise<string[]>((resolve) => {
        this.held = { by, room, release: (more) => resolve(withIds(more)) };
      });
    });
  }

  replyData(chunk: Buffer): Hold {
    if (this.state.name !== "answering") return undefined;
    const { body } = this.state;
    this.replyBytes += chunk.length;
    if (this.held && !this.keepsReply) {
      this.held.release([]);
      this.held = undefined;
    }
    // A client stops reading at a stream's last event, so that is the end to hold back.
    return after(body.write(chunk), () => (body.finished ? this.finish(undefined) : undefined));
  }

  replyEnd(): Hold {
    return this.finish(undefined);
  }

  clientLeft(): Eventually<boolean> {
    this.delivered = false;
    // A decision is billed whether or not anyone waits for it. A chat is billed for as long as it runs.
    const isChat = FORMATS[this.call.route.upstream.format].readEvents !== undefined;
    return !isChat && after(this.request, (request) => !("unrecorded" in request));
  }

  cutShort(why: Interruption): Hold {
    this.delivered = false;
    return this.finish(why);
  }

  settled(): void {
    for (const keeper of this.keepers) keeper.handOver(this.call, this.request !== EARLY_REPLY, this.event);
  }

  private finish(why: Interruption | undefined): Hold {
    const { state } = this;
    if (state.name === "finished") return undefined;
    this.state = { name: "finished" };
    this.upload?.abort();
    this.upload = undefined;
    const latencyMs = this.call.latencyMs();
    return after(this.request, (request): Hold => {
      const body = state.name === "answering" ? state.body : undefined;
      const failed = state.name === "failing" || (why !== undefined && why !== "abandoned");
      const ending = failed ? "failed" : why ? "abandoned" : "unread";
      if ("unrecorded" in request) {
        body?.abort();
        return this.emit({ ending, gap: request === EARLY_REPLY && !body ? undefined : request }, latencyMs);
      }
      if (body && (body.isStream || !why)) {
        return after(body.end(request), (reply) =>
          "unrecorded" in reply
            ? this.emit({ ending, request, gap: reply }, latencyMs)
            : this.emit({ ending: why ? ending : "answered", request, reply }, latencyMs),
        );
      }
      body?.abort();
      return this.emit({ ending, request, gap: ending === "abandoned" ? ABANDONED : body && CUT }, latencyMs);
    });
  }

  private emit(read: Pick<FinishedCall, "ending" | "request" | "reply" | "gap">, latencyMs: number): Promise<boolean> {
    const { route, requestHeaders } = this.call;
    const { project, upstream, keyName } = route;
    const format = FORMATS[upstream.format];
    const { tags, externalRef, dropped } = metadataIn(requestHeaders, format.tagHeaderPrefix);
    let upstreamRequestId: string | undefined;
    for (const name of format.idHeaders) upstreamRequestId ??= headerValue(this.replyHeaders, name);
    const { requestId, delivered } = this;
    const facts = { requestId, project, upstream, keyName, latencyMs, delivered, tags, externalRef, upstreamRequestId };
    const { ending, request, reply, gap } = read;
    const record = buildRecord(facts, request ?? {}, reply ?? NO_REPLY);
    const event = { ending, project, record, request, reply, gap, dropped };
    this.event = event;
    this.own?.amend(event);
    this.held?.release(amendedBy(this.held.by, event, this.held.room));
    return this.capture.calls.emit(event);
  }
}
