import type { Json } from "../json.js";
import { UnreadableBody, type UnrecordedReason } from "../unrecorded.js";
import { abridge } from "./abridge.js";
import { type KeysOf, keyOrder } from "./key-order.js";
import { parseJson } from "./parse-json.js";

export interface JsonDocument {
  root: Json;
  keysOf: KeysOf;
  /** A bulk member was left out, so the state cannot be hashed. */
  abridged: boolean;
  text: string;
}

export function parseDocument(
  whole: string,
  bulkFields: ReadonlySet<string>,
  ifInvalid: UnrecordedReason = "invalid_json",
): JsonDocument {
  const text = abridge(whole, bulkFields);
  let root: Json;
  try {
    root = parseJson(text);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    // The parser's own message quotes the body.
    throw new UnreadableBody(ifInvalid, "the body is not valid JSON");
  }
  return { root, text, keysOf: keyOrder(text, root), abridged: text.length !== whole.length };
}
