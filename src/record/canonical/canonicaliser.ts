import { DataUrlCheck } from "../../formats/body/data-url.js";
import * as bytes from "../../formats/body/json-bytes.js";
import type { OrderedText } from "./ordered-text.js";
import * as scalars from "./scalars.js";
import * as objects from "./short-objects.js";
import * as strings from "./strings.js";
import * as workspace from "./workspace.js";

// An imported name is looked up at each use, which this loop cannot afford.
const { input, output, cursor, COPIED, CUT, MALFORMED } = workspace;
const { QUOTE, COMMA, COLON, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT, LETTER_D, IS_SPACE } = bytes;
const { MAX_DEPTH, addMember, closeObject, isInShortObject, openObject } = objects;
const { copyPlainBytes, copyString } = strings;
const { copyScalar } = scalars;

/** What the grammar allows next, as bits. */
const [VALUE, KEY, KEY_COLON, SEPARATOR, CLOSE, REST_OF_STRING] = [1, 2, 4, 8, 16, 32];
const AFTER_VALUE = SEPARATOR | CLOSE;

/**
 * Turns one JSON value into its canonical text, a piece at a time and without building it. That is RFC 8785, after
 * every string and key is made storable and put in NFC.
 */
export class Canonicaliser {
  depth = 0;
  /** About how many values it has met. */
  values = 0;
  holdsDataUrl = false;
  private expected = VALUE;
  /** By depth. */
  private readonly isObject = [false];
  private readonly url = new DataUrlCheck();
  private carry?: Buffer;

  constructor(private readonly text: OrderedText) {}

  get isInString(): boolean {
    return this.expected === REST_OF_STRING;
  }

  /** Leaves the workspace's cursor at what is unread. A value past the limits on depth or on one token is `MALFORMED`. */
  read(piece: Buffer, start: number): workspace.Outcome {
    workspace.load(this.carry, piece, start);
    objects.forgetObjects();
    let outcome = this.isInString ? this.restOfString() : COPIED;
    while (outcome === COPIED && (this.depth > 0 || this.expected === VALUE)) outcome = this.copyPlainTokens();
    if (outcome === MALFORMED) return outcome;
    objects.handOver(this.text, cursor.write);
    if (outcome === COPIED) return outcome;
    if (cursor.end - cursor.read > workspace.CARRY_BYTES) return MALFORMED;
    this.carry = Buffer.from(input.subarray(cursor.read, cursor.end));
    return CUT;
  }

  /** The hot loop, which keeps its places in registers. It ends with the first token that it cannot simply copy. */
  private copyPlainTokens(): workspace.Outcome {
    const { isObject } = this;
    let { read, write } = cursor;
    let { expected } = this;
    for (;;) {
      const byte = input[read] as number;
      if (byte === QUOTE && (expected & (KEY | VALUE)) !== 0) {
        const isKey = (expected & KEY) !== 0;
        const quote = isKey ? write + 1 : write;
        const length = copyPlainBytes(read + 1, quote + 1);
        if (input[read + 1 + length] !== QUOTE || this.depth === 0) break;
        if (isKey) addMember(write);
        else if (input[read + 1] === LETTER_D && input[read + 5] === COLON) break;
        output[write] = COMMA;
        output[quote] = QUOTE;
        read += length + 2;
        write = quote + length + 2;
        expected = isKey ? KEY_COLON : AFTER_VALUE;
        continue;
      }
      if (byte === COLON && expected === KEY_COLON) {
        output[write++] = COLON;
        expected = VALUE;
      } else if (byte === COMMA && expected === AFTER_VALUE) {
        this.values++;
        // A member brings its own comma.
        expected = isObject[this.depth] ? KEY : VALUE;
        if (expected === VALUE) output[write++] = COMMA;
      } else if ((byte === OPEN_OBJECT || byte === OPEN_ARRAY) && (expected & VALUE) !== 0 && this.depth < MAX_DEPTH) {
        this.values++;
        isObject[++this.depth] = byte === OPEN_OBJECT;
        if (byte === OPEN_OBJECT) write = openObject(write);
        else output[write++] = OPEN_ARRAY;
        expected = CLOSE | (byte === OPEN_OBJECT ? KEY : VALUE);
      } else if ((byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) && (expected & CLOSE) !== 0) {
        if (isObject[this.depth] !== (byte === CLOSE_OBJECT)) break;
        if (byte === CLOSE_ARRAY) output[write++] = CLOSE_ARRAY;
        else write = isInShortObject() ? closeObject(write) : this.closeLongObject(write);
        expected = AFTER_VALUE;
        if (--this.depth === 0) {
          read++;
          break;
        }
      } else if (IS_SPACE[byte] !== 1) {
        break;
      }
      read++;
    }
    cursor.read = read;
    cursor.write = write;
    this.expected = expected;
    return this.depth === 0 && expected === AFTER_VALUE ? COPIED : this.copyOtherToken();
  }

  private copyOtherToken(): workspace.Outcome {
    if (cursor.read === cursor.end) return CUT;
    const isString = input[cursor.read] === QUOTE;
    if (isString && (this.expected & KEY) !== 0) return this.copyKey();
    if ((this.expected & VALUE) === 0) return MALFORMED;
    if (!isString) {
      const outcome = copyScalar();
      if (outcome === COPIED) this.expected = AFTER_VALUE;
      return outcome;
    }
    cursor.read++;
    output[cursor.write++] = QUOTE;
    this.expected = REST_OF_STRING;
    this.url.startString();
    return this.restOfString();
  }

  /** All of it or none. */
  private copyKey(): workspace.Outcome {
    const { read, write } = cursor;
    output[write] = COMMA;
    output[write + 1] = QUOTE;
    cursor.read = read + 1;
    cursor.write = write + 2;
    const outcome = copyString(true);
    if (outcome === COPIED) {
      addMember(write);
      output[cursor.write++] = QUOTE;
      this.expected = KEY_COLON;
    } else {
      cursor.read = read;
      cursor.write = write;
    }
    return outcome;
  }

  private restOfString(): workspace.Outcome {
    const { read, write } = cursor;
    const outcome = copyString(false);
    if (outcome === MALFORMED) {
      cursor.read = read;
      return outcome;
    }
    this.url.add(output, write, cursor.write);
    this.holdsDataUrl ||= this.url.isDataUrl;
    if (outcome === CUT) return outcome;
    output[cursor.write++] = QUOTE;
    this.expected = AFTER_VALUE;
    return outcome;
  }

  /** Gives where to write next. */
  private closeLongObject(write: number): number {
    objects.handOver(this.text, write);
    this.text.closeObject();
    return 0;
  }
}
