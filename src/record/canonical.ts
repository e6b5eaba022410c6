import { type Json, jsonEqual } from "../formats/json.js";
import { storable } from "./text.js";

export const MAX_DEPTH = 256;
/** Printable ASCII but for the quote and the backslash: nothing to normalise or escape. */
const NOT_PLAIN = /[^ !#-[\]-~]/;

type Rewrite = (text: string) => string;

/** An object's keys, and each in canonical order with the text that goes before its value. */
interface Layout {
  keys: string[];
  rewrite: Rewrite | undefined;
  members: [key: string, prefix: string][];
}

const MAX_LAYOUTS = 128;
const MAX_LAYOUT_CHARACTERS = 4096;
/** By their first key. Questions, like their options, keep their keys and change their values. */
const recentLayouts = new Map<string | undefined, Layout>();

/**
 * RFC 8785, after every string and key is rewritten, made storable and put in NFC. States get the same form from their
 * bytes, in state-stream/. Throws a RangeError for a value that is nested too deep.
 */
export function canonicalJson(value: Json, rewrite?: Rewrite, depth = 0): string {
  if (typeof value === "string") return quoted(rewrite?.(value) ?? value);
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  if (depth >= MAX_DEPTH) throw new RangeError(`JSON nested more than ${MAX_DEPTH} deep`);
  let text = "";
  if (Array.isArray(value)) {
    for (const item of value) text += (text && ",") + canonicalJson(item, rewrite, depth + 1);
    return `[${text}]`;
  }
  for (const [key, prefix] of layoutOf(Object.keys(value), rewrite).members) {
    text += prefix + canonicalJson(value[key] as Json, rewrite, depth + 1);
  }
  return `{${text}}`;
}

function layoutOf(keys: string[], rewrite: Rewrite | undefined): Layout {
  const last = recentLayouts.get(keys[0]);
  if (last && last.rewrite === rewrite && jsonEqual(last.keys, keys)) return last;
  // Of keys that normalising made equal, the last stands.
  const keysByName = new Map(keys.map((key) => [normalised(rewrite?.(key) ?? key), key]));
  const names = [...keysByName.keys()].sort(compareText);
  const members = names.map((name, index): Layout["members"][0] => [
    keysByName.get(name) as string,
    `${index > 0 ? "," : ""}${quoted(name)}:`,
  ]);
  const layout = { keys, rewrite, members };
  if (recentLayouts.size >= MAX_LAYOUTS) recentLayouts.clear();
  if (keys.join().length <= MAX_LAYOUT_CHARACTERS) recentLayouts.set(keys[0], layout);
  return layout;
}

/** By UTF-16 code units, as RFC 8785 sorts keys. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

function normalised(text: string): string {
  return storable(text).normalize("NFC");
}

function quoted(text: string): string {
  return NOT_PLAIN.test(text) ? JSON.stringify(normalised(text)) : `"${text}"`;
}
