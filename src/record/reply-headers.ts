import { CHARGE_HEADERS } from "../formats/billing/charges.js";
import { FORMATS } from "../formats/index.js";

const ID_HEADERS = Object.values(FORMATS).flatMap(({ idHeaders }) => idHeaders);
const READ = new Set([...ID_HEADERS, ...CHARGE_HEADERS]);
const LENGTHS = new Set([...READ].map(({ length }) => length));

/** The first value of each header that a record reads, by its name in lower case. */
export function recordedHeaders(flat: readonly string[]): Record<string, string | undefined> {
  const values: Record<string, string | undefined> = {};
  for (let at = 0; at < flat.length; at += 2) {
    const sent = flat[at] as string;
    if (!LENGTHS.has(sent.length)) continue;
    const name = sent.toLowerCase();
    if (READ.has(name)) values[name] ??= flat[at + 1];
  }
  return values;
}
