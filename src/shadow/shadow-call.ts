import type { Dispatcher } from "undici";
import type { Capture } from "../capture/capture.js";
import { ProxiedCall } from "../capture/proxied-call.js";
import type { Connections, Sending } from "../proxy/connections.js";
import { replyHeadersFor } from "../proxy/headers.js";
import { failureOf } from "../proxy/own-errors.js";
import { millisecondOf, mintRequestId } from "../record/ids.js";
import type { CallRecord } from "../record/types.js";
import type { ShadowPlan } from "./plan.js";

const CANCELLED = new Error("decilog cancelled the shadow");

/** One call to a candidate. It is read and recorded as a proxied call is, and nobody gets its reply. */
export class ShadowCall implements Dispatcher.DispatchHandler {
  private readonly tap: ProxiedCall;
  private upstream?: Dispatcher.DispatchController;

  constructor(
    private readonly plan: ShadowPlan,
    capture: Capture,
    onRecorded: (record: CallRecord) => void,
  ) {
    const { route, of, asked } = plan;
    const sentAt = performance.now();
    const call = { route, requestHeaders: {}, rawHeaders: [], latencyMs: () => performance.now() - sentAt };
    this.tap = new ProxiedCall(capture, call, {
      // With the app's millisecond, tags and reference, every period and every erasure takes both calls or neither.
      requestId: mintRequestId(millisecondOf(of.request_id)),
      amend({ record }) {
        const { request_id: shadow_of, tags, external_ref } = of;
        for (const decision of record.decisions) decision[0] = asked[decision[0]] as number;
        onRecorded(Object.assign(record, { shadow_of, asked, tags, external_ref, state_hash: undefined }));
      },
    });
  }

  send(connections: Connections): void {
    const { route, headers } = this.plan;
    const { origin, timeoutMs } = route.upstream;
    const body = Buffer.from(this.plan.body);
    void this.tap.requestData(body);
    this.tap.requestEnd();
    const sending: Sending = {
      origin,
      path: route.path,
      method: "POST",
      headers,
      exactHeaders: headers,
      body,
      headersTimeout: timeoutMs,
      bodyTimeout: timeoutMs,
    };
    connections.to(origin).dispatch(sending, this);
  }

  /** It may be billed, so it gets its row. The connection is its owner's to close. */
  cutOff(): void {
    void this.tap.cutShort(this.upstream ? "shutdown" : "connect");
  }

  onRequestStart(upstream: Dispatcher.DispatchController): void {
    this.upstream = upstream;
  }

  onResponseStart(upstream: Dispatcher.DispatchController, status: number): void {
    if (status < 200) return;
    const { headers } = replyHeadersFor(upstream.rawHeaders as Buffer[], undefined);
    // A redirect counts as a cut call: following it would send the state where the config does not say.
    if (status < 300 || status >= 400) void this.tap.replyStart(status, headers);
    if (status >= 300) upstream.abort(CANCELLED);
  }

  onResponseData(_upstream: unknown, chunk: Buffer): void {
    void this.tap.replyData(chunk);
  }

  onResponseEnd(): void {
    void this.tap.replyEnd();
  }

  onResponseError(_upstream: unknown, cause: Error): void {
    void this.tap.cutShort(failureOf(cause, this.upstream !== undefined));
  }
}
