import * as bytes from "../../formats/body/json-bytes.js";
import { isShortest } from "./shortest.js";
import * as workspace from "./workspace.js";

const { input, output, inputWords, outputWords, cursor, COPIED, CUT, MALFORMED } = workspace;
const { IN_SCALAR } = bytes;

const [MINUS, POINT, ZERO, LETTER_E] = [0x2d, 0x2e, 0x30, 0x65];
const [TRUE, NULL, FALS] = ["true", "null", "fals"].map((word) => Buffer.from(word).readInt32LE());
/** A decimal of so few digits is already the shortest spelling of its double. */
const EXACT_CHARACTERS = 15;
/** Below 0.000001 the canonical form has an exponent. */
const TINY = Buffer.from("0000").readInt32LE();

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
/** As Python writes them. They become null, as they do when JavaScript writes them. */
const NOT_FINITE = /^(NaN|-?Infinity)$/;

/** Copies a number, `true`, `false` or `null` from the cursor, canonically. */
export function copyScalar(): workspace.Outcome {
  const start = cursor.read;
  let length = copyLiteral(start);
  if (length === 0) length = copyPlainNumber(start);
  if (length > 0) return COPIED;

  let end = start;
  while (end < cursor.end && IN_SCALAR[input[end] as number] === 1) end++;
  if (end === cursor.end) return CUT;
  const text = input.toString("latin1", start, end);
  const value = Number(text);
  const canonical = Number.isFinite(value) ? String(value) : "null";
  if (canonical !== text && !NUMBER.test(text) && !NOT_FINITE.test(text)) return MALFORMED;
  for (let at = 0; at < canonical.length; at++) output[cursor.write++] = canonical.charCodeAt(at);
  cursor.read = end;
  return COPIED;
}

function copyLiteral(start: number): number {
  const word = inputWords.getInt32(start, true);
  const length = word === TRUE || word === NULL ? 4 : word === FALS && input[start + 4] === LETTER_E ? 5 : 0;
  if (length === 0) return 0;
  outputWords.setInt32(cursor.write, word, true);
  output[cursor.write + 4] = LETTER_E;
  cursor.read += length;
  cursor.write += length;
  return length;
}

/** Copies a number that needs no more than its trailing zeros cut. Gives 0 for any other. */
function copyPlainNumber(start: number): number {
  const digits = input[start] === MINUS ? start + 1 : start;
  const point = afterDigits(digits);
  const end = input[point] === POINT ? afterDigits(point + 1) : point;
  if (point === digits || end === point + 1) return 0;
  if (end === cursor.end || IN_SCALAR[input[end] as number] === 1) return 0;

  let kept = end;
  while (kept > point && (input[kept - 1] === ZERO || input[kept - 1] === POINT)) kept--;
  if (input[digits] === ZERO) {
    const isNegativeZero = kept === point && digits > start;
    if (point > digits + 1 || isNegativeZero || (kept > point && inputWords.getInt32(point + 1, true) === TINY))
      return 0;
  }
  if (kept - digits > EXACT_CHARACTERS && !(kept > point && isShortest(input, digits, point, kept))) return 0;
  const length = kept - start;
  for (let at = 0; at < length; at += 4) {
    outputWords.setInt32(cursor.write + at, inputWords.getInt32(start + at, true), true);
  }
  cursor.read = end;
  cursor.write += length;
  return length;
}

function afterDigits(start: number): number {
  let at = start;
  while (((input[at] as number) ^ ZERO) < 10) at++;
  return at;
}
