import { isUtf8 } from "node:buffer";
import { parseDocument } from "../formats/body/document.js";
import { idText, isObject, type JsonObject } from "../formats/json.js";

/** Throws a RangeError for text that is no date. */
export type DateReader = (text: string) => string;

export interface Line {
  json: string;
  fields: JsonObject;
}

/** Throws a RangeError that says why the line is no JSON object. */
export function parseLine(bytes: Buffer): Line {
  if (!isUtf8(bytes) || bytes.includes(0)) throw new RangeError("it is not UTF-8 text; unpack it, or save it as UTF-8");
  const json = bytes.toString().trim();
  const fields = parseDocument(json)?.root;
  if (isObject(fields)) return { json, fields };
  if (/\}\r\s*\{/.test(json)) throw new RangeError("its lines end in CR alone; save the file with LF");
  const isWholeDocument = /^(\{$|\[\s*(\{|$))/.test(json);
  const advice = "; each must be on a line of its own, as from jq -c . or, for an array, jq -c '.[]'";
  throw new RangeError(`it is not one valid JSON object${isWholeDocument ? advice : ""}`);
}

/** The line as `POST /v1/exchanges` would take it. A table that was turned into JSON has text for its numbers. */
export function tidied({ json, fields }: Line, readDate: DateReader): Line {
  const { ts, external_ref, latency_ms } = fields;
  const changes: JsonObject = {};
  if (typeof ts === "string") changes.ts = timeIn(ts.trim(), readDate);
  if (typeof external_ref === "number") changes.external_ref = idText(external_ref);
  if (typeof latency_ms === "string" && /^\d*(\.\d+)?$/.test(latency_ms)) {
    changes.latency_ms = latency_ms ? Number(latency_ms) : null;
  }
  // The rest of the text stays as it is, since the order of its keys is the order of the questions. A later key wins.
  const added = JSON.stringify(changes).slice(1, -1);
  return { json: added ? `${json.slice(0, -1)},${added}}` : json, fields: { ...fields, ...changes } };
}

function timeIn(text: string, readDate: DateReader): string | number | null {
  if (text === "") return null;
  if (/^\d{10,13}(\.\d+)?$/.test(text)) return Number(text);
  try {
    return readDate(text);
  } catch (error) {
    throw error instanceof RangeError ? new RangeError(`ts: ${error.message}`) : error;
  }
}
