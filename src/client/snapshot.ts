import { resultIn } from "../formats/dialects/cloudflare.js";
import { areBareAnswers } from "../formats/dialects/systemone.js";
import type { Json, JsonObject } from "../formats/json.js";
import { answerCount, readDecisionRequest } from "../formats/recognise.js";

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

/** How many questions a request lists, as decilog will read it. Undefined when it leaves them to a preset. */
export function countAsked(request: Json): number | undefined {
  return readDecisionRequest(parsed(request), Object.keys)?.[1].questions?.length;
}

export function countAnswered(format: string, response: Json): number {
  const body = parsed(response);
  return answerCount(format === "systemone" && areBareAnswers(body) ? { answers: body } : resultIn(body)) ?? 0;
}

function parsed(body: Json): JsonObject {
  return Object(typeof body === "string" ? JSON.parse(body) : body);
}
