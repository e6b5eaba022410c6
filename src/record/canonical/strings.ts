import * as bytes from "../../formats/body/json-bytes.js";
import * as nfc from "./nfc.js";
import * as utf8 from "./utf8.js";
import * as workspace from "./workspace.js";

// An imported name is looked up at each use, which these loops cannot afford.
const { input, output, inputWords, outputWords, cursor, COPIED, CUT, MALFORMED } = workspace;
const { BACKSLASH, QUOTE } = bytes;
const { kindOf, knownKinds, MARK, STABLE } = nfc;
const { decodeUtf8, encodeUtf8, utf8Length } = utf8;

const REPLACEMENT = 0xfffd;
const LETTER_U = 0x75;
const SLASH = 0x2f;
const SPACE = 0x20;
/** A surrogate pair, escaped. */
const LONGEST_CHARACTER_BYTES = 12;

const SHORT_ESCAPES = new Uint8Array(256);
for (const letter of Buffer.from('"\\bfnrt')) SHORT_ESCAPES[letter] = 1;

const HEX_DIGITS = Int8Array.from({ length: 256 }, (_, byte) => {
  const digit = Number.parseInt(String.fromCharCode(byte), 16);
  return Number.isNaN(digit) ? -1 : digit;
});

const ASCII_SPELLINGS = Array.from({ length: 128 }, (_, code) =>
  Buffer.from(JSON.stringify(String.fromCharCode(code || REPLACEMENT)).slice(1, -1)),
);

/** Counts the bytes before a control character, a quote, a backslash or one that is not ASCII. It copies that one too. */
export function copyPlainBytes(read: number, write: number): number {
  for (let length = 0; ; length = (length + 4) | 0) {
    const word = inputWords.getInt32((read + length) | 0, true);
    outputWords.setInt32((write + length) | 0, word, true);
    const special = (((word ^ 0x02020202) - 0x21212121) | ((word ^ 0x5c5c5c5c) - 0x01010101) | word) & 0x80808080;
    if (special !== 0) return length + ((31 - Math.clz32(special & -special)) >> 3);
  }
}

/**
 * Copies a string's content from the cursor, canonically: storable, in NFC, and escaped as RFC 8785 says. The closing
 * quote is read but not written. If the input ends first, what the next piece could still change is left unread,
 * and of a key that is all of it.
 */
export function copyString(isKey: boolean): workspace.Outcome {
  let { read, write } = cursor;
  const start = write;
  let escapeEnd = start;
  let markEnd = -1;
  let isNormal = true;

  for (;;) {
    let byte = input[read] as number;
    if (byte < 0x80) {
      const plainBytes = copyPlainBytes(read, write);
      read += plainBytes;
      write += plainBytes;
      byte = input[read] as number;
      if (byte === QUOTE) break;
      if (byte === BACKSLASH && SHORT_ESCAPES[input[read + 1] as number] === 1) {
        output[write + 1] = input[read + 1] as number;
        read += 2;
        escapeEnd = write += 2;
        continue;
      }
    }
    const after = byte < 0x80 ? afterStableEscapes(read, write) : afterStableCharacters(read, write);
    if (after > read) {
      read = after;
      write = cursor.write;
      continue;
    }
    if (read + LONGEST_CHARACTER_BYTES > cursor.end && mayBeCut(read)) {
      return isKey ? CUT : stopShort(read, start, escapeEnd, write, isNormal);
    }

    let codePoint: number;
    if (byte >= 0x80) {
      const word = inputWords.getInt32(read, true);
      codePoint = decodeUtf8(word);
      // Decoding in `normalise` replaces a byte that is not UTF-8.
      const length = codePoint < 0 ? 1 : utf8Length(codePoint);
      outputWords.setInt32(write, word, true);
      read += length;
      write += length;
      if (codePoint < 0) {
        isNormal = false;
        continue;
      }
    } else {
      cursor.read = read;
      codePoint = readEscaped();
      if (codePoint < 0) return MALFORMED;
      read = cursor.read;
      if (codePoint < 0x80) {
        const spelling = ASCII_SPELLINGS[codePoint] as Buffer;
        for (let index = 0; index < spelling.length; index++) output[write++] = spelling[index] as number;
        if (spelling.length > 1) escapeEnd = write;
        continue;
      }
      outputWords.setInt32(write, encodeUtf8(codePoint), true);
      write += utf8Length(codePoint);
    }
    const kind = kindOf(codePoint);
    if (kind === STABLE) continue;
    if (kind !== MARK || markEnd === write - utf8Length(codePoint)) isNormal = false;
    markEnd = write;
  }

  cursor.read = read + 1;
  cursor.write = isNormal ? write : normalise(start, write);
  return COPIED;
}

/** Most text that is not ASCII needs only to be copied. Gives where that stops, and moves the cursor's `write`. */
function afterStableCharacters(start: number, writeStart: number): number {
  const shift = writeStart - start;
  let at = start;
  for (;;) {
    const word = inputWords.getInt32(at, true);
    outputWords.setInt32((at + shift) | 0, word, true);
    if ((word & 0xff) === SPACE) {
      at = (at + 1) | 0;
      continue;
    }
    const codePoint = decodeUtf8(word);
    if (codePoint < 0 || knownKinds[codePoint] !== STABLE) break;
    at = (at + utf8Length(codePoint)) | 0;
  }
  cursor.write = at + shift;
  return at;
}

/** Likewise where each such character is written as `\uXXXX`, as Python does by default. */
function afterStableEscapes(start: number, writeStart: number): number {
  let at = start;
  let write = writeStart;
  for (let unit = escapedUnit(at); unit >= 0x80 && knownKinds[unit] === STABLE; unit = escapedUnit(at)) {
    outputWords.setInt32(write, encodeUtf8(unit), true);
    write = (write + utf8Length(unit)) | 0;
    at = (at + 6) | 0;
  }
  cursor.write = write;
  return at;
}

/** No character holds a raw quote, so one that has a quote after it is whole. */
function mayBeCut(read: number): boolean {
  return !input.subarray(read, cursor.end).includes(QUOTE);
}

/** The last character may yet compose with the next, so it goes back to the input: canonical text is JSON too. */
function stopShort(read: number, start: number, escapeEnd: number, write: number, isNormal: boolean): typeof CUT {
  let cut = write;
  while (cut > escapeEnd && !startsStableCharacter(--cut, write));
  // The piece is done with, so what is unread can move to the front.
  input.copyWithin(write - cut, read, cursor.end);
  cursor.end += output.copy(input, 0, cut, write) - read;
  cursor.read = 0;
  cursor.write = isNormal ? cut : normalise(start, cut);
  return CUT;
}

function startsStableCharacter(at: number, end: number): boolean {
  if (((output[at] as number) & 0xc0) === 0x80) return false;
  return kindOf(output.toString("utf8", at, Math.min(at + 4, end)).codePointAt(0) as number) === STABLE;
}

/** Gives the new end. Escapes are undone first, or the `n` of `\n` would take an accent. */
function normalise(start: number, end: number): number {
  let text = output.toString("utf8", start, end);
  if (text.normalize() !== text) text = JSON.stringify(JSON.parse(`"${text}"`).normalize()).slice(1, -1);
  return start + output.write(text, start);
}

/** Reads an escape, or a raw control character as lenient parsers do. Negative if it is malformed. */
function readEscaped(): number {
  const at = cursor.read;
  if (input[at] !== BACKSLASH) return input[cursor.read++] as number;
  if (input[at + 1] === SLASH) {
    cursor.read += 2;
    return SLASH;
  }
  const unit = escapedUnit(at);
  cursor.read += 6;
  if (unit < 0xd800 || unit > 0xdfff) return unit;
  const low = unit < 0xdc00 ? escapedUnit(at + 6) : -1;
  if (low < 0xdc00 || low > 0xdfff) return REPLACEMENT;
  cursor.read += 6;
  return 0x10000 + ((unit - 0xd800) << 10) + (low - 0xdc00);
}

function escapedUnit(at: number): number {
  if (input[at] !== BACKSLASH || input[at + 1] !== LETTER_U) return -1;
  return (hexAt(at + 2) << 12) | (hexAt(at + 3) << 8) | (hexAt(at + 4) << 4) | hexAt(at + 5);
}

function hexAt(at: number): number {
  return HEX_DIGITS[input[at] as number] as number;
}
