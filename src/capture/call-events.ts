import type { IncomingHttpHeaders } from "node:http";
import type { Project } from "../config/types.js";
import type { Route, TappedCall } from "../proxy/tap.js";
import type { RequestSummary } from "../record/request-summary.js";
import type { FinishedCall } from "./finished-call.js";
import { headerBytes } from "./id-header.js";
import { RequestKeeper, type RequestWish } from "./kept-request.js";

/** A part that follows calls. It gives only the members it needs, and none of them may throw. */
export interface Subscriber {
  /** The end of the reply waits for the promise, which says whether the record is safe. */
  finished?(call: FinishedCall): Promise<boolean> | undefined;

  /** A header that it adds to replies. An upstream's own of that name is dropped. */
  replyHeader?: string;
  /** Whether the headers of a 2xx reply must wait until its body is read. */
  holdsHeaders?(project: Project, request: RequestSummary): boolean;
  /** Sees each call that it held before `finished` does, and may change the record. Gives its header's value. */
  amend?(call: FinishedCall, roomBytes: number): string | undefined;

  /** At a call's start: whether it wants the request once the reply has ended. */
  keepsRequest?(route: Route, requestHeaders: IncomingHttpHeaders): RequestWish | undefined;
}

const SAFE = Promise.resolve(true);

/** Tells the subscribers of each call. */
export class CallEvents {
  /** The reply headers that only decilog may set, in lower case. */
  readonly ownHeaders = new Set(["x-trimset-request-id", "x-trimset-decision-id"]);
  private readonly listeners: Subscriber[] = [];
  private readonly holders: Subscriber[] = [];
  private readonly keepers: Subscriber[] = [];

  subscribe(subscriber: Subscriber): void {
    if (subscriber.finished) this.listeners.push(subscriber);
    if (subscriber.holdsHeaders) this.holders.push(subscriber);
    if (subscriber.keepsRequest) this.keepers.push(subscriber);
    if (subscriber.replyHeader) this.ownHeaders.add(subscriber.replyHeader.toLowerCase());
  }

  /** Resolves once the record is safe, or with false if it had to be dropped. */
  emit(call: FinishedCall): Promise<boolean> {
    let safe = SAFE;
    for (const listener of this.listeners) {
      const waiting = listener.finished?.(call);
      if (waiting) safe = safe === SAFE ? waiting : Promise.all([safe, waiting]).then((all) => all.every(Boolean));
    }
    return safe;
  }

  holdersOf(project: Project, request: RequestSummary): Subscriber[] {
    return this.holders.filter((holder) => holder.holdsHeaders?.(project, request));
  }

  keepersOf({ route, requestHeaders }: TappedCall): RequestKeeper[] {
    const keepers: RequestKeeper[] = [];
    for (const subscriber of this.keepers) {
      const wish = subscriber.keepsRequest?.(route, requestHeaders);
      if (wish) keepers.push(new RequestKeeper(wish));
    }
    return keepers;
  }
}

/** Lets the holders amend a call. Gives their headers, as a flat list of names and values. */
export function amendedBy(holders: readonly Subscriber[], call: FinishedCall, roomBytes: number): string[] {
  const headers: string[] = [];
  for (const holder of holders) {
    const name = holder.replyHeader;
    const value = holder.amend?.(call, roomBytes - headerBytes([...headers, name ?? "", ""]));
    if (value && name) headers.push(name, value);
  }
  return headers;
}
