import { crc32 } from "node:zlib";
import { definitionJson, type IdentifiedQuestion } from "../record/definition.js";
import { writeHex } from "../record/hex.js";
import { RecordArray } from "./record-array.js";

/** The lines of a segment. docs/spool-format.md describes them. */

const CHECKSUM_DIGITS = 8;
const DEFINITION = "q";
const LINE_FEED = 0x0a;
const SPACE = 0x20;
/** Two line feeds, the checksum and its space. */
const FRAME_BYTES = CHECKSUM_DIGITS + 3;
const MAX_BYTES_A_CHARACTER = 3;

export interface SegmentContents {
  records: RecordArray;
  definitions: string[];
  damagedLines: number;
  /** The decisions on the damaged lines, as far as those still tell. */
  lostDecisions: number;
}

export function recordContent(json: string, decisions: number): string {
  return `${decisions} ${json}`;
}

export function definitionContent(question: IdentifiedQuestion): string {
  return `${DEFINITION} ${definitionJson(question)}`;
}

/**
 * Each line has its own line feed at both ends, so one damaged feed costs one line and not two.
 * The result is a part of `scratch` where that is sure to be large enough.
 */
export function encodeLines(contents: readonly string[], scratch?: Buffer): Buffer {
  const most = contents.reduce((total, content) => total + FRAME_BYTES + content.length * MAX_BYTES_A_CHARACTER, 0);
  const bytes = scratch && most <= scratch.length ? scratch : Buffer.allocUnsafe(most);
  let length = 0;
  for (const content of contents) {
    const start = length + CHECKSUM_DIGITS + 2;
    const end = start + bytes.write(content, start);
    bytes[length] = bytes[end] = LINE_FEED;
    writeHex(bytes, length + 1, CHECKSUM_DIGITS, crc32(bytes.subarray(start, end)));
    bytes[start - 1] = SPACE;
    length = end + 1;
  }
  return bytes.subarray(0, length);
}

/** Overwrites `bytes`, which then hold the records. */
export function readLines(bytes: Buffer): SegmentContents {
  const records = new RecordArray(bytes);
  const contents: SegmentContents = { records, definitions: [], damagedLines: 0, lostDecisions: 0 };
  for (let start = 0, end = 0; start < bytes.length; start = end + 1) {
    end = bytes[start] === LINE_FEED ? start : bytes.indexOf(LINE_FEED, start);
    if (end === start) continue;
    if (end === -1) end = bytes.length;
    const content = bytes.subarray(start + CHECKSUM_DIGITS + 1, end);
    const checksum = Number(`0x${bytes.toString("latin1", start, start + CHECKSUM_DIGITS)}`);
    if (content.length > 0 && crc32(content) === checksum) {
      const jsonStart = end - content.length + content.indexOf(SPACE) + 1;
      if (content[0] !== DEFINITION.charCodeAt(0)) records.gather(jsonStart, end);
      else contents.definitions.push(bytes.toString("utf8", jsonStart, end));
    } else {
      contents.damagedLines++;
      contents.lostDecisions += decisionsOnDamaged(bytes.toString("utf8", start, end));
    }
  }
  return contents;
}

function decisionsOnDamaged(text: string): number {
  const counts = [...text.matchAll(/ (\d{1,5}) \{"request_id"/g)].map((match) => Math.max(1, Number(match[1])));
  if (counts.length > 0) return counts.reduce((total, count) => total + count);
  return text.includes(` ${DEFINITION} {"question_id"`) ? 0 : 1;
}
