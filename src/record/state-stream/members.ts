import * as bytes from "../../formats/body/json-bytes.js";
import { compareText } from "../canonical.js";
import * as workspace from "./workspace.js";

const { output, outputWords } = workspace;
const { QUOTE, BACKSLASH } = bytes;

/** From here on, the order of UTF-8 is not that of UTF-16, by which RFC 8785 sorts. */
const HIGH_LEAD_BYTE = 0xee;

/** Where in the output each member of the open objects starts. A member is written as `,"key":value`. */
export const memberStarts = new Int32Array(bytes.PIECE_BYTES);

/** The records of a list have the same keys, so the order that suited a like object is tried before any sorting. */
const recentOrders: number[][] = Array(256).fill([]);

/** Sorts the last `count` members, from `first` on, in place. Of equal keys the last stands. Gives their new end. */
export function sortMembers(first: number, count: number, end: number): number {
  const start = memberStarts[first] as number;
  const slot = (count * 61 + (output[start + 2] as number) * 7 + (output[start + 3] as number)) & 0xff;
  let order = recentOrders[slot] as number[];
  if (order.length !== count || !ascends(first, order)) {
    order = orderOf(first, count);
    if (order.length === count) recentOrders[slot] = order;
  }

  memberStarts[first + count] = end;
  let sortedEnd = end;
  for (let index = 0; index < order.length; index++) {
    const member = first + (order[index] as number);
    sortedEnd = move(memberStarts[member] as number, memberStarts[member + 1] as number, sortedEnd);
  }
  return move(end, sortedEnd, start);
}

export function keyAt(memberStart: number): string {
  let end = memberStart + 2;
  while (output[end] !== QUOTE) end += output[end] === BACKSLASH ? 2 : 1;
  const key = output.toString("utf8", memberStart + 2, end);
  return key.includes("\\") ? JSON.parse(`"${key}"`) : key;
}

function ascends(first: number, order: number[]): boolean {
  for (let index = 1; index < order.length; index++) {
    if (compareKeys(first + (order[index - 1] as number), first + (order[index] as number)) >= 0) return false;
  }
  return true;
}

function orderOf(first: number, count: number): number[] {
  const order: number[] = [];
  for (let index = 0; index < count; index++) order.push(index);
  order.sort((a, b) => compareKeys(first + a, first + b));
  return order.filter(
    (member, at) => at === count - 1 || compareKeys(first + member, first + (order[at + 1] as number)),
  );
}

function compareKeys(memberA: number, memberB: number): number {
  const a = memberStarts[memberA] as number;
  const b = memberStarts[memberB] as number;
  for (let offset = 2; ; offset++) {
    const x = output[a + offset] as number;
    const y = output[b + offset] as number;
    if (
      x === BACKSLASH &&
      y === BACKSLASH &&
      output[a + offset + 1] === BACKSLASH &&
      output[b + offset + 1] === BACKSLASH
    ) {
      offset++;
      continue;
    }
    if (x === BACKSLASH || y === BACKSLASH || (x >= HIGH_LEAD_BYTE && x !== y)) return compareText(keyAt(a), keyAt(b));
    if (x === QUOTE) return y === QUOTE ? 0 : -1;
    if (x !== y) return y === QUOTE ? 1 : x - y;
  }
}

/** Gives the end of the copy, and may spoil three bytes after it. A call to `copyWithin` costs more than a short loop. */
function move(start: number, end: number, target: number): number {
  if (end - start > 128) output.copyWithin(target, start, end);
  else
    for (let at = 0; at < end - start; at += 4)
      outputWords.setInt32(target + at, outputWords.getInt32(start + at, true), true);
  return target + end - start;
}
