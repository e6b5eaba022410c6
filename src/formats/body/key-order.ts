import { isObject, type Json, type JsonObject } from "../json.js";
import { replaceKeys } from "./json-text.js";
import { parseJson } from "./parse-json.js";

/** An object's keys in the order of the JSON text. */
export type KeysOf = (object: JsonObject) => string[];

/** `JSON.parse` moves integer-like keys to the front. Only an object that has one costs a second parse of the text. */
export function keyOrder(text: string, root: Json): KeysOf {
  let orders: Map<Json, string[]> | undefined;
  return (object) => {
    const keys = Object.keys(object);
    if (!/^\d/.test(keys[0] ?? "")) return keys;
    orders ??= ordersIn(text, root);
    return orders.get(object) ?? keys;
  };
}

/** A key with a mark before it keeps its place. So this parses such a twin, and walks the two side by side. */
function ordersIn(text: string, root: Json): Map<Json, string[]> {
  const orders = new Map<Json, string[]>();
  const pairs: [value: Json, twin: Json][] = [[root, parseJson(replaceKeys(text, (key) => `"#${key.slice(1)}`))]];
  for (const [value, twin] of pairs) {
    if (typeof twin !== "object" || twin === null) continue;
    const keys = Object.keys(twin).map((key) => (isObject(twin) ? key.slice(1) : key));
    orders.set(value, keys);
    Object.values(twin).forEach((item, index) => {
      if (typeof item === "object") pairs.push([(value as JsonObject)[keys[index] as string] as Json, item]);
    });
  }
  return orders;
}
