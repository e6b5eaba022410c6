import type { Json } from "../formats/json.js";
import { storable } from "./text.js";

export const MAX_DEPTH = 256;
/** Printable ASCII but for the quote and the backslash: nothing to normalise or escape. */
const NOT_PLAIN = /[^ !#-[\]-~]/;

type Rewrite = (text: string) => string;

/**
 * RFC 8785, after every string and key is rewritten, made storable and put in NFC. States get the same form from their
 * bytes, in state-stream/. Throws a RangeError for a value that is nested too deep.
 */
export function canonicalJson(value: Json, rewrite: Rewrite = (text) => text, depth = 0): string {
  if (typeof value === "string") return quoted(normalised(rewrite(value)));
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  if (depth >= MAX_DEPTH) throw new RangeError(`JSON nested more than ${MAX_DEPTH} deep`);
  if (Array.isArray(value)) return `[${value.map((item) => canonicalJson(item, rewrite, depth + 1)).join(",")}]`;

  const members = Object.keys(value).map((key) => ({ key, name: normalised(rewrite(key)) }));
  members.sort((a, b) => compareText(a.name, b.name));
  let text = "";
  members.forEach(({ key, name }, index) => {
    // Of keys that normalising made equal, the last stands.
    if (name === members[index + 1]?.name) return;
    text += `${text && ","}${quoted(name)}:${canonicalJson(value[key] as Json, rewrite, depth + 1)}`;
  });
  return `{${text}}`;
}

/** By UTF-16 code units, as RFC 8785 sorts keys. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

function normalised(text: string): string {
  return NOT_PLAIN.test(text) ? storable(text).normalize("NFC") : text;
}

function quoted(text: string): string {
  return NOT_PLAIN.test(text) ? JSON.stringify(text) : `"${text}"`;
}
