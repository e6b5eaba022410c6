import { randomInt } from "node:crypto";
import { writeHex } from "./hex.js";

/** The last 16 bits of an id number the decisions of its call, from 1. */
export const MAX_QUESTIONS = 0xffff;

const VARIANT = 0x8000;
const REQUEST_ID = /^[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{8}0000$/;

const minted = Buffer.from("00000000-0000-7000-8000-000000000000");
let list = Buffer.alloc(0);
let lastMs = 0;
let sequence = 0;

/** A UUIDv7 of this millisecond whose last 16 bits are zero. Within one, ids rise (RFC 9562 section 6.2, method 1). */
export function mintRequestId(ms: number): string {
  // A random start keeps replicas apart, and leaves room for 2,048 calls before the order is lost.
  sequence = ms === lastMs ? (sequence + 1) & 0xfff : randomInt(0x800);
  lastMs = ms;
  const random = randomInt(2 ** 46);
  writeHex(minted, 0, 8, ms / 2 ** 16);
  writeHex(minted, 9, 4, ms);
  writeHex(minted, 15, 3, sequence);
  writeHex(minted, 19, 4, VARIANT | (random / 2 ** 32));
  writeHex(minted, 24, 8, random);
  return minted.toString("latin1");
}

export function decisionId(requestId: string, position: number): string {
  return requestId.slice(0, 32) + (position + 1).toString(16).padStart(4, "0");
}

/** The ids of a call's first decisions, with commas between them. */
export function decisionIdList(requestId: string, count: number): string {
  const stride = requestId.length + 1;
  if (list.length < count * stride) list = Buffer.allocUnsafeSlow(count * stride);
  list.fill(`${requestId},`, 0, count * stride, "latin1");
  for (let position = 0; position < count; position++) writeHex(list, position * stride + 32, 4, position + 1);
  return list.toString("latin1", 0, count * stride - 1);
}

export function isRequestId(text: string): boolean {
  return REQUEST_ID.test(text);
}

export function millisecondOf(id: string): number {
  return Number.parseInt(id.slice(0, 8) + id.slice(9, 13), 16);
}
