import { UnreadableBody } from "../unrecorded.js";
import { CLOSE_ARRAY, CLOSE_OBJECT, COLON, COMMA, closingQuote, OPEN_ARRAY, OPEN_OBJECT, QUOTE } from "./json-scan.js";

/** Parsed, a value takes up to 30 times the bytes of its text, so values are counted before parsing. */
const MAX_VALUES = 1_000_000;
const MAX_BULK_VALUES = 500_000;

/** How deep an envelope may put the state. */
const MAX_BULK_DEPTH = 3;

/**
 * The text with `[]` in place of any bulk member (a state, a chat history) too costly to parse, so that the rest of
 * the call can still be recorded. Throws if what is left is still too costly.
 */
export function abridge(text: string, bulkFields: ReadonlySet<string>): string {
  // A value takes two characters at the least.
  if (text.length <= MAX_BULK_VALUES * 2) return text;
  const kept: string[] = [];
  let keptUpTo = 0;
  let values = 0;
  let depth = 0;
  let lastString = "";
  let bulk: { start: number; depth: number; valuesBefore: number } | undefined;

  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      const end = closingQuote(text, at);
      if (!bulk) lastString = text.slice(at + 1, end);
      at = end;
    } else if (code === COLON) {
      if (!bulk && depth <= MAX_BULK_DEPTH && bulkFields.has(lastString)) {
        bulk = { start: at + 1, depth, valuesBefore: values };
      }
    } else if (code === OPEN_OBJECT || code === OPEN_ARRAY) {
      depth++;
      values++;
    } else if (code === COMMA || code === CLOSE_OBJECT || code === CLOSE_ARRAY) {
      if (bulk?.depth === depth) {
        if (values - bulk.valuesBefore > MAX_BULK_VALUES) {
          kept.push(text.slice(keptUpTo, bulk.start), "[]");
          keptUpTo = at;
          values = bulk.valuesBefore;
        }
        bulk = undefined;
      }
      if (code === COMMA) values++;
      else depth--;
    }
    if (!bulk && values > MAX_VALUES) break;
  }
  if (values > MAX_VALUES) throw new UnreadableBody("too_complex", `the body holds over ${MAX_VALUES} JSON values`);
  return kept.join("") + text.slice(keptUpTo);
}
