import type { Json } from "../formats/json.js";
import { storable } from "./text.js";

export const MAX_JSON_DEPTH = 256;

const NEEDS_NORMALISING = /[^\t\n\r -~]/;
const NEEDS_ESCAPING = /[^ !#-[\]-~]/;

type Rewrite = (text: string) => string;

/**
 * RFC 8785, after every string and key is rewritten, made storable and put in NFC.
 * Throws a RangeError past `MAX_JSON_DEPTH`.
 */
export function canonicalJson(value: Json, rewrite?: Rewrite, depth = 0): string {
  if (typeof value === "string") return quoted(normalised(value, rewrite));
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  if (depth >= MAX_JSON_DEPTH) throw new RangeError(`JSON nested more than ${MAX_JSON_DEPTH} deep`);

  let members = "";
  if (Array.isArray(value)) {
    for (const item of value) members += (members && ",") + canonicalJson(item, rewrite, depth + 1);
    return `[${members}]`;
  }
  let object = value;
  if (Object.keys(value).some((key) => normalised(key, rewrite) !== key)) {
    object = Object.fromEntries(Object.entries(value).map(([key, item]) => [normalised(key, rewrite), item]));
  }
  for (const key of Object.keys(object).sort()) {
    members += `${members && ","}${quoted(key)}:${canonicalJson(object[key] as Json, rewrite, depth + 1)}`;
  }
  return `{${members}}`;
}

function normalised(text: string, rewrite: Rewrite | undefined): string {
  const rewritten = rewrite ? rewrite(text) : text;
  return NEEDS_NORMALISING.test(rewritten) ? storable(rewritten).normalize("NFC") : rewritten;
}

function quoted(text: string): string {
  return NEEDS_ESCAPING.test(text) ? JSON.stringify(text) : `"${text}"`;
}
