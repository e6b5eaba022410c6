import { PIECE_BYTES } from "../../formats/body/json-bytes.js";
import { Canonicaliser } from "./canonicaliser.js";
import { OrderedText } from "./ordered-text.js";
import { PagePool } from "./page-pool.js";
import { MALFORMED } from "./workspace.js";

const pool = new PagePool();

/** The canonical form of a JSON text. Throws a RangeError for one that is nested too deep. */
export function canonicalJson(json: string): string {
  // Only the byte after a number shows that it has ended.
  const bytes = Buffer.from(`${json} `);
  const parts: Buffer[] = [];
  const text = new OrderedText({ update: (part) => parts.push(Buffer.from(part)) }, pool);
  const canonicaliser = new Canonicaliser(text);
  for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
    if (canonicaliser.read(bytes.subarray(at, at + PIECE_BYTES), 0) !== MALFORMED) continue;
    text.lose();
    throw new RangeError("the JSON is nested too deep, or has a key that is too long");
  }
  text.flush();
  return Buffer.concat(parts).toString();
}
