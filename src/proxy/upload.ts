import type { IncomingMessage } from "node:http";
import { Readable } from "node:stream";
import type { Hold } from "./tap.js";

/** Left alone, Node reads a fast upload for megabytes at a time while other calls wait. */
const BYTES_A_TURN = 128 * 1024;
/** The default of 16 would hold a megabyte for each upload that waits for its upstream. */
const CHUNKS_AHEAD = 2;

export interface UploadEvents {
  /** The upload pauses for as long as the hold lasts. */
  onUploadData(chunk: Buffer): Hold;
  /** Not called for a body that came in one piece. */
  onChunkStreamed(bytes: number): void;
  onUploadEnd(): void;
  onUploadTooLarge(): void;
  /** Called once, with the whole body if it came in one piece and else with a stream of it. */
  send(body: Buffer | Readable | null): void;
}

/** Passes a request's body on as it comes, no faster than the upstream takes it. */
export function relayUpload(request: IncomingMessage, maxBytes: number, events: UploadEvents): void {
  const chunked = request.headers["transfer-encoding"] !== undefined;
  const length = chunked ? undefined : Number(request.headers["content-length"] ?? 0);
  if (length === 0) {
    events.onUploadEnd();
    events.send(null);
    return;
  }

  let received = 0;
  let stream: Readable | undefined;
  let pausedAt = 0;
  let hold: Hold;
  const resume = (): void => void request.resume();
  const resumeNextTurn = (): void => void (hold ? hold.then(resume) : setImmediate(resume));
  const push = (chunk: Buffer | null): void => {
    if (!stream) {
      // undici destroys the stream it is given, so it must not be the client's own.
      // In object mode it never takes what is buffered for the body's length.
      stream = new Readable({ objectMode: true, highWaterMark: CHUNKS_AHEAD, read: resumeNextTurn });
      stream.on("close", resumeNextTurn).on("error", () => {});
      events.send(stream);
    }
    if (stream.destroyed) return;
    const wantsMore = stream.push(chunk);
    if (!chunk || (wantsMore && !hold && received - pausedAt < BYTES_A_TURN)) return;
    pausedAt = received;
    request.pause();
  };

  request.on("data", (chunk: Buffer) => {
    if (received > maxBytes) return;
    received += chunk.length;
    if (received > maxBytes) {
      events.onUploadTooLarge();
      return;
    }
    hold = events.onUploadData(chunk);
    if (received === length) events.onUploadEnd();
    if (chunk.length === length) {
      events.send(chunk);
      return;
    }
    events.onChunkStreamed(chunk.length);
    push(chunk);
    if (received === length) push(null);
  });
  if (!chunked) return;
  request.on("end", () => {
    if (received > maxBytes) return;
    events.onUploadEnd();
    push(null);
  });
}
