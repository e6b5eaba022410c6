import { isUtf8 } from "node:buffer";
import { UserError } from "../../errors.js";
import { parseDocument } from "../../formats/body/document.js";
import { isObject, type JsonObject } from "../../formats/json.js";

/** A line as `POST /v1/exchanges` would take it. */
export interface TidyLine {
  json: string;
  fields: JsonObject;
}

/** Stops at once where a file's first line shows that every line would be refused. */
export function checkFirstLine(bytes: Buffer): void {
  const text = bytes.toString().trim();
  if (text.includes("\0")) throw new UserError("the file is not UTF-8 text; unpack it, or save it as UTF-8");
  if (text.startsWith("[") || text === "{") {
    throw new UserError("JSON Lines has one whole object a line; convert with jq -c . or, for an array, jq -c '.[]'");
  }
}

/** Throws a RangeError that says what is wrong with the line. */
export function tidied(bytes: Buffer, readDate: (text: string) => string): TidyLine {
  if (!isUtf8(bytes)) throw new RangeError("it is not UTF-8 text; save the file as UTF-8");
  const text = bytes.toString().trim();
  const fields = parseDocument(text)?.root;
  if (!isObject(fields)) {
    const isCrOnly = /\}\r\s*\{/.test(text);
    throw new RangeError(
      isCrOnly ? "its lines end in CR alone; save the file with LF" : "it is not one valid JSON object",
    );
  }
  const { ts, external_ref, latency_ms } = fields;
  const changes: JsonObject = {};
  if (typeof ts === "string") changes.ts = timeIn(ts.trim(), readDate);
  // An order number comes out of most tools as a number, and a table turned into JSON has text for its numbers.
  if (Number.isSafeInteger(external_ref)) changes.external_ref = String(external_ref);
  if (typeof latency_ms === "string" && /^\d*(\.\d+)?$/.test(latency_ms))
    changes.latency_ms = latency_ms ? Number(latency_ms) : null;
  // The rest of the text stays as it is, since the order of its keys is the order of the questions. A later key wins.
  const added = JSON.stringify(changes).slice(1, -1);
  return { json: added ? `${text.slice(0, -1)},${added}}` : text, fields: { ...fields, ...changes } };
}

function timeIn(text: string, readDate: (text: string) => string): string | number | null {
  if (text === "") return null;
  if (/^\d{10,13}(\.\d+)?$/.test(text)) return Number(text);
  try {
    return readDate(text);
  } catch (error) {
    throw error instanceof RangeError ? new RangeError(`ts: ${error.message}`) : error;
  }
}
