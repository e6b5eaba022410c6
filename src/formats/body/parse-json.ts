import { isObject, type Json, someWithin } from "../json.js";
import { replaceKeys } from "./json-text.js";

/**
 * `JSON.parse`, clear of V8's bug 521080746 in Node 24 and later: once it has seen a key with a backslash, it can give
 * that key in place of another that is written with an escape. So a result that has no such key is right.
 */
export function parseJson(text: string): Json {
  const root: Json = JSON.parse(text);
  return text.includes("\\") && someWithin(root, hasBackslashKey) ? parseKeysApart(text) : root;
}

function hasBackslashKey(value: Json): boolean {
  return isObject(value) && Object.keys(value).some((key) => key.includes("\\"));
}

/** Parses valid JSON with a number in place of each key, and then puts the keys back. */
function parseKeysApart(text: string): Json {
  const keys: string[] = [];
  const numbered = replaceKeys(text, (quoted) => `"#${keys.push(JSON.parse(quoted)) - 1}"`);
  return JSON.parse(numbered, (_, value: Json) =>
    isObject(value)
      ? Object.fromEntries(Object.entries(value).map(([number, item]) => [keys[Number(number.slice(1))], item]))
      : value,
  );
}
