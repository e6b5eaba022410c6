import { decodeBody } from "../../formats/body/decode.js";
import { parseDocument } from "../../formats/body/document.js";
import { OPEN_OBJECT } from "../../formats/body/json-scan.js";
import { isMultipart, requestPart } from "../../formats/body/multipart.js";
import { BULK_FIELDS, type FormatName } from "../../formats/index.js";
import type { Json } from "../../formats/json.js";
import { UnreadableBody, type Unrecorded } from "../../formats/unrecorded.js";
import type { Identifier } from "../../record/definition.js";
import { type ExchangeSummary, summariseExchange } from "../../record/exchange-summary.js";
import { holdsDataUrl } from "../../record/images.js";
import { type ReplySummary, summariseReply } from "../../record/reply-summary.js";
import { type RequestSummary, summariseRequest } from "../../record/request-summary.js";
import { hashState } from "../../record/state-hash.js";
import { EventStream } from "./event-stream.js";

/** One body to read. Jobs and their results are plain data, so either thread can run one. */
export type Job = { contentType?: string; contentEncoding?: string; maxBytes: number } & (
  | {
      kind: "request";
      format: FormatName;
      stateKey: Uint8Array;
      path?: string;
      headerModel?: string;
      hidesWording?: boolean;
    }
  | { kind: "reply"; format: FormatName; request?: RequestSummary }
  | { kind: "exchange"; stateKey: Uint8Array; hidesWording?: boolean }
);

interface Summaries {
  request: RequestSummary;
  reply: ReplySummary;
  exchange: ExchangeSummary;
}

export type JobResult<J extends Job = Job> = Summaries[J["kind"]] | Unrecorded;

const STARTS_AS_EVENTS = /^\s*(data|event|id|retry)?:/;
const utf8 = new TextDecoder();

/** Never throws. The usual body, plain JSON, is read at once. */
export function runJob(job: Job, bytes: Uint8Array, identifier: Identifier): JobResult | Promise<JobResult> {
  if (job.contentEncoding || isMultipart(job.contentType)) return unpackAndRead(job, bytes, identifier).catch(failure);
  try {
    return read(job, bytes, false, identifier);
  } catch (error) {
    return failure(error);
  }
}

async function unpackAndRead(job: Job, bytes: Uint8Array, identifier: Identifier): Promise<JobResult> {
  const decoded = await decodeBody(bytes, job.contentEncoding, job.maxBytes);
  if (!isMultipart(job.contentType) || decoded[0] === OPEN_OBJECT) return read(job, decoded, false, identifier);
  const { json, hasFile } = await requestPart(decoded, job.contentType);
  if (json) return read(job, json, hasFile, identifier);
  return {};
}

function read(job: Job, bytes: Uint8Array, hasFile: boolean, identifier: Identifier): JobResult {
  const text = utf8.decode(bytes);
  if (job.kind === "reply" && STARTS_AS_EVENTS.test(text)) {
    const stream = new EventStream();
    stream.feed(bytes);
    return stream.summary(job.request);
  }
  if (job.kind === "request" && !/^\s*\{/.test(text) && !(text && job.contentType?.includes("application/json"))) {
    return {};
  }
  const document = parseDocument(text, BULK_FIELDS, job.kind === "reply" ? "unreadable_reply" : "invalid_json");
  if (job.kind === "reply") return summariseReply(document, job.request, identifier);
  const hash = (state: Json): string | undefined =>
    document.abridged || hasFile || holdsDataUrl(document) ? undefined : hashState(job.stateKey, state);
  if (job.kind === "exchange") return summariseExchange(document, { ...job, hashState: hash }, identifier);
  return summariseRequest({ ...job, document, hashState: hash }, identifier);
}

function failure(error: unknown): Unrecorded {
  if (error instanceof UnreadableBody) return { unrecorded: error.reason, cause: error.message };
  if (error instanceof RangeError) return { unrecorded: "too_complex", cause: "the body is nested too deep" };
  return { unrecorded: "internal", cause: error instanceof Error ? (error.stack ?? error.message) : String(error) };
}
