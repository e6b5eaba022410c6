import type { Project } from "../config/types.js";
import { MODEL_HEADER } from "../formats/index.js";
import type { Unrecorded } from "../formats/unrecorded.js";
import { headerValue } from "../proxy/headers.js";
import type { Eventually, Hold, TappedCall } from "../proxy/tap.js";
import type { ExchangeSummary } from "../record/exchange-summary.js";
import type { ReplySummary } from "../record/reply-summary.js";
import type { RequestSummary } from "../record/request-summary.js";
import type { Capture } from "./capture.js";
import type { ReplyJob, RequestJob } from "./reading/job.js";
import type { Reading } from "./reading/reading.js";
import { isStreamType } from "./reading/reply-content.js";

/** Decoded bytes are not kept, so these bound only the time that a compression bomb can take. */
const MAX_DECODED_REQUEST_BYTES = 64 * 1024 * 1024;
const MAX_DECODED_REPLY_BYTES = 256 * 1024 * 1024;

export type RequestBody = Reading<RequestJob>;

export function openRequest(capture: Capture, { route, requestHeaders }: TappedCall): RequestBody {
  return capture.reader.open({
    kind: "request",
    format: route.upstream.format,
    stateKey: capture.stateKey(route.project),
    path: route.path,
    length: Number(requestHeaders["content-length"] ?? 0),
    headerModel: requestHeaders[MODEL_HEADER] as string | undefined,
    hidesWording: route.project.hidesWording,
    contentType: requestHeaders["content-type"],
    contentEncoding: requestHeaders["content-encoding"],
    maxBytes: Math.max(route.maxBodyBytes, MAX_DECODED_REQUEST_BYTES),
  });
}

export class ReplyBody {
  readonly isStream: boolean;
  private readonly job: ReplyJob;
  private readonly reading: Reading<ReplyJob>;

  constructor({ reader }: Capture, headers: readonly string[]) {
    const contentType = headerValue(headers, "content-type");
    const contentEncoding = headerValue(headers, "content-encoding");
    this.isStream = isStreamType(contentType);
    this.job = { kind: "reply", contentType, contentEncoding, maxBytes: MAX_DECODED_REPLY_BYTES, request: undefined };
    this.reading = reader.open(this.job);
  }

  /** A stream's last event has been read. */
  get finished(): boolean {
    return this.reading.finished;
  }

  write(chunk: Buffer): Hold {
    return this.reading.write(chunk);
  }

  /** Of a reply that was cut, gives what had come. */
  end(request?: RequestSummary): Eventually<ReplySummary | Unrecorded> {
    this.job.request = request;
    return this.reading.end();
  }
}

export interface ExchangeBody {
  project: Project;
  body: AsyncIterable<Uint8Array>;
  contentEncoding?: string;
  /** On the wire, and decoded. */
  maxBytes: number;
}

export async function readExchange(capture: Capture, posted: ExchangeBody): Promise<ExchangeSummary | Unrecorded> {
  const { project, contentEncoding, maxBytes } = posted;
  const [stateKey, hidesWording] = [capture.stateKey(project), project.hidesWording];
  const reading = capture.reader.open({ kind: "exchange", stateKey, hidesWording, contentEncoding, maxBytes });
  let bytes = 0;
  try {
    for await (const chunk of posted.body) {
      bytes += chunk.length;
      if (bytes > maxBytes) break;
      await reading.write(chunk as Buffer);
    }
  } catch {
    reading.abort();
    return { unrecorded: "abandoned", cause: "the upload was cut" };
  }
  if (bytes <= maxBytes) return reading.end();
  reading.abort();
  return { unrecorded: "too_large", cause: `the body is past the limit of ${maxBytes} bytes` };
}
