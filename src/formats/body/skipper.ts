import { DataUrlCheck } from "./data-url.js";
import * as bytes from "./json-bytes.js";

// An imported name is looked up at each use, which these loops cannot afford.
const { QUOTE, BACKSLASH, COMMA, OPEN_ARRAY, OPEN_OBJECT, IN_SCALAR } = bytes;
const IS_STRUCTURE = bytes.byteSet(/[",[\]{}]/);

/** A native search is faster than a loop only over more bytes than this. */
const LOOP_BYTES = 48;

/** Finds where one JSON value ends, without checking or keeping it. */
export class Skipper implements bytes.ValueReader {
  /** About how many values it holds. */
  values = 1;
  holdsDataUrl = false;
  private readonly url = new DataUrlCheck();
  private isEscaped = false;
  private isScalar = false;

  /** The arguments are for taking over in the middle of a value. */
  constructor(
    private depth = 0,
    private isInString = false,
  ) {}

  /** The last piece ended in a data URL's payload, at a place where it can be cut. */
  get isInDataUrl(): boolean {
    return this.isInString && this.url.isDataUrl && !this.isEscaped;
  }

  take(piece: Buffer, start: number, end = piece.length): number {
    let at = start;
    if (this.isInString) {
      at = this.passString(piece, at, end);
      if (at === -1 || this.depth === 0) return at;
    } else if (this.depth === 0 && (this.isScalar || IN_SCALAR[piece[at] as number] === 1)) {
      this.isScalar = true;
      while (at < end && IN_SCALAR[piece[at] as number] === 1) at++;
      return at < end ? at : -1;
    }

    while (at < end) {
      const byte = piece[at++] as number;
      if (IS_STRUCTURE[byte] === 0) continue;
      if (byte === QUOTE) {
        this.url.startString();
        at = this.passString(piece, at, end);
        if (at === -1) return -1;
      } else if (byte === COMMA) {
        this.values++;
      } else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) {
        this.values++;
        this.depth++;
      } else {
        this.depth--;
      }
      if (this.depth <= 0) return at;
    }
    return -1;
  }

  private passString(piece: Buffer, start: number, end: number): number {
    const after = this.afterString(piece, start, end);
    this.isInString = after === -1;
    this.url.add(piece, start, after === -1 ? end : after);
    this.holdsDataUrl ||= this.url.isDataUrl;
    return after;
  }

  private afterString(piece: Buffer, start: number, end: number): number {
    let at = this.isEscaped ? start + 1 : start;
    this.isEscaped = false;
    for (;;) {
      for (const stop = Math.min(at + LOOP_BYTES, end); at < stop; ) {
        const byte = piece[at++];
        if (byte === QUOTE) return at;
        if (byte === BACKSLASH) at++;
      }
      if (at >= end) break;
      const quote = piece.indexOf(QUOTE, at);
      const next = quote === -1 || quote > end ? end : quote;
      let backslashes = 0;
      while (next - backslashes > at && piece[next - 1 - backslashes] === BACKSLASH) backslashes++;
      at = next - (backslashes % 2);
    }
    this.isEscaped = at > end;
    return -1;
  }
}
