import { DataUrlCheck } from "../../formats/body/data-url.js";
import * as bytes from "../../formats/body/json-bytes.js";
import { MAX_DEPTH } from "../canonical.js";
import { keyAt, memberStarts, sortMembers } from "./members.js";
import type { OrderedHash } from "./ordered-hash.js";
import { copyScalar } from "./scalars.js";
import { copyString } from "./strings.js";
import * as workspace from "./workspace.js";

const { input, output, cursor, COPIED, CUT, MALFORMED } = workspace;
const { QUOTE, COMMA, COLON, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT, IS_SPACE } = bytes;

const MAX_VALUES = 500_000;

/** What the grammar allows next. */
const [VALUE, FIRST_ITEM, KEY, FIRST_KEY, KEY_COLON, SEPARATOR, REST_OF_STRING] = [0, 1, 2, 3, 4, 5, 6];

/** Why a run stopped. `unhashable`: the value is malformed, past a limit or holds an image. The cursor is at what is unread. */
type Stop = "ended" | "cut" | "unhashable";

interface Container {
  isObject: boolean;
  /** Its first entry in `memberStarts`. */
  firstMember: number;
  /** Some of its members have left the workspace. */
  isLong: boolean;
}

/** Turns one JSON value into its canonical text (see canonical.ts), a piece at a time and without building it. */
export class Canonicaliser {
  depth = 0;
  private expected = VALUE;
  private readonly containers: Container[] = [];
  private members = 0;
  private values = 0;
  private readonly url = new DataUrlCheck();

  constructor(private readonly hash: OrderedHash) {}

  get isInString(): boolean {
    return this.expected === REST_OF_STRING;
  }

  get hasEnded(): boolean {
    return this.expected === SEPARATOR && this.depth === 0;
  }

  /** Reads the piece in the workspace, and hands its canonical text to the hash. */
  run(): Stop {
    let stop = this.isInString ? this.stringValue() : undefined;
    while (stop === undefined) stop = this.hasEnded ? "ended" : this.token();
    if (stop === "ended" || stop === "cut") this.handOver();
    return stop;
  }

  private token(): Stop | undefined {
    let byte = input[cursor.read] as number;
    while (IS_SPACE[byte] === 1) byte = input[++cursor.read] as number;
    if (cursor.read === cursor.end) return "cut";
    switch (this.expected) {
      case SEPARATOR:
        return byte === COMMA ? this.comma() : this.close(byte);
      case KEY:
        return this.key(byte);
      case FIRST_KEY:
        return byte === CLOSE_OBJECT ? this.close(byte) : this.key(byte);
      case KEY_COLON:
        return byte === COLON ? this.pass(COLON, VALUE) : "unhashable";
      case FIRST_ITEM:
        return byte === CLOSE_ARRAY ? this.close(byte) : this.value(byte);
      default:
        return this.value(byte);
    }
  }

  private pass(byte: number, next: number): undefined {
    output[cursor.write++] = byte;
    return this.skip(next);
  }

  private skip(next: number): undefined {
    cursor.read++;
    this.expected = next;
    return undefined;
  }

  private comma(): Stop | undefined {
    if (++this.values > MAX_VALUES) return "unhashable";
    return (this.containers[this.depth - 1] as Container).isObject ? this.skip(KEY) : this.pass(COMMA, VALUE);
  }

  private key(byte: number): Stop | undefined {
    if (byte !== QUOTE) return "unhashable";
    const { read, write } = cursor;
    output[write] = COMMA;
    output[write + 1] = QUOTE;
    cursor.read = read + 1;
    cursor.write = write + 2;
    const outcome = copyString(true);
    if (outcome !== COPIED) {
      cursor.read = read;
      cursor.write = write;
      return outcome === CUT ? "cut" : "unhashable";
    }
    memberStarts[this.members++] = write;
    output[cursor.write++] = QUOTE;
    this.expected = KEY_COLON;
    return input[cursor.read] === COLON ? this.pass(COLON, VALUE) : undefined;
  }

  private value(byte: number): Stop | undefined {
    if (byte === QUOTE) {
      this.pass(QUOTE, REST_OF_STRING);
      this.url.startString();
      return this.stringValue();
    }
    if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) return this.open(byte === OPEN_OBJECT);
    const outcome = copyScalar();
    if (outcome !== COPIED) return outcome === CUT ? "cut" : "unhashable";
    this.expected = SEPARATOR;
    return undefined;
  }

  private stringValue(): Stop | undefined {
    const { read, write } = cursor;
    const outcome = copyString(false);
    if (outcome === MALFORMED) {
      cursor.read = read;
      return "unhashable";
    }
    if (outcome === COPIED) this.expected = SEPARATOR;
    this.url.add(output, write, cursor.write);
    if (this.url.isDataUrl) return "unhashable";
    if (outcome === CUT) return "cut";
    output[cursor.write++] = QUOTE;
    return undefined;
  }

  private open(isObject: boolean): Stop | undefined {
    if (this.depth === MAX_DEPTH || ++this.values > MAX_VALUES) return "unhashable";
    this.containers[this.depth] ??= { isObject, firstMember: 0, isLong: false };
    const container = this.containers[this.depth++] as Container;
    container.isObject = isObject;
    container.firstMember = this.members;
    container.isLong = false;
    // An object's brace takes the place of its first member's comma, once that is known.
    return isObject ? this.skip(FIRST_KEY) : this.pass(OPEN_ARRAY, FIRST_ITEM);
  }

  private close(byte: number): Stop | undefined {
    const { isObject, isLong, firstMember } = this.containers[this.depth - 1] as Container;
    if (byte !== (isObject ? CLOSE_OBJECT : CLOSE_ARRAY)) return "unhashable";
    if (isLong) {
      this.handOver();
      this.hash.closeObject();
      this.depth--;
      return this.skip(SEPARATOR);
    }
    if (isObject) {
      const count = this.members - firstMember;
      if (count > 1) cursor.write = sortMembers(firstMember, count, cursor.write);
      output[count > 0 ? (memberStarts[firstMember] as number) : cursor.write++] = OPEN_OBJECT;
      this.members = firstMember;
    }
    this.depth--;
    return this.pass(byte, SEPARATOR);
  }

  /** Empties the output into the hash. The open objects that have members in it become long ones. */
  private handOver(): void {
    let handed = 0;
    for (let level = 0; level < this.depth; level++) {
      const container = this.containers[level] as Container;
      const end = level + 1 < this.depth ? (this.containers[level + 1] as Container).firstMember : this.members;
      for (const start of memberStarts.subarray(container.firstMember, end)) {
        this.hash.append(output, handed, start);
        if (!container.isLong) this.hash.openObject();
        container.isLong = true;
        this.hash.openMember(keyAt(start));
        handed = start + 1;
      }
      container.firstMember = 0;
    }
    this.hash.append(output, handed, cursor.write);
    this.members = cursor.write = 0;
  }
}
