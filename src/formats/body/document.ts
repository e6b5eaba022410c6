import type { Json } from "../json.js";
import { STRING } from "./json-text.js";
import { type KeysOf, keyOrder } from "./key-order.js";
import { parseJson } from "./parse-json.js";

export interface JsonDocument {
  root: Json;
  keysOf: KeysOf;
}

const STRING_OR_NOT_FINITE = new RegExp(`${STRING}|NaN|-?Infinity`, "gs");

/** Undefined if it is not JSON. */
export function parseDocument(body: string | Buffer): JsonDocument | undefined {
  const text = body.toString();
  return parsed(text) ?? parsed(text.trimStart().replace(STRING_OR_NOT_FINITE, madeStrict));
}

function parsed(text: string): JsonDocument | undefined {
  try {
    const root = parseJson(text);
    return { root, keysOf: keyOrder(text, root) };
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** Python writes NaN and Infinity, hand-built JSON has raw tabs and line breaks, and some servers accept both. */
function madeStrict(token: string): string {
  return token.startsWith('"') ? token.replace(/[^ -\uffff]/g, (raw) => JSON.stringify(raw).slice(1, -1)) : "null";
}
