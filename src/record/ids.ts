import { randomInt, randomUUID } from "node:crypto";

/** The last 16 bits of an id number the decisions of its call, from 1. */
export const MAX_QUESTIONS = 0xffff;

const REQUEST_ID = /^[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{8}0000$/;

let lastMs = 0;
let sequence = 0;

/** A UUIDv7 of this millisecond whose last 16 bits are zero. Within one, ids rise (RFC 9562 section 6.2, method 1). */
export function mintRequestId(ms: number): string {
  // A random start keeps replicas apart, and leaves room for 2,048 calls before the order is lost.
  sequence = ms === lastMs ? (sequence + 1) & 0xfff : randomInt(0x800);
  lastMs = ms;
  const time = `${hex16(Math.floor(ms / 0x1_0000_0000))}${hex16((ms / 0x1_0000) & 0xffff)}-${hex16(ms & 0xffff)}`;
  // A version 4 id has the same variant bits in the same place.
  return `${time}-${hex16(0x7000 | sequence)}${randomUUID().slice(18, 32)}0000`;
}

export function decisionId(requestId: string, position: number): string {
  return requestId.slice(0, 32) + hex16(position + 1);
}

export function isRequestId(text: string): boolean {
  return REQUEST_ID.test(text);
}

export function millisecondOf(id: string): number {
  return Number.parseInt(id.slice(0, 8) + id.slice(9, 13), 16);
}

const HEX_BYTES = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));

/** Four hex digits, several times faster than `toString(16)`. */
export function hex16(value: number): string {
  return `${HEX_BYTES[value >> 8]}${HEX_BYTES[value & 0xff]}`;
}
