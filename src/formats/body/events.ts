import type { Budget } from "./byte-copy.js";
import { afterSpace, byteSet, CLOSE_OBJECT, OPEN_OBJECT } from "./json-bytes.js";
import { ReplyJson } from "./reply-json.js";

const [LF, CR] = [0x0a, 0x0d];
const DATA_FIELD = "data:";
const ERROR_FIELDS = ["event: error", "event:error"];
/** Events are parsed on the proxy's thread. No vendor's comes near this once its bulk is gone. */
const MAX_OUTLINE_BYTES = 1024 * 1024;

/** `data`, `event`, `id`, `retry` and a comment. No JSON begins so. */
const STARTS_A_FIELD = byteSet(/[deir:]/);

/** Whether a body begins with a field of server-sent events, or with an object on each of two lines. */
export function startsAsEvents(bytes: Buffer): boolean {
  if (STARTS_A_FIELD[bytes[afterSpace(bytes, 0)] as number] === 1) return true;
  const lf = bytes.indexOf(LF);
  return lf > 0 && bytes[lf + 1] === OPEN_OBJECT && bytes[bytes[lf - 1] === CR ? lf - 2 : lf - 1] === CLOSE_OBJECT;
}

/**
 * Splits a stream into its events: the data of server-sent events, and lines of NDJSON. It works on bytes, so that an
 * event of any size is outlined as it passes.
 */
export class EventSplitter {
  /** The line's first characters, up to where its data begins or it can no longer name an error. */
  private start = "";
  private isJsonLine = false;
  private event?: ReplyJson;
  private isError = false;
  private isAfterCr = false;

  constructor(
    private readonly budget: Budget,
    private readonly onEvent: (data: string) => void,
  ) {}

  write(chunk: Buffer): void {
    const next = (byte: number, from: number): number => {
      const found = chunk.indexOf(byte, from);
      return found === -1 ? chunk.length : found;
    };
    for (let at = 0, lf = -1, cr = -1; at < chunk.length; ) {
      if (lf < at) lf = next(LF, at);
      if (cr < at) cr = next(CR, at);
      const end = Math.min(lf, cr);
      const isSecondOfCrLf = this.isAfterCr && lf === at;
      this.readLine(chunk, at, end);
      if (end < chunk.length && !isSecondOfCrLf) this.endLine();
      this.isAfterCr = chunk[end] === CR;
      at = end + 1;
    }
  }

  /** Ends the event that is open, since a stream's last line may lack its line break. */
  end(): void {
    const data = this.event?.end();
    this.event = undefined;
    if (data && data.length <= MAX_OUTLINE_BYTES) this.onEvent(data.toString().trim());
    // Its data need not say so, or be JSON at all.
    if (this.isError) this.onEvent('{"type":"error"}');
    this.isError = false;
  }

  release(): void {
    this.event?.release();
  }

  private readLine(chunk: Buffer, start: number, end: number): void {
    let at = start;
    if (this.start === "" && chunk[at] === OPEN_OBJECT) this.isJsonLine = true;
    while (!this.isData && at < end && this.start.length <= "event: error".length) {
      const byte = chunk[at++] as number;
      // A byte order mark may stand before the first line.
      if (this.start !== "" || byte <= 0x7f) this.start += String.fromCharCode(byte);
    }
    if (at === end || !this.isData) return;
    this.event ??= new ReplyJson(this.budget);
    this.event.write(chunk.subarray(at, end));
  }

  private get isData(): boolean {
    return this.isJsonLine || this.start === DATA_FIELD;
  }

  private endLine(): void {
    if (this.start === "") this.end();
    this.isError ||= ERROR_FIELDS.includes(this.start);
    this.start = "";
    this.isJsonLine = false;
  }
}
