import type { FormatName } from "../../formats/index.js";
import type { Unrecorded } from "../../formats/unrecorded.js";
import type { Eventually, Hold } from "../../proxy/tap.js";
import type { ExchangeSummary } from "../../record/exchange-summary.js";
import type { ReplySummary } from "../../record/reply-summary.js";
import type { RequestSummary } from "../../record/request-summary.js";
import type { ReadingMemory } from "../../record/state-hash.js";
import type { Crowding } from "./pacer.js";
import type { RecentRequests } from "./recent-requests.js";

interface Packing {
  contentType?: string;
  contentEncoding?: string;
  /** The most that a compressed body may decode to. */
  maxBytes: number;
}

export interface RequestJob extends Packing {
  kind: "request";
  format: FormatName;
  path?: string;
  /** As its Content-Length says. */
  length?: number;
  headerModel?: string;
  hidesWording?: boolean;
  /** Without it the summary's `stateHash` is the state's path. */
  stateKey?: Uint8Array;
}

export interface ReplyJob extends Packing {
  kind: "reply";
  request?: RequestSummary;
}

export interface ExchangeJob extends Packing {
  kind: "exchange";
  hidesWording?: boolean;
  stateKey: Uint8Array;
}

/** One body to read. Jobs and their results are plain data, so any thread can run one. */
export type Job = RequestJob | ReplyJob | ExchangeJob;

interface Summaries {
  request: RequestSummary;
  reply: ReplySummary;
  exchange: ExchangeSummary;
}

export type JobResult<J extends Job = Job> = Summaries[J["kind"]] | Unrecorded;

/** What the readings on one thread share. */
export interface Tools extends ReadingMemory {
  recent?: { bodies: RecentRequests; outlines: RecentRequests };
  crowding?: Crowding;
  /** Absent on a thread that keeps no call waiting, which does everything itself. */
  thread?: {
    /** Parsing or decoding more than this at once would stall the other calls. */
    aboveBytes: number;
    read<J extends Job>(job: J, bytes: Buffer): Promise<JobResult<J>>;
  };
}

/** Takes a body's bytes. No method throws, and no promise rejects. */
export interface Sink {
  write(bytes: Buffer): Hold;
  end(): Hold;
  abort(): void;
}

/** Takes a body's JSON, once it is decoded and out of its multipart. */
export interface Content<J extends Job = Job> {
  /** More bytes would change nothing. */
  readonly isOver: boolean;
  /** Why the rest of the bytes will not come. */
  fault?: Unrecorded;
  /** A file came beside the JSON. */
  hasFile?: boolean;
  write(bytes: Buffer): void;
  result(): Eventually<JobResult<J>>;
  /** Lets go of all that it holds. Unlike the other two, it never throws. */
  release(): void;
}
