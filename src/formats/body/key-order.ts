import { isObject, type Json, type JsonObject, member } from "../json.js";
import { CLOSE_ARRAY, CLOSE_OBJECT, COMMA, closingQuote, OPEN_ARRAY, OPEN_OBJECT, QUOTE } from "./json-bytes.js";

/** An object's keys in the order of the JSON text. */
export type KeysOf = (object: JsonObject) => string[];

/** `JSON.parse` moves integer-like keys to the front. Only an object that has one costs a scan of the text. */
export function keyOrder(text: string, root: Json): KeysOf {
  let scanned: Map<JsonObject, string[]> | undefined;
  return (object) => {
    const keys = Object.keys(object);
    if (!startsWithDigit(keys[0])) return keys;
    scanned ??= scanKeys(text, root);
    return [...new Set(scanned.get(object))];
  };
}

function startsWithDigit(key: string | undefined): boolean {
  return key !== undefined && key >= "0" && key < ":";
}

interface Container {
  /** What the parser made of it. Under a repeated key that is the last value, whose own scan comes later and wins. */
  value: Json | undefined;
  /** Absent for an array. */
  keys?: string[];
  index: number;
}

/** Walks valid JSON text and its parsed value side by side. */
function scanKeys(text: string, root: Json): Map<JsonObject, string[]> {
  const found = new Map<JsonObject, string[]>();
  const parents: Container[] = [];
  let current: Container = { value: [root], index: 0 };
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      const end = closingQuote(text, at);
      if (current.keys?.length === current.index) {
        const key = text.slice(at + 1, end);
        current.keys.push(key.includes("\\") ? JSON.parse(`"${key}"`) : key);
      }
      at = end;
    } else if (code === COMMA) {
      current.index++;
    } else if (code === OPEN_OBJECT || code === OPEN_ARRAY) {
      parents.push(current);
      current = { value: childOf(current), keys: code === OPEN_OBJECT ? [] : undefined, index: 0 };
    } else if (code === CLOSE_OBJECT || code === CLOSE_ARRAY) {
      if (isObject(current.value) && current.keys?.some(startsWithDigit)) found.set(current.value, current.keys);
      current = parents.pop() as Container;
    }
  }
  return found;
}

function childOf({ value, keys, index }: Container): Json | undefined {
  if (keys) return member(value, keys[index] as string);
  return Array.isArray(value) ? value[index] : undefined;
}
