import type { IncomingHttpHeaders } from "node:http";
import type { Config, Project, Upstream } from "../config/types.js";

export type Eventually<T> = T | Promise<T>;
/** What is being passed on waits until the promise, if any, resolves. */
export type Hold = Promise<unknown> | undefined;

/** Where a call goes and whose it is. */
export interface Route {
  config: Config;
  upstream: Upstream;
  project: Project;
  keyName?: string;
  /** The path and query to send. */
  path: string;
  maxBodyBytes: number;
}

export interface TappedCall {
  readonly route: Route;
  readonly requestHeaders: IncomingHttpHeaders;
  readonly rawHeaders: readonly string[];
  /** The upstream's time so far, without the time spent waiting for the client. */
  latencyMs(): number;
}

/** Sees one POST's bytes. No method throws, and no promise rejects. */
export interface CallTap {
  /** While true the reply is wanted whole, so the upstream is not paused for the client. */
  readonly keepsReply: boolean;
  requestData(chunk: Buffer): Hold;
  requestEnd(): void;
  /** Gives the names and values of the headers to add. All of the reply waits for them. */
  replyStart(status: number, headers: readonly string[]): Eventually<string[]>;
  replyData(chunk: Buffer): Hold;
  replyEnd(): Hold;
  /** Whether the reply is still worth waiting for. */
  clientLeft(): Eventually<boolean>;
  /** Gives the headers to add to the proxy's own error. */
  cutShort(why: Interruption): Eventually<string[]>;
  /** The client has been given all that it will get. */
  settled(): void;
}

/** What decides the shape of an error body. */
export type ErrorStyle = Pick<Upstream, "format"> & { isLocalRuntime?: boolean };

export const STATUS_OF_FAILURE = { timeout: 504, connect: 502, reset: 502 } as const;
export type UpstreamFailure = keyof typeof STATUS_OF_FAILURE;
/** Why a call ends without a whole reply. `unsent`: it was given up before the upstream could have had it. */
export type Interruption = UpstreamFailure | "abandoned" | "shutdown" | "unsent";

/** Counts the calls to one upstream. */
export interface CallMeter {
  replied(status: number): void;
  failed(reason: UpstreamFailure | "status", code: number): void;
  timed(upstreamMs: number, overheadMs: number): void;
}

/** All that the proxy knows of formats, records and metrics. */
export interface Tap {
  /** The reply headers that only decilog may set, in lower case. */
  ownHeaders: ReadonlySet<string>;
  open(call: TappedCall): CallTap;
  meter(upstream: Upstream | undefined): CallMeter;
  /** One of the proxy's own errors, as the clients of this upstream read errors. */
  errorBody(style: ErrorStyle | undefined, error: { code: string; message: string }): string;
}
