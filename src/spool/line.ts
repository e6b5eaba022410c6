import { crc32 } from "node:zlib";
import { hex16 } from "../record/ids.js";

/** The lines of a segment. docs/spool-format.md describes them. */

const CHECKSUM_DIGITS = 8;
const DEFINITION = "q";

export interface SegmentContents {
  records: string[];
  definitions: string[];
  damagedLines: number;
  /** The decisions on the damaged lines, as far as those still tell. */
  lostDecisions: number;
}

export function recordLine(json: string, decisions: number): string {
  return line(`${decisions} ${json}`);
}

export function definitionLine(questionId: string, definitionJson: string): string {
  return line(`${DEFINITION} {"question_id":"${questionId}","definition":${definitionJson}}`);
}

/** Each line has its own line break at both ends, so one damaged break costs one line and not two. */
function line(content: string): string {
  const checksum = crc32(content);
  return `\n${hex16(checksum >>> 16)}${hex16(checksum & 0xffff)} ${content}\n`;
}

export function readLines(text: string): SegmentContents {
  const contents: SegmentContents = { records: [], definitions: [], damagedLines: 0, lostDecisions: 0 };
  for (const whole of text.split("\n")) {
    if (whole === "") continue;
    const content = whole.slice(CHECKSUM_DIGITS + 1);
    if (content !== "" && crc32(content) === Number(`0x${whole.slice(0, CHECKSUM_DIGITS)}`)) {
      const list = content.startsWith(DEFINITION) ? contents.definitions : contents.records;
      list.push(content.slice(content.indexOf(" ") + 1));
    } else {
      contents.damagedLines++;
      contents.lostDecisions += decisionsOnDamaged(whole);
    }
  }
  return contents;
}

function decisionsOnDamaged(text: string): number {
  const counts = [...text.matchAll(/ (\d{1,5}) \{"request_id"/g)].map((match) => Math.max(1, Number(match[1])));
  if (counts.length > 0) return counts.reduce((total, count) => total + count);
  return text.includes(` ${DEFINITION} {"question_id"`) ? 0 : 1;
}
