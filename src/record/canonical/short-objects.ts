/**
 * The objects that have been opened since the output was last emptied. Each writes its members, as `,"key":value`, to
 * the half of the output that its parent does not use, and moves them over in order when it closes.
 */

import * as bytes from "../../formats/body/json-bytes.js";
import { compareText } from "../text.js";
import type { OrderedText } from "./ordered-text.js";
import * as workspace from "./workspace.js";

const { output, outputWords, ROOM_BYTES } = workspace;
const { QUOTE, BACKSLASH, OPEN_OBJECT, CLOSE_OBJECT } = bytes;

export const MAX_DEPTH = 256;
/** From here on, the order of UTF-8 is not that of UTF-16, by which RFC 8785 sorts. */
const HIGH_LEAD_BYTE = 0xee;

/** How many objects are open, and how many members they have together. Level 0 is whatever lies around them. */
const open = { level: 0, members: 0 };
/** Where each level's text starts. It ends where that of the level two deeper starts, in the same half. */
const textStarts = new Int32Array(MAX_DEPTH + 3).fill(ROOM_BYTES, 1, 2);
/** Each level's first entry in `memberStarts`. */
const firstMembers = new Int32Array(MAX_DEPTH + 2);
const memberStarts = new Int32Array(bytes.PIECE_BYTES);
/** The records of a list have the same keys, so the order that suited a like object is tried before any sorting. */
const recentOrders: number[][] = Array(256).fill([]);

export function isInShortObject(): boolean {
  return open.level > 0;
}

/** Gives where to write its members. */
export function openObject(write: number): number {
  const level = ++open.level;
  firstMembers[level] = open.members;
  textStarts[level + 1] = write;
  return textStarts[level] as number;
}

export function addMember(start: number): void {
  memberStarts[open.members++] = start;
}

/** Gives where the object's text ends, in its parent's half. */
export function closeObject(end: number): number {
  const level = open.level--;
  const first = firstMembers[level] as number;
  const order = orderOf(first, open.members - first);
  memberStarts[open.members] = end;
  open.members = first;

  const start = textStarts[level + 1] as number;
  let write = order.length === 0 ? start + 1 : start;
  for (let index = 0; index < order.length; index++) {
    const member = first + (order[index] as number);
    write = move(memberStarts[member] as number, memberStarts[member + 1] as number, write);
  }
  // In place of the first member's comma.
  output[start] = OPEN_OBJECT;
  output[write] = CLOSE_OBJECT;
  return write + 1;
}

/** Empties the output into the text, where the objects that are still open go on as long ones. */
export function handOver(text: OrderedText, end: number): void {
  textStarts[open.level + 2] = end;
  firstMembers[open.level + 1] = open.members;
  for (let level = 0; level <= open.level; level++) {
    if (level > 0) text.openObject();
    let handed = textStarts[level] as number;
    for (let member = firstMembers[level] as number; member < (firstMembers[level + 1] as number); member++) {
      const start = memberStarts[member] as number;
      text.append(output, handed, start);
      text.openMember(keyAt(start));
      handed = start + 1;
    }
    text.append(output, handed, textStarts[level + 2] as number);
  }
  forgetObjects();
}

export function forgetObjects(): void {
  open.level = open.members = 0;
}

/** The places of `count` members, from `first` on, by their keys. Of equal keys the last stands. */
function orderOf(first: number, count: number): number[] {
  let slot = 0;
  for (let member = first; member < first + count; member++) {
    slot = (slot * 31 + (output[(memberStarts[member] as number) + 2] as number)) & 0xff;
  }
  const recent = recentOrders[slot] as number[];
  if (recent.length === count && ascends(first, recent)) return recent;
  const order = sorted(first, count);
  if (order.length === count) recentOrders[slot] = order;
  return order;
}

function ascends(first: number, order: number[]): boolean {
  for (let index = 1; index < order.length; index++) {
    if (compareKeys(first + (order[index - 1] as number), first + (order[index] as number)) >= 0) return false;
  }
  return true;
}

function sorted(first: number, count: number): number[] {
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
    if (x === y && x !== QUOTE && x !== BACKSLASH) continue;
    if (x === BACKSLASH || y === BACKSLASH || x >= HIGH_LEAD_BYTE) return compareText(keyAt(a), keyAt(b));
    // The end of a key sorts before every character.
    return (x === QUOTE ? 0 : x) - (y === QUOTE ? 0 : y);
  }
}

function keyAt(memberStart: number): string {
  let end = memberStart + 2;
  while (output[end] !== QUOTE) end += output[end] === BACKSLASH ? 2 : 1;
  const key = output.toString("utf8", memberStart + 2, end);
  return key.includes("\\") ? JSON.parse(`"${key}"`) : key;
}

/** Gives the end of the copy, and may spoil three bytes after it. A call to `copyWithin` costs more than a short loop. */
function move(start: number, end: number, target: number): number {
  const shift = target - start;
  if (end - start > 128) output.copyWithin(target, start, end);
  else
    for (let at = start; at < end; at += 4)
      outputWords.setInt32((at + shift) | 0, outputWords.getInt32(at, true), true);
  return end + shift;
}
