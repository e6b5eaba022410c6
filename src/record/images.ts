import type { JsonDocument } from "../formats/body/document.js";
import { someWithin } from "../formats/json.js";

const DATA_URL = /^data:[^,]*;base64,/;
const IMAGE_REFERENCE = /<image:[0-9a-fA-F]{32}>/g;

/** Image bytes are never stored, and a reference is minted anew for each call: neither is part of a question. */
export function withoutImages(text: string): string {
  if (DATA_URL.test(text)) return "<image>";
  return text.includes("<image:") ? text.replace(IMAGE_REFERENCE, "<image>") : text;
}

export function holdsDataUrl({ root, text }: JsonDocument): boolean {
  // Only an escape could hide these letters.
  if (!text.includes("base64") && !text.includes("\\u00")) return false;
  return someWithin(root, (value) => typeof value === "string" && DATA_URL.test(value));
}
