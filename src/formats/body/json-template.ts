import type { Json } from "../json.js";
import { type JsonDocument, parseDocument } from "./document.js";
import { IN_SCALAR, QUOTE } from "./json-bytes.js";
import { STRING } from "./json-text.js";
import { Skipper } from "./skipper.js";

/** A key with its colon, or else a string, a number or a literal. */
const KEY_OR_VALUE = new RegExp(String.raw`${STRING}(\s*:)?|-?\d[\d.eE+-]*|true|false|null`, "gs");
const POINT = 0x2e;
const ZERO = 0x30;
/** Up to here a decimal's digits and its power of ten are both exact, so one division rounds as a parser would. */
const MAX_EXACT_SCALE = 1e14;

/** One value of the template: where its text stands, and where the document holds it. */
interface Slot {
  start: number;
  end: number;
  original: Json;
  current: Json | undefined;
  holder: Record<string, Json>;
  key: string;
}

/**
 * Parses JSON that differs from an earlier text only in its values, by putting them into the earlier one's document.
 * For a reply with hundreds of keys, that is several times faster than making its objects anew.
 */
export class JsonTemplate {
  private constructor(
    private readonly template: Buffer,
    private readonly slots: Slot[],
    private readonly document: JsonDocument,
  ) {}

  /** The bytes must be ones that `parseDocument` reads. Undefined where it had to mend a string. */
  static of(bytes: Buffer): JsonTemplate | undefined {
    const slots: Slot[] = [];
    const numbered = bytes
      .toString("latin1")
      .replace(KEY_OR_VALUE, (text, colon: string | undefined, start: number) => {
        if (colon) return text;
        const end = start + text.length;
        const original = parsedValue(bytes, start, end) as Json;
        return String(slots.push({ start, end, original, current: undefined, holder: {}, key: "" }) - 1);
      });
    const document = parseDocument(Buffer.from(numbered, "latin1"));
    if (!document || typeof document.root !== "object" || slots.some(({ original }) => original === undefined))
      return undefined;
    for (const pending = [document.root]; pending.length > 0; ) {
      const holder = pending.pop() ?? {};
      for (const [key, value] of Object.entries(holder)) {
        if (typeof value === "number") Object.assign(slots[value] as Slot, { holder, key });
        else pending.push(value as typeof document.root);
      }
    }
    return new JsonTemplate(Buffer.from(bytes), slots, document);
  }

  /** The document holds good only until the next call. Undefined if more than values differs. */
  parse(bytes: Buffer): JsonDocument | undefined {
    const { template } = this;
    let inTemplate = 0;
    let at = 0;
    for (const slot of this.slots) {
      // The byte after a value shows that it has not grown.
      for (; inTemplate <= slot.end && template[inTemplate] === bytes[at]; inTemplate++) at++;
      if (inTemplate < slot.start) return undefined;
      let value: Json | undefined = slot.original;
      if (inTemplate <= slot.end) {
        const start = at - (inTemplate - slot.start);
        at = endOfValue(bytes, start);
        inTemplate = slot.end;
        value = parsedValue(bytes, start, at);
        if (value === undefined) return undefined;
      }
      if (!Object.is(value, slot.current)) slot.holder[slot.key] = slot.current = value;
    }
    return at <= bytes.length && template.compare(bytes, at, bytes.length, inTemplate) === 0
      ? this.document
      : undefined;
  }
}

function endOfValue(bytes: Buffer, start: number): number {
  // Of a string that is never closed, nothing is left to parse.
  if (bytes[start] === QUOTE) return Math.max(start, new Skipper().take(bytes, start));
  let at = start;
  while (at < bytes.length && IN_SCALAR[bytes[at] as number] === 1) at++;
  return at;
}

function parsedValue(bytes: Buffer, start: number, end: number): Json | undefined {
  // Nearly every value that changes is a probability: one digit, perhaps with decimals.
  let digits = (bytes[start] as number) - ZERO;
  let scale = 1;
  let isPlain = digits >= 0 && digits <= 9 && (end === start + 1 || (end > start + 2 && bytes[start + 1] === POINT));
  for (let at = start + 2; isPlain && at < end; at++) {
    const digit = (bytes[at] as number) - ZERO;
    digits = digits * 10 + digit;
    scale *= 10;
    isPlain = digit >= 0 && digit <= 9 && scale <= MAX_EXACT_SCALE;
  }
  if (isPlain) return digits / scale;
  try {
    return JSON.parse(bytes.toString("utf8", start, end));
  } catch {
    return undefined;
  }
}
