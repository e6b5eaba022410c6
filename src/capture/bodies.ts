import { MODEL_HEADER } from "../formats/index.js";
import type { Unrecorded } from "../formats/unrecorded.js";
import { headerValue } from "../proxy/headers.js";
import type { Eventually, Hold, TappedCall } from "../proxy/tap.js";
import type { ReplySummary } from "../record/reply-summary.js";
import type { RequestSummary } from "../record/request-summary.js";
import type { Capture } from "./capture.js";
import { after } from "./eventually.js";
import { StreamedReply } from "./streamed-reply.js";

export interface RequestBody {
  write(chunk: Buffer): Hold;
  end(): Eventually<RequestSummary | Unrecorded>;
  abort(): void;
}

export interface ReplyBody {
  readonly isStream: boolean;
  /** A stream's last event has been read. */
  readonly finished: boolean;
  write(chunk: Buffer): Hold;
  end(request?: RequestSummary): Eventually<ReplySummary | Unrecorded>;
  abort(): void;
}

export function requestBody(capture: Capture, { route, requestHeaders }: TappedCall): RequestBody {
  const copy = capture.reader.newCopy("request", route.maxBodyBytes);
  const job = {
    kind: "request",
    format: route.upstream.format,
    stateKey: capture.stateKey(route.project),
    path: route.path,
    headerModel: requestHeaders[MODEL_HEADER] as string | undefined,
    hidesWording: route.project.hidesWording,
    contentType: requestHeaders["content-type"],
    contentEncoding: requestHeaders["content-encoding"],
    maxBytes: route.maxBodyBytes,
  } as const;
  return {
    write: (chunk) => void copy.add(chunk),
    end: () => capture.reader.read(job, copy),
    abort: () => copy.release(),
  };
}

export function replyBody({ reader }: Capture, { route }: TappedCall, headers: readonly string[]): ReplyBody {
  const { format } = route.upstream;
  const stream = StreamedReply.open(headers);
  if (stream) {
    let fed: Hold;
    return {
      isStream: true,
      get finished() {
        return stream.events.finished;
      },
      write: (chunk) => (fed = stream.feed(chunk)),
      end: (request) =>
        after(fed, () => {
          stream.close();
          return stream.events.summary(request);
        }),
      abort: () => stream.close(),
    };
  }
  const copy = reader.newCopy("reply", route.maxBodyBytes);
  const contentEncoding = headerValue(headers, "content-encoding");
  return {
    isStream: false,
    finished: false,
    write: (chunk) => void copy.add(chunk),
    end: (request) =>
      reader.read({ kind: "reply", format, request, contentEncoding, maxBytes: route.maxBodyBytes }, copy),
    abort: () => copy.release(),
  };
}
