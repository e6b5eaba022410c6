import type { Unrecorded } from "../unrecorded.js";
import { type Budget, ByteCopy, OUT_OF_MEMORY } from "./byte-copy.js";
import { BASE64_MARK } from "./data-url.js";
import * as bytes from "./json-bytes.js";
import { type Plan, type Role, WRAPPED_REQUEST } from "./plans.js";
import { Skipper } from "./skipper.js";

const { QUOTE, COMMA, COLON, OPEN_ARRAY, OPEN_OBJECT, CLOSE_OBJECT, LETTER_N, IS_SPACE, PIECE_BYTES } = bytes;
const IN_BYTE_ORDER_MARK = bytes.byteSet(/[\xef\xbb\xbf]/);

const MAX_BYTES = 64 * 1024 * 1024;
/** Parsed, a value takes up to 30 times the bytes of its text, so values are counted first. */
const MAX_VALUES = 1_000_000;
/** Only a body that repeats its keys has more. */
const MAX_STATES = 16;
const MAX_KEY_BYTES = 64;

export const INVALID: Unrecorded = { unrecorded: "invalid_json", cause: "the body is not valid JSON" };
const TOO_LARGE: Unrecorded = {
  unrecorded: "too_large",
  cause: `what must be read of the body is past ${MAX_BYTES} bytes`,
};
const TOO_COMPLEX: Unrecorded = {
  unrecorded: "too_complex",
  cause: `what must be read of the body holds over ${MAX_VALUES} JSON values`,
};

const STAND_INS = { array: Buffer.from("[null]"), object: Buffer.from('{"":null}'), other: Buffer.from('"…"') };
const WRAPS_A_REQUEST = /^\{\s*"(state|questions|model|images|assets)"/;

/** An object that the outline goes into. */
interface Level {
  plan: Plan;
  /** The keys that lead to it, each with a dot after it. */
  path: string;
  /** Where in the outline its last whole member ends. */
  wholeUpTo: number;
}

/**
 * A JSON object without its bulk, made as its bytes pass. Each state becomes its own path, as text, and any other member
 * that is larger than its plan allows becomes a small value of the same type. Only what is kept is checked for syntax.
 */
export class Outline {
  /** Why something that the plan wanted is missing. */
  gap?: Unrecorded;
  /** The body's first byte, not counting white space. */
  firstByte?: number;
  holdsDataUrl = false;

  private readonly kept: ByteCopy;
  private readonly levels: Level[] = [];
  private expected: "object" | "first key" | "key" | "colon" | "value" | "separator" | "end" | "nothing" = "object";
  private bytesBefore = 0;
  private values = 0;
  private states = 0;
  private key = "";
  /** The key or value that is being read. It is being kept from `start` on, unless `maxBytes` is 0. */
  private token?: { reader: bytes.ValueReader; start: number; maxBytes: number; firstByte: number };
  /** An `input` that may be the state or may hold the whole request is read both ways. */
  private alsoHashed?: bytes.ValueReader;

  constructor(
    private readonly plan: Plan,
    budget: Budget,
  ) {
    this.kept = new ByteCopy(budget);
  }

  /** It has given up, so more bytes would change nothing. */
  get isOver(): boolean {
    return this.expected === "nothing";
  }

  write(chunk: Buffer): void {
    if (chunk.length <= PIECE_BYTES) this.walk(chunk);
    else for (let at = 0; at < chunk.length; at += PIECE_BYTES) this.walk(chunk.subarray(at, at + PIECE_BYTES));
  }

  /** Gives the outline and lets go of it. That of a broken body has the members that were whole. */
  end(): Buffer {
    if (!this.isOver && this.expected !== "end") this.stop(INVALID);
    const outline = this.kept.bytes();
    this.expected = "nothing";
    this.kept.release();
    return this.levels.length > 0 ? Buffer.concat([outline, Buffer.alloc(this.levels.length, "}")]) : outline;
  }

  release(): void {
    this.expected = "nothing";
    this.kept.release();
  }

  /** Gives what reads the state that starts at this place in the body. */
  protected openState(_path: string, _start: number): bytes.ValueReader {
    return new Skipper();
  }

  private walk(piece: Buffer): void {
    if (this.alsoHashed) this.hashAlso(this.alsoHashed, piece, 0);
    for (let at = 0; at < piece.length && !this.isOver; ) {
      if (this.token) at = this.readToken(this.token, piece, at);
      else if (IS_SPACE[piece[at] as number] === 1) at = bytes.afterSpace(piece, at);
      else at = this.readStructure(piece, at);
    }
    this.bytesBefore += piece.length;
  }

  /** Gives where to go on from. */
  private readStructure(piece: Buffer, at: number): number {
    const byte = piece[at] as number;
    const { expected } = this;
    if (expected === "value") return this.startValue(piece, at);
    if (byte === QUOTE && (expected === "key" || expected === "first key")) {
      this.startToken(new Skipper(), MAX_BYTES, byte);
      return at;
    }
    if (expected === "object" && IN_BYTE_ORDER_MARK[byte] === 1) return at + 1;
    this.firstByte ??= byte;
    if (byte === OPEN_OBJECT && expected === "object") this.enter(this.plan, "", piece, at);
    else if (byte === CLOSE_OBJECT && (expected === "separator" || expected === "first key")) this.leave(piece, at);
    else if (byte === COLON && expected === "colon") this.pass(piece, at, "value");
    else if (byte === COMMA && expected === "separator") this.pass(piece, at, "key");
    else this.stop(INVALID);
    return at + 1;
  }

  private startValue(piece: Buffer, at: number): number {
    const byte = piece[at] as number;
    const { plan, path } = this.levels.at(-1) as Level;
    let role: Role = plan.members.get(this.key) ?? plan.otherBytes;
    if (role === "state" && byte !== LETTER_N) {
      if (++this.states > MAX_STATES) {
        this.stop(TOO_COMPLEX);
        return at;
      }
      const state = this.openState(path + this.key, this.bytesBefore + at);
      if (this.key !== "input" || this.alsoHashed || !WRAPS_A_REQUEST.test(piece.toString("latin1", at, at + 256))) {
        this.startToken(state, 0, byte);
        this.keep(Buffer.from(`"${path}${this.key}"`));
        return at;
      }
      this.hashAlso(state, piece, at);
      role = WRAPPED_REQUEST;
    }
    if (typeof role === "object" && byte === OPEN_OBJECT) {
      this.enter(role, `${path}${this.key}.`, piece, at);
      return at + 1;
    }
    this.startToken(new Skipper(), typeof role === "number" ? role : plan.otherBytes, byte);
    return at;
  }

  private hashAlso(state: bytes.ValueReader, piece: Buffer, at: number): void {
    this.alsoHashed = state.take(piece, at) === -1 ? state : undefined;
  }

  private startToken(reader: bytes.ValueReader, maxBytes: number, firstByte: number): void {
    this.token = { reader, start: this.kept.length, maxBytes, firstByte };
  }

  private readToken(token: NonNullable<Outline["token"]>, piece: Buffer, at: number): number {
    const end = token.reader.take(piece, at);
    const upTo = end === -1 ? piece.length : end;
    if (token.reader instanceof Skipper) {
      this.holdsDataUrl ||= token.reader.holdsDataUrl;
      if (token.maxBytes > 0) this.keepOrDrop(token, token.reader, piece, at, upTo);
      if (token.maxBytes > 0 && end !== -1) this.values += token.reader.values;
    }
    if (end === -1 || this.isOver) return upTo;
    this.token = undefined;
    if (this.expected === "value") {
      this.endMember();
    } else {
      this.key = this.keyFrom(token.start);
      this.expected = "colon";
    }
    return end;
  }

  private keepOrDrop(
    token: NonNullable<Outline["token"]>,
    value: Skipper,
    piece: Buffer,
    at: number,
    upTo: number,
  ): void {
    const { kept } = this;
    const length = kept.length + upTo - at;
    if (length - token.start <= token.maxBytes) {
      const gap = length > MAX_BYTES ? TOO_LARGE : this.values + value.values > MAX_VALUES ? TOO_COMPLEX : undefined;
      if (!gap && kept.add(piece, at, upTo)) {
        // An image in a question becomes `<image>`, so its bytes need not be kept.
        if (value.isInDataUrl) kept.length = kept.bytes().lastIndexOf(BASE64_MARK) + BASE64_MARK.length;
        return;
      }
      this.gap ??= gap ?? OUT_OF_MEMORY;
    }
    if (this.expected !== "value") {
      this.stop(TOO_LARGE);
      return;
    }
    kept.length = token.start;
    token.maxBytes = 0;
    this.keep(
      STAND_INS[token.firstByte === OPEN_ARRAY ? "array" : token.firstByte === OPEN_OBJECT ? "object" : "other"],
    );
  }

  /** Exact only for the keys that a plan can name, which are short and made of letters. */
  private keyFrom(start: number): string {
    const { buffer, length } = this.kept;
    if (length - start > MAX_KEY_BYTES) return "";
    const key = buffer.toString("latin1", start + 1, length - 1);
    return key.includes("\\")
      ? key.replace(/\\u(00[4-7][\da-f])/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)))
      : key;
  }

  private enter(plan: Plan, path: string, piece: Buffer, at: number): void {
    if (this.pass(piece, at, "first key")) this.levels.push({ plan, path, wholeUpTo: this.kept.length });
  }

  private leave(piece: Buffer, at: number): void {
    if (!this.pass(piece, at, "end")) return;
    this.levels.pop();
    if (this.levels.length > 0) this.endMember();
  }

  private endMember(): void {
    (this.levels.at(-1) as Level).wholeUpTo = this.kept.length;
    this.expected = "separator";
  }

  private pass(piece: Buffer, at: number, next: Outline["expected"]): boolean {
    this.expected = next;
    return this.keep(piece, at, at + 1);
  }

  private keep(source: Buffer, start?: number, end?: number): boolean {
    const isKept = this.kept.add(source, start, end);
    if (!isKept) this.stop(OUT_OF_MEMORY);
    return isKept;
  }

  private stop(gap: Unrecorded): void {
    this.gap ??= gap;
    this.expected = "nothing";
    this.kept.length = this.levels.at(-1)?.wholeUpTo ?? this.kept.length;
  }
}
