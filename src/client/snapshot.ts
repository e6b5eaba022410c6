import type { Exchange } from "./types.js";

/** decilog reads any data URL as an image, so the bytes need not travel. */
const IMAGE = "data:application/octet-stream;base64,";

/** JSON text, which later changes to the value cannot reach. */
export function snapshot(value: unknown): string {
  return JSON.stringify(value ?? null, function (this: Record<string, unknown>, key, item: unknown) {
    if (typeof item === "bigint") return item.toString();
    // `item` is what `toJSON` gave, and a Buffer has one.
    return typeof item === "object" && isBinary(this[key]) ? IMAGE : item;
  });
}

function isBinary(value: unknown): boolean {
  return (
    value instanceof Uint8Array ||
    value instanceof Uint8ClampedArray ||
    value instanceof ArrayBuffer ||
    value instanceof Blob
  );
}

interface Shapes {
  request?: Shapes;
  questions?: object;
  decisions?: object;
  answers?: object;
}

/** How many questions a request asks, or `undefined` when it leaves them to a preset. */
export function countAsked(format: Exchange["format"], body: Exchange["request"]): number | undefined {
  if (format === "chat") return 0;
  const request = parsed(body);
  const bare = (format === "reax" && request.request) || request;
  const questions = format === "iryx" ? bare.decisions : bare.questions;
  return questions ? countMembers(questions) : undefined;
}

export function countAnswered(body: Exchange["response"]): number {
  const response = parsed(body);
  return countMembers(response.answers ?? response);
}

function parsed(body: object | string): Shapes {
  return typeof body === "string" ? JSON.parse(body) : body;
}

function countMembers(members: object): number {
  return Object.values(members).filter((member) => member !== undefined).length;
}
